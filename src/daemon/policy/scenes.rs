//! The scenes that are wanted, and the loads that bring them.

use std::collections::{BTreeMap, BTreeSet};

use glam::UVec2;
use jiff::Timestamp;
use walld_scene::ImportOptions;

use super::context::Context;
use super::load_state::LoadState;
pub use super::load_state::SceneInfo;
use super::messages::{Action, LoadRequest, LoadResult};
use super::sized_copies::SizedCopies;
use crate::library::{Location, SceneRef};
use crate::render_loop::{LoadedScene, OutputHealth, Plan, SceneId};

/// No load starts while this many cancelled ones are stopping, so flicking through a picker cannot fill the memory.
const MAX_STOPPING_LOADS: usize = 2;
/// A cancelled load that has not ended after this long is stuck, and holds up no other.
const STOP_SECONDS: f64 = 1.0;

#[derive(Default)]
pub struct SceneStore {
    /// The scenes that the outputs and the `Set` calls need, in the order in which they are loaded.
    wanted: Vec<SceneRef>,
    by_location: BTreeMap<Location, LoadState>,
    copies: SizedCopies,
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

    /// Returns the instance for a screen of this size. While that is loading, or if it has failed, this is the main one.
    pub fn instance(&self, location: &Location, size: UVec2) -> Option<&SceneInfo> {
        self.copies.get(location, size).and_then(|copy| copy.loaded.as_ref()).or_else(|| self.loaded(location))
    }

    /// Returns whether a screen of this size waits for the first load of an instance of its own.
    pub fn awaits_instance(&self, location: &Location, size: UVec2) -> bool {
        self.copies.get(location, size).is_some_and(|copy| copy.loaded.is_none() && copy.error.is_none())
    }

    pub fn instances(&self, location: &Location) -> impl Iterator<Item = &SceneInfo> {
        self.states_of(location).filter_map(|state| state.loaded.as_ref())
    }

    /// Takes the sizes of the screens that show each scene.
    pub fn set_screens(&mut self, screens: &BTreeMap<Location, Vec<UVec2>>, cx: &mut Context) {
        for (location, state) in &mut self.by_location {
            if let Some(main) = &mut state.loaded {
                self.copies.provide(location, main, screens.get(location).map_or(&[], Vec::as_slice));
            }
        }
        self.prune_copies(cx);
    }

    /// Records what an instance has done since it was loaded. Returns whether that bears on the plan.
    pub fn note_health(&mut self, health: &OutputHealth) -> bool {
        let mut loaded = self.by_location.values_mut().filter_map(|state| state.loaded.as_mut());
        let Some(info) = loaded.find(|info| info.id == health.scene) else { return false };
        info.problems.clone_from(&health.problems);
        let is_news = info.screen_use < health.screen_use;
        info.screen_use = info.screen_use.max(health.screen_use);
        is_news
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
            let running = self.states_of(&scene.location).filter_map(LoadState::running_load);
            running.chain(self.instances(&scene.location).map(|info| info.id)).map(move |id| (id, scene))
        })
    }

    /// Returns when the first of the slideshows is due for its next picture.
    pub fn next_expiry(&self) -> Option<Timestamp> {
        self.by_location.values().filter_map(|state| state.expires_at).min()
    }

    pub fn deadlines(&self) -> impl Iterator<Item = f64> {
        self.stopping.values().copied()
    }

    /// Keeps exactly these scenes, and cancels the loads of all others.
    pub fn set_wanted(&mut self, wanted: Vec<SceneRef>, cx: &mut Context) {
        let locations: BTreeSet<_> = wanted.iter().map(|scene| &scene.location).collect();
        let unwanted: Vec<_> = self.by_location.extract_if(.., |location, _| !locations.contains(location)).collect();
        for (_, state) in unwanted {
            self.discard(state, cx);
        }
        self.prune_copies(cx);
        for location in locations {
            self.by_location.entry(location.clone()).or_default();
        }
        self.wanted = wanted;

        let current: BTreeSet<_> = self.all_states().filter_map(|state| Some(state.loaded.as_ref()?.id)).collect();
        for unwanted in self.pending_scenes.extract_if(.., |scene| !current.contains(&scene.id)) {
            cx.push(Action::Discard(Box::new(unwanted)));
        }
    }

    /// Returns the loads that must start now, and checks the other scenes for edits where that is due. `screen_size`
    /// gives the size that a scene's scripts see when it first loads.
    pub fn start_loads(
        &mut self,
        options: impl Fn(&SceneRef) -> ImportOptions,
        screen_size: impl Fn(&SceneRef) -> UVec2,
        cx: &mut Context,
    ) -> Vec<LoadRequest> {
        self.stopping.retain(|_, stuck_at| cx.now.steady < *stuck_at);
        let may_start = self.stopping.len() < MAX_STOPPING_LOADS;
        let mut requests = Vec::new();
        let mut start = |state: &mut LoadState, scene, options, size| {
            self.last_id += 1;
            requests.push(state.start(self.last_id, scene, options, size));
        };
        for scene in &self.wanted {
            let Some(state) = self.by_location.get_mut(&scene.location) else { continue };
            let options = options(scene);
            let main = state.loaded.as_ref().map(|main| (main.id, main.screen_size));
            let copies = self
                .copies
                .iter_mut()
                .filter(|copy| copy.location == scene.location && copy.state.running_load().is_none());
            for copy in copies.filter(|copy| may_start && copy.follows != main.map(|(id, _)| id)) {
                copy.follows = main.map(|(id, _)| id);
                start(&mut copy.state, scene, options.clone(), copy.size);
            }
            if !state.is_due(&options, cx.now.wall) {
                if let Some(path) = scene.location.path() {
                    state.check_for_edits(path, cx);
                }
            } else if may_start {
                start(state, scene, options, main.map_or_else(|| screen_size(scene), |(_, size)| size));
            }
        }
        requests
    }

    pub fn finish_load(&mut self, result: LoadResult, cx: &mut Context) {
        self.stopping.remove(&result.id);
        let Some(state) = self.all_states().find(|state| state.running_load() == Some(result.id)) else {
            return cx.push(Action::Discard(Box::new(result)));
        };
        let scene = state.finish(result, cx);
        self.pending_scenes.extend(scene);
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

    /// Returns the main load of a scene, and then those of its copies.
    fn states_of(&self, location: &Location) -> impl Iterator<Item = &LoadState> {
        let copies = self.copies.iter().filter(move |copy| copy.location == *location);
        self.get(location).into_iter().chain(copies.map(|copy| &copy.state))
    }

    fn all_states(&mut self) -> impl Iterator<Item = &mut LoadState> {
        self.by_location.values_mut().chain(self.copies.iter_mut().map(|copy| &mut copy.state))
    }

    fn prune_copies(&mut self, cx: &mut Context) {
        for state in self.copies.prune(|location| Some(self.by_location.get(location)?.loaded.as_ref()?.id)) {
            self.discard(state, cx);
        }
    }

    fn discard(&mut self, mut state: LoadState, cx: &mut Context) {
        self.stopping.extend(state.cancel().map(|id| (id, cx.now.steady + STOP_SECONDS)));
        state.forget_loaded(cx);
    }
}
