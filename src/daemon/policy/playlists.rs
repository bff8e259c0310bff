//! Moves the playlists on: with time, on `next` and `prev`, and past items that cannot play.
//!
//! The position of each playlist is part of the saved state. This module holds only what can be read again. A
//! playlist's folders are read again before each step.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::context::Context;
use super::preferences::Preferences;
use super::scenes::SceneStore;
use crate::config::{Config, PLAYLIST_PREFIX};
use crate::daemon::files::{Read, Subject, Watch};
use crate::dbus::Reply;
use crate::library::SceneRef;
use crate::playlist::{Direction, PlaylistKey, ResolvedPlaylist};

/// After this many broken items in a row, a playlist waits for its next step.
const MAX_SKIPS: usize = 100;

#[derive(Default)]
pub struct Playlists {
    /// Indexed by the text of a [`PlaylistKey`], as is every name here.
    active: BTreeMap<String, ActivePlaylist>,
    pending_steps: Vec<PendingStep>,
}

/// A playlist as it was last read.
struct ActivePlaylist {
    contents: Result<ResolvedPlaylist, String>,
    /// Whether the contents have been read for this very update.
    is_fresh: bool,
    /// The item that played before that read.
    earlier_item: Option<String>,
    /// The direction in which broken items are skipped.
    direction: Direction,
    /// The error of each item that was skipped.
    skipped: Vec<String>,
    _watch: Watch,
}

/// A `Next` or `Previous` call that waits for these playlists to be read, and then for their new items to load.
struct PendingStep {
    reply: Reply,
    direction: Direction,
    names: BTreeSet<String>,
    unread: BTreeSet<String>,
}

impl Playlists {
    pub fn read(name: &str, config: &Config, cx: &mut Context) {
        cx.read(Read::Playlist(name.into(), config.playlist(name)));
    }

    pub fn read_all_again(&self, config: &Config, cx: &mut Context) {
        for name in self.active.keys() {
            Self::read(name, config, cx);
        }
    }

    /// Takes the new contents, and makes the steps that have waited for them.
    pub fn finish_read(
        &mut self,
        name: String,
        contents: Result<ResolvedPlaylist, String>,
        watch: Watch,
        preferences: &mut Preferences,
        cx: &Context,
    ) {
        let mut direction = Direction::Next;
        let earlier_item = preferences.state.playlists.get(&name).map(|position| position.item.clone());
        for step in &mut self.pending_steps {
            if !is_being_read(&name, cx)
                && step.unread.remove(&name)
                && let (Ok(contents), Some(position)) = (&contents, preferences.state.playlists.get_mut(&name))
            {
                direction = step.direction;
                *position = contents.step(position, direction, &cx.local_time());
            }
        }
        self.active.insert(
            name,
            ActivePlaylist { contents, is_fresh: true, earlier_item, direction, skipped: Vec::new(), _watch: watch },
        );
    }

    pub fn errors(&self) -> impl Iterator<Item = String> {
        self.active.iter().flat_map(|(name, playlist)| {
            let name = PlaylistKey::name_in(name);
            playlist.skipped.iter().map(move |error| format!("playlist {name} skips an item: {error}"))
        })
    }

    pub fn hints(&self) -> impl Iterator<Item = String> {
        let contents = self.active.values().flat_map(|playlist| &playlist.contents);
        BTreeSet::from_iter(contents.flat_map(|contents| contents.notes.clone())).into_iter()
    }

    /// Returns the scene that a spec stands for now, or `None` while that waits for the disk. For a playlist, that is
    /// its current item.
    pub fn resolve(&self, spec: &str, preferences: &Preferences) -> Option<Result<SceneRef, String>> {
        let Some(name) = spec.strip_prefix(PLAYLIST_PREFIX) else { return preferences.resolve_stored(spec) };
        match &self.active.get(name)?.contents {
            Ok(_) => preferences.resolve_stored(&preferences.state.playlists.get(name)?.item),
            Err(error) => Some(Err(error.clone())),
        }
    }

    /// Returns the scenes of a playlist that has just been read.
    pub fn items(&self, name: &str, cx: &Context) -> Result<&[String], String> {
        let Some(playlist) = self.active.get(name) else { return Ok(&[]) };
        Ok(playlist.contents.as_ref()?.items(&cx.local_time()))
    }

    /// Starts a playlist that has just been read, or gives its current item its full time again.
    pub fn resume(&self, name: &str, preferences: &mut Preferences, cx: &Context) -> Result<(), String> {
        let Some(playlist) = self.active.get(name) else { return Ok(()) };
        let positions = &mut preferences.state.playlists;
        let position = playlist.contents.as_ref()?.resume(positions.get(name), &cx.local_time());
        positions.insert(name.into(), position);
        Ok(())
    }

    /// Steps these playlists. The call is answered by [`Self::answer_steps`].
    pub fn step(
        &mut self,
        names: BTreeSet<String>,
        direction: Direction,
        reply: Reply,
        config: &Config,
        cx: &mut Context,
    ) {
        for name in &names {
            Self::read(name, config, cx);
        }
        self.pending_steps.push(PendingStep { reply, direction, unread: names.clone(), names });
    }

    /// Answers the `Next` and `Previous` calls whose new items have loaded or failed.
    pub fn answer_steps(&mut self, preferences: &Preferences, scenes: &SceneStore, cx: &mut Context) {
        for step in std::mem::take(&mut self.pending_steps) {
            // A playlist that no output plays any more loads nothing.
            let names = step.names.iter().filter(|name| self.active.contains_key(*name));
            let specs: Vec<_> = names.map(|name| format!("{PLAYLIST_PREFIX}{name}")).collect();
            let is_loading = |spec: &String| match self.resolve(spec, preferences) {
                Some(Ok(scene)) => scenes.get(&scene.location).is_some_and(|state| !state.is_settled()),
                result => result.is_none(),
            };
            if step.unread.is_empty() && !specs.iter().any(is_loading) {
                cx.reply_to_load(step.reply, specs.iter().find_map(|spec| self.known_error(spec, preferences, scenes)));
            } else {
                self.pending_steps.push(step);
            }
        }
    }

    /// Keeps exactly the playlists in `wanted`, and brings each to the item that should play now. Only those in `timed`
    /// follow the clock.
    pub fn advance(
        &mut self,
        wanted: &BTreeSet<String>,
        timed: &BTreeSet<String>,
        preferences: &mut Preferences,
        scenes: &SceneStore,
        cx: &mut Context,
    ) {
        self.active.retain(|name, _| wanted.contains(name));
        for name in wanted {
            match self.active.remove(name) {
                Some(mut playlist) => {
                    self.advance_one(name, &mut playlist, timed.contains(name), preferences, scenes, cx);
                    self.active.insert(name.clone(), playlist);
                }
                None if is_being_read(name, cx) => {}
                None => Self::read(name, &preferences.config, cx),
            }
        }
    }

    /// Returns when the first of the `timed` playlists steps.
    pub fn next_step_at(&self, timed: &BTreeSet<String>, preferences: &Preferences, cx: &Context) -> Option<Timestamp> {
        let steps_at = |name: &String| {
            let contents = self.active.get(name)?.contents.as_ref().ok()?;
            contents.changes_at(preferences.state.playlists.get(name)?, &cx.local_time())
        };
        timed.iter().filter(|name| !is_being_read(name, cx)).filter_map(steps_at).min()
    }

    fn advance_one(
        &self,
        name: &str,
        playlist: &mut ActivePlaylist,
        is_timed: bool,
        preferences: &mut Preferences,
        scenes: &SceneStore,
        cx: &mut Context,
    ) {
        let is_fresh = std::mem::take(&mut playlist.is_fresh);
        let Ok(contents) = &playlist.contents else { return };
        if is_being_read(name, cx) {
            return;
        }
        let now = cx.local_time();
        let mut position = match preferences.state.playlists.get(name) {
            Some(position) if !is_timed => position.clone(),
            Some(position) if !is_fresh && contents.is_due(position, &now) => {
                return Self::read(name, &preferences.config, cx);
            }
            saved => contents.position_at(saved, &now),
        };
        let count = contents.items(&now).len();
        let mut taken = if is_fresh { self.items_to_avoid(name, count, preferences, cx) } else { Vec::new() };
        if taken.contains(&&position.item) && taken.len() + 1 < count {
            // A step past the other outputs' items must not end on the one that it has left.
            taken.extend(&playlist.earlier_item);
        }
        // A free item comes within two rounds of a shuffle. With fewer items than outputs, there may be none.
        let mut passes_left = if BTreeSet::from_iter(&taken).len() < count { 2 * count } else { 0 };
        while playlist.skipped.len() < count.min(MAX_SKIPS) {
            match self.known_error(&position.item, preferences, scenes) {
                Some(error) => playlist.skipped.push(error),
                None if passes_left > 0 && taken.contains(&&position.item) => passes_left -= 1,
                None => break,
            }
            position = contents.step(&position, playlist.direction, &now);
        }
        preferences.state.playlists.insert(name.into(), position);
    }

    /// Returns what the other outputs show of a playlist of `count` items that each plays by itself.
    fn items_to_avoid<'a>(
        &self,
        name: &str,
        count: usize,
        preferences: &'a Preferences,
        cx: &Context,
    ) -> Vec<&'a String> {
        let key = PlaylistKey::parse(name);
        let is_copy = |other: &&String| {
            let other = PlaylistKey::parse(other);
            key.output.is_some() && other.output.is_some() && (&other.name, &other.options) == (&key.name, &key.options)
        };
        let mut copies: Vec<_> = self.active.keys().filter(is_copy).collect();
        if count <= copies.len() + 1 {
            // With no item to spare, a step can only take that of an output which is about to step too.
            copies.retain(|other| !is_being_read(other, cx));
        }
        copies.into_iter().filter_map(|other| Some(&preferences.state.playlists.get(other)?.item)).collect()
    }

    /// Returns why a spec cannot play, if that is known yet.
    fn known_error(&self, spec: &str, preferences: &Preferences, scenes: &SceneStore) -> Option<String> {
        let state = match self.resolve(spec, preferences)? {
            Ok(scene) => scenes.get(&scene.location)?,
            Err(error) => return Some(error),
        };
        if state.is_settled() && state.loaded.is_none() { state.error.clone() } else { None }
    }
}

fn is_being_read(name: &str, cx: &Context) -> bool {
    cx.reads.is_running(&Subject::Playlist(name.into()))
}
