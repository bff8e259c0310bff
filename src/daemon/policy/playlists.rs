//! Moves the playlists on: with time, on `next` and `prev`, and past items that cannot play.
//!
//! The position of each playlist is part of the saved state. This module holds only what can be read again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;

use super::context::{Context, System};
use super::preferences::Preferences;
use super::scenes::SceneStore;
use crate::config::{Config, PLAYLIST_PREFIX};
use crate::dbus::Reply;
use crate::library::SceneRef;
use crate::playlist::{Direction, ResolvedPlaylist};

/// After this many broken items in a row, a playlist waits for its next step.
const MAX_SKIPS: usize = 100;

#[derive(Default)]
pub struct Playlists {
    /// Indexed by name.
    active: BTreeMap<String, ActivePlaylist>,
    empty_folders: BTreeSet<PathBuf>,
    pending_steps: Vec<PendingStep>,
}

/// A playlist as it was read at its last step.
struct ActivePlaylist {
    contents: Result<ResolvedPlaylist, String>,
    /// The direction in which broken items are skipped.
    direction: Direction,
    /// The error of each item that was skipped.
    skipped: Vec<String>,
}

/// A `Next` or `Previous` call that waits for the new items of these playlists to load.
struct PendingStep {
    reply: Reply,
    names: BTreeSet<String>,
}

impl ActivePlaylist {
    fn read(config: &Config, name: &str, direction: Direction, system: &dyn System) -> Self {
        let contents = config.playlist(name).and_then(|playlist| {
            playlist.resolve(|folder| system.scenes_in(folder)).ok_or(format!("the playlist \"{name}\" is empty"))
        });
        Self { contents, direction, skipped: Vec::new() }
    }
}

impl Playlists {
    /// Returns the folders of the playlists that are empty, which must be watched. The folders of other playlists are
    /// read again at each step instead.
    pub fn empty_folders(&self) -> &BTreeSet<PathBuf> {
        &self.empty_folders
    }

    /// Makes the next [`Self::advance`] read every playlist again.
    pub fn forget_contents(&mut self) {
        self.active.clear();
    }

    pub fn errors(&self) -> impl Iterator<Item = String> {
        self.active.iter().flat_map(|(name, playlist)| {
            playlist.skipped.iter().map(move |error| format!("playlist {name} skips an item: {error}"))
        })
    }

    /// Returns the scene that a spec stands for now. For a playlist, that is its current item.
    pub fn resolve(&self, spec: &str, preferences: &Preferences) -> Result<SceneRef, String> {
        let Some(name) = spec.strip_prefix(PLAYLIST_PREFIX) else { return preferences.resolve_stored(spec) };
        if let Some(ActivePlaylist { contents: Err(error), .. }) = self.active.get(name) {
            return Err(error.clone());
        }
        let position = preferences.state.playlists.get(name).ok_or_else(|| format!("\"{name}\" has not begun"))?;
        preferences.resolve_stored(&position.item)
    }

    /// Starts a playlist, or gives its current item its full time again.
    pub fn resume(&mut self, name: &str, preferences: &mut Preferences, cx: &Context) -> Result<(), String> {
        let playlist = ActivePlaylist::read(&preferences.config, name, Direction::Next, cx.system);
        let positions = &mut preferences.state.playlists;
        let position = playlist.contents.as_ref()?.resume(positions.get(name), &cx.local_time());
        positions.insert(name.into(), position);
        self.active.insert(name.into(), playlist);
        Ok(())
    }

    /// Steps these playlists. The call is answered by [`Self::answer_steps`].
    pub fn step(
        &mut self,
        names: BTreeSet<String>,
        direction: Direction,
        reply: Reply,
        preferences: &mut Preferences,
        cx: &Context,
    ) {
        for name in &names {
            let playlist = ActivePlaylist::read(&preferences.config, name, direction, cx.system);
            if let (Ok(contents), Some(position)) = (&playlist.contents, preferences.state.playlists.get_mut(name)) {
                *position = contents.step(position, direction, &cx.local_time());
            }
            self.active.insert(name.clone(), playlist);
        }
        self.pending_steps.push(PendingStep { reply, names });
    }

    /// Answers the waiting `Next` and `Previous` calls. Every load must have settled.
    pub fn answer_steps(&mut self, preferences: &Preferences, scenes: &SceneStore, cx: &mut Context) {
        for PendingStep { reply, names } in std::mem::take(&mut self.pending_steps) {
            let error_of = |name| self.known_error(&format!("{PLAYLIST_PREFIX}{name}"), preferences, scenes);
            cx.reply_to_load(reply, names.iter().find_map(error_of));
        }
    }

    /// Keeps exactly the playlists in `wanted`, and brings each to the item that should play now. Only those in `timed`
    /// follow the clock. Returns whether [`Self::empty_folders`] has changed.
    pub fn advance(
        &mut self,
        wanted: &BTreeSet<String>,
        timed: &BTreeSet<String>,
        preferences: &mut Preferences,
        scenes: &SceneStore,
        cx: &Context,
    ) -> bool {
        self.active.retain(|name, _| wanted.contains(name));
        let mut empty_folders = BTreeSet::new();
        for name in wanted {
            let playlist = self.advance_one(name, timed.contains(name), preferences, scenes, cx);
            if playlist.contents.is_err()
                && let Ok(configured) = preferences.config.playlist(name)
            {
                empty_folders.extend(configured.items.iter().map(PathBuf::from));
            }
            self.active.insert(name.clone(), playlist);
        }
        let has_changed = empty_folders != self.empty_folders;
        self.empty_folders = empty_folders;
        has_changed
    }

    /// Returns when the first of the `timed` playlists steps.
    pub fn next_step_at(&self, timed: &BTreeSet<String>, preferences: &Preferences, cx: &Context) -> Option<Timestamp> {
        let steps_at = |name: &String| {
            let contents = self.active.get(name)?.contents.as_ref().ok()?;
            contents.changes_at(preferences.state.playlists.get(name)?, &cx.local_time())
        };
        timed.iter().filter_map(steps_at).min()
    }

    fn advance_one(
        &mut self,
        name: &str,
        is_timed: bool,
        preferences: &mut Preferences,
        scenes: &SceneStore,
        cx: &Context,
    ) -> ActivePlaylist {
        let now = cx.local_time();
        let saved = preferences.state.playlists.get(name);
        let is_due =
            |contents: &ResolvedPlaylist| is_timed && saved.is_some_and(|position| contents.is_due(position, &now));
        let mut playlist = match self.active.remove(name) {
            Some(playlist) if !playlist.contents.as_ref().is_ok_and(is_due) => playlist,
            _ => ActivePlaylist::read(&preferences.config, name, Direction::Next, cx.system),
        };
        let Ok(contents) = &playlist.contents else { return playlist };
        let mut position = match saved {
            Some(position) if !is_timed => position.clone(),
            _ => contents.position_at(saved, &now),
        };
        while playlist.skipped.len() < contents.count().min(MAX_SKIPS)
            && let Some(error) = self.known_error(&position.item, preferences, scenes)
        {
            playlist.skipped.push(error);
            position = contents.step(&position, playlist.direction, &now);
        }
        preferences.state.playlists.insert(name.into(), position);
        playlist
    }

    /// Returns why a spec cannot play, if that is known yet.
    fn known_error(&self, spec: &str, preferences: &Preferences, scenes: &SceneStore) -> Option<String> {
        let state = match self.resolve(spec, preferences) {
            Ok(scene) => scenes.get(&scene.location)?,
            Err(error) => return Some(error),
        };
        if state.is_settled() && state.loaded.is_none() { state.error.clone() } else { None }
    }
}
