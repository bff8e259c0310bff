//! What a `Set` call has asked for, from the name that the caller gave to a scene or a playlist.

use walld_base::text;

use super::context::Context;
use super::finder::Lookup;
use super::playlists::Playlists;
use super::preferences::Preferences;
use super::scenes::SceneStore;
use crate::config::PLAYLIST_PREFIX;
use crate::daemon::files::{Read, Subject};
use crate::dbus::{Error, SetOptions, SetTarget};
use crate::library::SceneRef;
use crate::playlist::{PlaylistKey, PlaylistOptions, shuffle_key};

pub enum SetChoice {
    FindingScene(Lookup),
    /// The name is no playlist of the config, and may be a folder.
    FindingFolder(Lookup, PlaylistUse),
    ReadingPlaylist(String, PlaylistUse),
    /// One scene of the library is picked once that has been read. The lookup only gives the time limit.
    AwaitingLibrary(Lookup, Vec<SceneRef>),
    Scene(SceneRef),
    /// The playlist's current item may yet be skipped.
    Playlist(String),
}

/// What a call wants of a playlist or a folder.
#[derive(Clone)]
pub struct PlaylistUse {
    options: PlaylistOptions,
    /// For a call that wants one scene at random, these are the scenes on show, which it avoids.
    picks_other_than: Option<Vec<SceneRef>>,
}

impl SetChoice {
    /// `shown` are the scenes on the call's outputs.
    pub fn new(
        target: SetTarget,
        options: &SetOptions,
        shown: Vec<SceneRef>,
        preferences: &Preferences,
        cx: &mut Context,
    ) -> Self {
        let folder = options.folder.clone();
        let (name, picks_other_than) = match target {
            SetTarget::Scene(name) => return Self::FindingScene(preferences.finder.begin_lookup(name, folder, cx)),
            SetTarget::Random(name) if name.is_empty() => {
                return Self::AwaitingLibrary(Lookup::new(name, None, cx), shown);
            }
            SetTarget::Random(name) => (name, Some(shown)),
            SetTarget::Playlist(name) => (name, None),
        };
        let usage = PlaylistUse { options: options.playlist.clone(), picks_other_than };
        let lookup = Lookup::new(name, folder, cx);
        if lookup.name.contains('/') {
            Self::read_playlist(text::of_path(lookup.path()), usage, preferences, cx)
        } else if lookup.name.is_empty() || preferences.config.playlist_section(&lookup.name).is_some() {
            Self::read_playlist(lookup.name, usage, preferences, cx)
        } else {
            cx.read(Read::Path(lookup.path()));
            Self::FindingFolder(lookup, usage)
        }
    }

    /// Takes the next step, if the disk has answered. Returns true when that was the last one.
    pub fn advance(
        &mut self,
        preferences: &mut Preferences,
        playlists: &Playlists,
        scenes: &mut SceneStore,
        cx: &mut Context,
    ) -> Result<bool, Error> {
        *self = match &*self {
            Self::FindingScene(lookup) => match preferences.finder.poll(lookup, cx) {
                Some(scene) => Self::Scene(scene?),
                None => return Ok(false),
            },
            Self::FindingFolder(lookup, usage) if !cx.reads.is_running(&Subject::Path(lookup.path())) => {
                let is_folder = preferences.finder.facts(&lookup.path()).is_some_and(|facts| facts.is_folder);
                let name = if is_folder { text::of_path(lookup.path()) } else { lookup.name.clone() };
                Self::read_playlist(name, usage.clone(), preferences, cx)
            }
            Self::ReadingPlaylist(name, usage) if !cx.reads.is_running(&Subject::Playlist(name.clone())) => {
                match &usage.picks_other_than {
                    Some(shown) => {
                        Self::pick(playlists.items(name, cx).map_err(Error::UnknownPlaylist)?, shown, preferences, cx)?
                    }
                    None => {
                        playlists.resume(name, preferences, cx).map_err(Error::UnknownPlaylist)?;
                        Self::Playlist(name.clone())
                    }
                }
            }
            Self::AwaitingLibrary(lookup, shown)
                if preferences.finder.scan.progress.is_settled || lookup.gives_up_at <= cx.now.steady =>
            {
                let playable = preferences.finder.scan.library.list().into_iter().filter(|listing| listing.supported);
                let specs: Vec<_> = playable.map(|listing| listing.path.unwrap_or(listing.name)).collect();
                Self::pick(&specs, shown, preferences, cx)?
            }
            _ => return Ok(false),
        };
        if let Some(Ok(SceneRef { location, .. })) = self.scene(preferences, playlists)
            && let Some(state) = scenes.get_mut(&location)
        {
            state.verify(location.path(), cx);
        }
        if matches!(self, Self::FindingScene(_)) {
            // A scene that has been picked may need no read, and then no event would follow.
            return self.advance(preferences, playlists, scenes, cx);
        }
        Ok(self.spec().is_some())
    }

    /// Returns what the state will remember, once that is known: the scene, or the playlist with its prefix.
    pub fn spec(&self) -> Option<String> {
        match self {
            Self::Scene(scene) => Some(scene.spec.clone()),
            Self::Playlist(name) => Some(format!("{PLAYLIST_PREFIX}{name}")),
            _ => None,
        }
    }

    pub fn lookup(&self) -> Option<&Lookup> {
        match self {
            Self::FindingScene(lookup) | Self::FindingFolder(lookup, _) | Self::AwaitingLibrary(lookup, _) => {
                Some(lookup)
            }
            _ => None,
        }
    }

    pub fn playlist(&self) -> Option<&String> {
        if let Self::ReadingPlaylist(name, _) | Self::Playlist(name) = self { Some(name) } else { None }
    }

    /// Returns the scene to load, once that is known. A scene that the call named is tried even if it is quarantined.
    pub fn scene(&self, preferences: &Preferences, playlists: &Playlists) -> Option<Result<SceneRef, String>> {
        match self {
            Self::Scene(scene) => Some(Ok(scene.clone())),
            _ => playlists.resolve(&self.spec()?, preferences),
        }
    }

    fn read_playlist(name: String, usage: PlaylistUse, preferences: &Preferences, cx: &mut Context) -> Self {
        let key = PlaylistKey { name, options: usage.options.clone(), output: None }.to_text();
        Playlists::read(&key, &preferences.config, cx);
        Self::ReadingPlaylist(key, usage)
    }

    /// Picks one of `specs` that is not among the `shown` scenes, unless all are.
    fn pick(specs: &[String], shown: &[SceneRef], preferences: &Preferences, cx: &mut Context) -> Result<Self, Error> {
        let seed = cx.now.wall.as_microsecond() as u32;
        let rank = |spec: &&String| {
            let is_shown = shown.iter().any(|scene| scene.match_rank(spec).is_some());
            (is_shown, shuffle_key(seed, spec))
        };
        let spec =
            specs.iter().min_by_key(rank).ok_or_else(|| Error::UnknownScene("there is no scene to pick".into()))?;
        Ok(Self::FindingScene(preferences.finder.begin_lookup(spec.clone(), None, cx)))
    }
}
