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

pub enum SetChoice {
    FindingScene(Lookup),
    /// The name is no playlist of the config, and may be a folder.
    FindingFolder(Lookup),
    ReadingPlaylist(String),
    Scene(SceneRef),
    /// The playlist's current item may yet be skipped.
    Playlist(String),
}

impl SetChoice {
    pub fn new(target: SetTarget, options: &SetOptions, preferences: &Preferences, cx: &mut Context) -> Self {
        let folder = options.folder.clone();
        match target {
            SetTarget::Scene(name) => Self::FindingScene(preferences.finder.begin_lookup(name, folder, cx)),
            SetTarget::Playlist(name) => {
                let lookup = Lookup::new(name, folder, cx);
                if lookup.name.contains('/') {
                    Self::read_playlist(text::of_path(lookup.path()), preferences, cx)
                } else if lookup.name.is_empty() || preferences.config.playlist(&lookup.name).is_ok() {
                    Self::read_playlist(lookup.name, preferences, cx)
                } else {
                    cx.read(Read::Path(lookup.path()));
                    Self::FindingFolder(lookup)
                }
            }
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
            Self::FindingFolder(lookup) if !cx.reads.is_running(&Subject::Path(lookup.path())) => {
                let is_folder = preferences.finder.facts(&lookup.path()).is_some_and(|facts| facts.is_folder);
                let name = if is_folder { text::of_path(lookup.path()) } else { lookup.name.clone() };
                Self::read_playlist(name, preferences, cx)
            }
            Self::ReadingPlaylist(name) if !cx.reads.is_running(&Subject::Playlist(name.clone())) => {
                playlists.resume(name, preferences, cx).map_err(Error::UnknownPlaylist)?;
                Self::Playlist(name.clone())
            }
            _ => return Ok(false),
        };
        if let Some(Ok(SceneRef { location, .. })) = self.scene(preferences, playlists)
            && let Some(state) = scenes.get_mut(&location)
        {
            state.verify(location.path(), cx);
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
        if let Self::FindingScene(lookup) | Self::FindingFolder(lookup) = self { Some(lookup) } else { None }
    }

    pub fn playlist(&self) -> Option<&String> {
        if let Self::ReadingPlaylist(name) | Self::Playlist(name) = self { Some(name) } else { None }
    }

    /// Returns the scene to load, once that is known. A scene that the call named is tried even if it is quarantined.
    pub fn scene(&self, preferences: &Preferences, playlists: &Playlists) -> Option<Result<SceneRef, String>> {
        match self {
            Self::Scene(scene) => Some(Ok(scene.clone())),
            _ => playlists.resolve(&self.spec()?, preferences),
        }
    }

    fn read_playlist(name: String, preferences: &Preferences, cx: &mut Context) -> Self {
        Playlists::read(&name, &preferences.config, cx);
        Self::ReadingPlaylist(name)
    }
}
