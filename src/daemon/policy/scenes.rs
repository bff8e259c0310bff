//! The scenes that are wanted, and the loads that bring them.

use std::collections::{BTreeMap, BTreeSet};

use walld_runtime::script::ScriptEnvironment;
use walld_scene::ImportOptions;

use super::context::Context;
use super::load_state::LoadState;
pub use super::load_state::SceneInfo;
use super::messages::{Action, LoadRequest, LoadResult};
use crate::library::{Location, SceneRef};
use crate::render_loop::{LoadedScene, Plan, SceneId};

/// No load starts while this many cancelled ones are stopping, so flicking through a picker cannot fill the memory.
const MAX_STOPPING_LOADS: usize = 2;
/// A cancelled load that has not ended after this long is stuck, and holds up no other.
const STOP_SECONDS: f64 = 1.0;

#[derive(Default)]
pub struct SceneStore {
    /// The scenes that the outputs and the `Set` calls need, in the order in which they are loaded.
    wanted: Vec<SceneRef>,
    by_location: BTreeMap<Location, LoadState>,
    /// The scenes that are loaded, but that no plan has named yet.
    pending_scenes: Vec<LoadedScene>,
    /// The cancelled loads that are still running, each with the time at which it counts as stuck.
    stopping: BTreeMap<SceneId, f64>,
    last_id: SceneId,
}

impl SceneStore {
    pub fn get(&self, location: &Location) -> Option<&LoadState> {
        self.by_location.get(location)
    }

    pub fn get_mut(&mut self, location: &Location) -> Option<&mut LoadState> {
        self.by_location.get_mut(location)
    }

    pub fn loaded(&self, location: &Location) -> Option<&SceneInfo> {
        self.get(location)?.loaded.as_ref()
    }

    pub fn is_settled(&self, scene: &SceneRef) -> bool {
        self.get(&scene.location).is_some_and(LoadState::is_settled)
    }

    /// Returns the wanted scenes that are loading, or have yet to be presented.
    pub fn starting(&self) -> impl Iterator<Item = &SceneRef> {
        self.wanted.iter().filter(|scene| self.get(&scene.location).is_some_and(LoadState::is_starting))
    }

    /// Returns the loads that are running or have succeeded, each with its scene.
    pub fn loads(&self) -> impl Iterator<Item = (SceneId, &SceneRef)> {
        self.wanted.iter().flat_map(|scene| {
            let running = self.get(&scene.location).and_then(LoadState::running_load);
            let ids = running.into_iter().chain(self.loaded(&scene.location).map(|info| info.id));
            ids.map(move |id| (id, scene))
        })
    }

    pub fn deadlines(&self) -> impl Iterator<Item = f64> {
        self.stopping.values().copied()
    }

    /// Keeps exactly these scenes, and cancels the loads of all others.
    pub fn set_wanted(&mut self, wanted: Vec<SceneRef>, cx: &mut Context) {
        let locations: BTreeSet<_> = wanted.iter().map(|scene| &scene.location).collect();
        for (_, mut state) in self.by_location.extract_if(.., |location, _| !locations.contains(location)) {
            self.stopping.extend(state.cancel().map(|id| (id, cx.now.steady + STOP_SECONDS)));
            state.forget_loaded(cx);
        }
        for location in locations {
            self.by_location.entry(location.clone()).or_default();
        }
        self.wanted = wanted;

        let current = self.by_location.values().filter_map(|state| Some(state.loaded.as_ref()?.id));
        let current: BTreeSet<_> = current.collect();
        for unwanted in self.pending_scenes.extract_if(.., |scene| !current.contains(&scene.id)) {
            cx.push(Action::Discard(Box::new(unwanted)));
        }
    }

    /// Returns the loads that must start now, and checks the other scenes for edits where that is due.
    pub fn start_loads(
        &mut self,
        inputs: impl Fn(&SceneRef) -> (ImportOptions, ScriptEnvironment),
        cx: &mut Context,
    ) -> Vec<LoadRequest> {
        self.stopping.retain(|_, stuck_at| cx.now.steady < *stuck_at);
        let mut requests = Vec::new();
        for scene in &self.wanted {
            let Some(state) = self.by_location.get_mut(&scene.location) else { continue };
            let (options, environment) = inputs(scene);
            if !state.is_due(&options) {
                if let Some(path) = scene.location.path() {
                    state.check_for_edits(path, cx);
                }
            } else if self.stopping.len() < MAX_STOPPING_LOADS {
                self.last_id += 1;
                state.start(self.last_id, options.clone(), environment.cancel.clone());
                requests.push(LoadRequest { id: self.last_id, location: scene.location.clone(), options, environment });
            }
        }
        requests
    }

    pub fn finish_load(&mut self, result: LoadResult, cx: &mut Context) {
        self.stopping.remove(&result.id);
        match self.by_location.values_mut().find(|state| state.running_load() == Some(result.id)) {
            Some(state) => self.pending_scenes.extend(state.finish(result, cx)),
            None => cx.push(Action::Discard(Box::new(result))),
        }
    }

    pub fn mark_presented(&mut self, id: SceneId) {
        for loaded in self.by_location.values_mut().filter_map(|state| state.loaded.as_mut()) {
            loaded.was_presented |= loaded.id == id;
        }
    }

    /// Returns the scenes that `plan` is the first to name.
    ///
    /// Also forgets the scenes that the render loop will drop for this plan, so that they are loaded again if wanted.
    pub fn hand_over(&mut self, plan: &Plan, cx: &mut Context) -> Vec<LoadedScene> {
        let new_scenes = self.pending_scenes.extract_if(.., |scene| plan.scenes.contains_key(&scene.id)).collect();
        let exists = |id| plan.scenes.contains_key(&id) || self.pending_scenes.iter().any(|scene| scene.id == id);
        for state in self.by_location.values_mut() {
            if state.loaded.as_ref().is_some_and(|loaded| !exists(loaded.id)) {
                state.forget_loaded(cx);
                if state.running_load().is_none() {
                    state.cancel();
                }
            }
        }
        new_scenes
    }

    /// Makes a load due for every scene, in place of any that is running.
    pub fn reload_all(&mut self, now: f64) {
        let cancelled = self.by_location.values_mut().filter_map(LoadState::cancel);
        self.stopping.extend(cancelled.map(|id| (id, now + STOP_SECONDS)));
    }
}
