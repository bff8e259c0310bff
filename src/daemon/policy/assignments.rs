//! Which scene each output shows: the best of its candidates that has loaded.

use std::collections::{BTreeMap, VecDeque};

use super::context::Context;
use super::playlists::Playlists;
use super::preferences::{Candidate, Preferences};
use super::scenes::{SceneInfo, SceneStore};
use crate::config::{Monitor, PLAYLIST_PREFIX};
use crate::dbus::Signal;
use crate::library::SceneRef;
use crate::playlist::PlaylistKey;
use crate::state::Origin;

/// Virtual outputs get a new name each time, so only this many unplugged ones keep their scenes.
const MAX_ABSENT_OUTPUTS: usize = 8;

/// An output has no assignment until its first scene has loaded.
#[derive(Default)]
pub struct Assignments {
    by_connector: BTreeMap<String, Assignment>,
    /// The outputs that were unplugged while their scenes could move, oldest first. Those scenes stay loaded, since
    /// many monitors go away while they sleep.
    absent: VecDeque<AbsentOutput>,
}

struct AbsentOutput {
    monitor: Monitor,
    scene: SceneRef,
    /// The best candidate when the output went. Once that changes, the scene will not come back.
    spec: Option<String>,
}

/// The scenes that the outputs may show, all of which should be loaded.
#[derive(Default)]
pub struct Considered {
    /// Each scene with the monitor that may show it.
    pub scenes: Vec<(SceneRef, Monitor)>,
    /// Whether some spec has yet to be resolved.
    pub is_incomplete: bool,
}

#[derive(Clone)]
pub struct Assignment {
    monitor: Monitor,
    pub scene: SceneRef,
    pub origin: Origin,
    /// The key of the playlist that the scene came from.
    pub playlist: Option<String>,
    /// Whether the scene stands in for a better candidate that cannot play.
    pub is_fallback: bool,
    /// Why the better candidates, or the latest edit of this scene, are not shown.
    pub errors: Vec<String>,
}

impl Assignment {
    /// Returns the spec of what was chosen or configured: the playlist, or else the scene.
    pub fn spec(&self) -> String {
        let Some(key) = &self.playlist else { return self.scene.spec.clone() };
        format!("{PLAYLIST_PREFIX}{}", PlaylistKey { output: None, ..PlaylistKey::parse(key) }.to_text())
    }
}

impl Assignments {
    pub fn get(&self, connector: &str) -> Option<&Assignment> {
        self.by_connector.get(connector)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Assignment> {
        self.by_connector.values()
    }

    /// Returns the scenes that are kept for outputs which have gone away.
    pub fn kept_scenes(&self) -> impl Iterator<Item = &SceneRef> {
        self.absent.iter().map(|output| &output.scene)
    }

    /// Chooses anew for every monitor.
    pub fn update(
        &mut self,
        monitors: &[Monitor],
        preferences: &Preferences,
        playlists: &Playlists,
        scenes: &SceneStore,
        cx: &mut Context,
    ) -> Considered {
        let mut previous = std::mem::take(&mut self.by_connector);
        let mut chooser = Chooser { preferences, playlists, scenes, considered: Considered::default() };
        for monitor in monitors {
            let current = previous.remove(&monitor.connector);
            let current = current.as_ref();
            let Some(next) = chooser.choose(monitor, preferences.candidates(monitor, monitors), current) else {
                continue;
            };
            if current.is_none_or(|current| current.scene.location != next.scene.location) {
                cx.emit(Signal::SceneChanged { output: monitor.connector.clone(), scene: next.scene.name.clone() });
            }
            self.by_connector.insert(monitor.connector.clone(), next);
        }
        self.update_absent(previous.into_values(), monitors, preferences, scenes);
        chooser.considered
    }

    fn update_absent(
        &mut self,
        unplugged: impl Iterator<Item = Assignment>,
        present: &[Monitor],
        preferences: &Preferences,
        scenes: &SceneStore,
    ) {
        let best_spec =
            |monitor: &Monitor| preferences.candidates(monitor, present).into_iter().next().map(|best| best.spec);
        self.absent.retain(|output| {
            !self.by_connector.contains_key(&output.monitor.connector) && best_spec(&output.monitor) == output.spec
        });
        for Assignment { monitor, scene, .. } in unplugged {
            if scenes.loaded(&scene.location).is_some_and(SceneInfo::can_move) {
                self.absent.push_back(AbsentOutput { spec: best_spec(&monitor), monitor, scene });
            }
        }
        self.absent.drain(..self.absent.len().saturating_sub(MAX_ABSENT_OUTPUTS));
    }
}

struct Chooser<'a> {
    preferences: &'a Preferences,
    playlists: &'a Playlists,
    scenes: &'a SceneStore,
    considered: Considered,
}

impl Chooser<'_> {
    /// The `current` scene stays while a better one loads. It also stays if that fails, unless it is a fallback itself.
    fn choose(
        &mut self,
        monitor: &Monitor,
        candidates: Vec<Candidate>,
        current: Option<&Assignment>,
    ) -> Option<Assignment> {
        let mut errors = Vec::new();
        for Candidate { spec, origin } in candidates {
            let is_fallback = !errors.is_empty();
            match self.playlists.resolve(&spec, self.preferences) {
                None => {
                    self.considered.is_incomplete = true;
                    break;
                }
                Some(Ok(scene)) => {
                    self.considered.scenes.push((scene.clone(), monitor.clone()));
                    let Some(state) = self.scenes.get(&scene.location) else { break };
                    errors.extend(state.error.clone());
                    if state.loaded.is_some() {
                        let playlist = spec.strip_prefix(PLAYLIST_PREFIX).map(String::from);
                        return Some(Assignment {
                            monitor: monitor.clone(),
                            scene,
                            origin,
                            playlist,
                            is_fallback,
                            errors,
                        });
                    }
                    let is_loading = state.error.is_none();
                    if is_loading {
                        break;
                    }
                }
                Some(Err(error)) => errors.push(error),
            }
            if current.is_some_and(|current| !current.is_fallback) {
                break;
            }
        }
        current.map(|current| Assignment { errors, ..current.clone() })
    }
}
