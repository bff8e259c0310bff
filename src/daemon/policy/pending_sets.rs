//! The `Set` calls that wait for their scenes. Each becomes a choice only once its scene has loaded, so a call that
//! fails loses nothing.

use std::collections::VecDeque;

use super::context::Context;
use super::outputs::Targets;
use super::pauses::Pauses;
use super::playlists::Playlists;
use super::preferences::Preferences;
use super::scenes::SceneStore;
use crate::config::{Monitor, PLAYLIST_PREFIX};
use crate::dbus::{Error, Reply, SetOptions, SetTarget, USER_REASON};
use crate::library::SceneRef;
use crate::paths;

/// Calls finish in the order in which they came, whichever scene loads first.
#[derive(Default)]
pub struct PendingSets {
    queue: VecDeque<PendingSet>,
}

pub struct PendingSet {
    pub choice: SetChoice,
    pub targets: Targets,
    pub options: SetOptions,
    pub reply: Reply,
}

/// What a `Set` call has asked for.
pub struct SetChoice {
    /// What the state will remember: the scene, or the playlist with its prefix.
    spec: String,
    /// This is `None` for a playlist, whose current item may yet be skipped.
    scene: Option<SceneRef>,
}

pub struct FinishedSet {
    pub set: PendingSet,
    /// Why the scene did not load.
    pub error: Option<String>,
}

impl SetChoice {
    /// Finds the scene, or starts the playlist.
    pub fn new(
        target: SetTarget,
        options: &SetOptions,
        preferences: &mut Preferences,
        playlists: &mut Playlists,
        cx: &mut Context,
    ) -> Result<Self, Error> {
        let folder = options.folder.as_deref();
        match target {
            SetTarget::Scene(name) => {
                let scene = preferences.resolve_argument(&name, folder, cx)?;
                Ok(Self { spec: scene.spec.clone(), scene: Some(scene) })
            }
            SetTarget::Playlist(name) => {
                let path = paths::expand(&name, folder.unwrap_or(&paths::config_folder()));
                let is_folder = name.contains('/') || (preferences.config.playlist(&name).is_err() && path.is_dir());
                let name = if is_folder && !name.is_empty() { path.to_string_lossy().into() } else { name };
                preferences.scan_library(cx);
                playlists.resume(&name, preferences, cx).map_err(Error::UnknownPlaylist)?;
                Ok(Self { spec: format!("{PLAYLIST_PREFIX}{name}"), scene: None })
            }
        }
    }

    pub fn spec(&self) -> &str {
        &self.spec
    }

    /// Returns the scene to load. A scene that the call named is tried even if it is quarantined.
    pub fn scene(&self, preferences: &Preferences, playlists: &Playlists) -> Result<SceneRef, String> {
        match &self.scene {
            Some(scene) => Ok(scene.clone()),
            None => playlists.resolve(&self.spec, preferences),
        }
    }
}

impl PendingSet {
    /// Records the choice, and lifts the user's stop on its outputs. `present` is every monitor that is plugged in.
    pub fn commit(&self, preferences: &mut Preferences, pauses: &mut Pauses, present: &[Monitor]) {
        let Preferences { state, config, .. } = preferences;
        let spec = &self.choice.spec;
        state.quarantined.remove(spec);
        if self.targets.is_all {
            state.scene.choose_for_all(spec.clone(), config);
            state.fit.clear_outputs();
            if let Some(fit) = self.options.fit {
                state.fit.choose_for_all(fit, config);
            }
            state.span = Default::default();
            if let Some(span) = self.options.span {
                state.span.choose_for_all(span, config);
            }
            pauses.lift_stop_for_all(USER_REASON);
            return;
        }
        for monitor in &self.targets.monitors {
            state.scene.choose(spec.clone(), monitor, config);
            if let Some(fit) = self.options.fit {
                state.fit.choose(fit, monitor, config);
            }
            state.span.forget(monitor, present);
            if let Some(span) = self.options.span {
                state.span.choose(span, monitor, config);
            }
            pauses.lift_stop(&monitor.connector, USER_REASON);
        }
    }
}

impl PendingSets {
    pub fn choices(&self) -> impl Iterator<Item = &SetChoice> {
        self.queue.iter().map(|set| &set.choice)
    }

    /// Queues a call. A call for all outputs supersedes the earlier calls that chose something else.
    pub fn push(&mut self, set: PendingSet, cx: &mut Context) {
        let spec = &set.choice.spec;
        for earlier in std::mem::take(&mut self.queue) {
            if set.targets.is_all && earlier.choice.spec != *spec {
                let message = format!("\"{spec}\" was chosen before this scene had loaded");
                cx.reply(earlier.reply, Err(Error::Superseded(message)));
            } else {
                self.queue.push_back(earlier);
            }
        }
        self.queue.push_back(set);
    }

    /// Removes the oldest call, if its scene has loaded or failed.
    pub fn pop_finished(
        &mut self,
        preferences: &Preferences,
        playlists: &Playlists,
        scenes: &SceneStore,
    ) -> Option<FinishedSet> {
        let error = match self.queue.front()?.choice.scene(preferences, playlists) {
            Ok(scene) => scenes.get(&scene.location).filter(|state| state.is_settled())?.error.clone(),
            Err(error) => Some(error),
        };
        Some(FinishedSet { set: self.queue.pop_front()?, error })
    }
}
