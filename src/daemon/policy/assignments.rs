//! Which scene each output shows: the best of its candidates that has loaded.

use std::collections::BTreeMap;

use super::context::Context;
use super::playlists::Playlists;
use super::preferences::{Candidate, Preferences};
use super::scenes::SceneStore;
use crate::config::{Monitor, PLAYLIST_PREFIX};
use crate::dbus::Signal;
use crate::library::SceneRef;
use crate::state::Origin;

/// An output has no assignment until its first scene has loaded.
#[derive(Default)]
pub struct Assignments {
    by_connector: BTreeMap<String, Assignment>,
}

#[derive(Clone)]
pub struct Assignment {
    pub scene: SceneRef,
    pub origin: Origin,
    /// The name of the playlist that the scene came from.
    pub playlist: Option<String>,
    /// Whether the scene stands in for a better candidate that cannot play.
    pub is_fallback: bool,
    /// Why the better candidates, or the latest edit of this scene, are not shown.
    pub errors: Vec<String>,
}

impl Assignments {
    pub fn get(&self, connector: &str) -> Option<&Assignment> {
        self.by_connector.get(connector)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Assignment> {
        self.by_connector.values()
    }

    /// Chooses anew for every monitor. Returns the scenes that were considered, all of which should be loaded.
    pub fn update(
        &mut self,
        monitors: &[Monitor],
        preferences: &Preferences,
        playlists: &Playlists,
        scenes: &SceneStore,
        cx: &mut Context,
    ) -> Vec<SceneRef> {
        let previous = std::mem::take(&mut self.by_connector);
        let mut chooser = Chooser { preferences, playlists, scenes, considered: Vec::new() };
        for monitor in monitors {
            let current = previous.get(&monitor.connector);
            let Some(next) = chooser.choose(preferences.candidates(monitor, monitors), current) else { continue };
            if current.is_none_or(|current| current.scene.location != next.scene.location) {
                cx.emit(Signal::SceneChanged { output: monitor.connector.clone(), scene: next.scene.name.clone() });
            }
            self.by_connector.insert(monitor.connector.clone(), next);
        }
        chooser.considered
    }
}

struct Chooser<'a> {
    preferences: &'a Preferences,
    playlists: &'a Playlists,
    scenes: &'a SceneStore,
    considered: Vec<SceneRef>,
}

impl Chooser<'_> {
    /// The `current` scene stays while a better one loads. It also stays if that fails, unless it is a fallback itself.
    fn choose(&mut self, candidates: Vec<Candidate>, current: Option<&Assignment>) -> Option<Assignment> {
        let mut errors = Vec::new();
        for Candidate { spec, origin } in candidates {
            let is_fallback = !errors.is_empty();
            match self.playlists.resolve(&spec, self.preferences) {
                Ok(scene) => {
                    self.considered.push(scene.clone());
                    let Some(state) = self.scenes.get(&scene.location) else { break };
                    errors.extend(state.error.clone());
                    if state.loaded.is_some() {
                        let playlist = spec.strip_prefix(PLAYLIST_PREFIX).map(String::from);
                        return Some(Assignment { scene, origin, playlist, is_fallback, errors });
                    }
                    let is_loading = state.error.is_none();
                    if is_loading {
                        break;
                    }
                }
                Err(error) => errors.push(error),
            }
            if current.is_some_and(|current| !current.is_fallback) {
                break;
            }
        }
        current.map(|current| Assignment { errors, ..current.clone() })
    }
}
