//! The scenes that are wanted, and how far the load of each has got.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use walld_base::text;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::properties::PropertyValue;
use walld_scene::{ImportOptions, Scene};

use super::context::{Context, System};
use super::messages::{Action, LoadRequest, LoadResult};
use crate::library::{Fingerprint, Location, SceneRef};
use crate::render_loop::{LoadedScene, Plan, SceneId};

/// Someone who flicks through a picker must not start a load for every scene that they pass.
const MAX_CONCURRENT_LOADS: usize = 2;

#[derive(Default)]
pub struct SceneStore {
    /// The scenes that the outputs and the `Set` calls need, in the order in which they are loaded.
    wanted: Vec<SceneRef>,
    by_location: BTreeMap<Location, LoadState>,
    /// The scenes that are loaded, but that no plan has named yet.
    pending_scenes: Vec<LoadedScene>,
    /// This also counts loads whose scenes are not wanted any more.
    running_loads: usize,
    last_id: SceneId,
}

#[derive(Default)]
pub struct LoadState {
    /// The last load that succeeded.
    pub loaded: Option<SceneInfo>,
    /// Why the latest load failed.
    pub error: Option<String>,
    /// What the latest load began from, or `None` when another load is due.
    attempt: Option<Attempt>,
    running_load: Option<SceneId>,
}

struct Attempt {
    fingerprint: Fingerprint,
    options: ImportOptions,
}

/// What the policy knows of a loaded scene, whose instance lives in the render loop.
pub struct SceneInfo {
    pub id: SceneId,
    /// The load of the same scene before an edit.
    pub replaces: Option<SceneId>,
    pub scene: Arc<Scene>,
    pub is_animated: bool,
    /// The fingerprint of the files that the scene was read from, unless they changed during the load.
    pub fingerprint: Option<Fingerprint>,
    was_presented: bool,
    /// The property values that the scene was imported with.
    properties: Vec<PropertyValue>,
}

impl LoadState {
    /// Returns whether no load is running or due.
    pub fn is_settled(&self) -> bool {
        self.attempt.is_some() && self.running_load.is_none()
    }

    /// Returns whether the scene has yet to be loaded, or has not been presented since its load.
    fn is_starting(&self) -> bool {
        !self.is_settled() || self.loaded.as_ref().is_some_and(|loaded| !loaded.was_presented)
    }

    /// Returns whether a load with `options` would have another result than the latest load had.
    fn is_outdated(&self, options: &ImportOptions) -> bool {
        let Some(Attempt { options: tried, .. }) = &self.attempt else { return false };
        if tried == options {
            return false;
        }
        let (Some(SceneInfo { scene, properties, .. }), None) = (&self.loaded, &self.error) else { return true };
        let (values, _) = scene.properties.values(&options.settings);
        let mut structural = scene.structural_properties.iter().filter_map(|key| scene.properties.index_of(key));
        tried.memory_budget != options.memory_budget
            || tried.assets != options.assets
            || structural.any(|index| values[index] != properties[index])
    }
}

impl SceneStore {
    pub fn get(&self, location: &Location) -> Option<&LoadState> {
        self.by_location.get(location)
    }

    pub fn loaded(&self, location: &Location) -> Option<&SceneInfo> {
        self.get(location)?.loaded.as_ref()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.by_location.keys().filter_map(Location::path)
    }

    pub fn are_settled(&self) -> bool {
        self.by_location.values().all(LoadState::is_settled)
    }

    /// Returns the wanted scenes that have yet to be loaded or presented.
    pub fn starting(&self) -> impl Iterator<Item = &SceneRef> {
        self.wanted.iter().filter(|scene| self.get(&scene.location).is_some_and(LoadState::is_starting))
    }

    /// Keeps exactly these scenes. Returns whether the set of locations has changed.
    pub fn set_wanted(&mut self, wanted: Vec<SceneRef>, cx: &mut Context) -> bool {
        let locations: BTreeSet<_> = wanted.iter().map(|scene| &scene.location).collect();
        let has_changed = self.by_location.keys().ne(locations.iter().copied());
        self.by_location.retain(|location, _| locations.contains(location));
        for location in locations {
            self.by_location.entry(location.clone()).or_default();
        }
        self.wanted = wanted;

        let current = self.by_location.values().filter_map(|state| Some(state.loaded.as_ref()?.id));
        let current: BTreeSet<_> = current.collect();
        for unwanted in self.pending_scenes.extract_if(.., |scene| !current.contains(&scene.id)) {
            cx.push(Action::Discard(Box::new(unwanted)));
        }
        has_changed
    }

    /// Starts the loads that are due, as far as the limit on concurrent loads allows.
    pub fn start_loads(&mut self, inputs: impl Fn(&SceneRef) -> (ImportOptions, ScriptEnvironment), cx: &mut Context) {
        for scene in &self.wanted {
            let Some(state) = self.by_location.get_mut(&scene.location) else { continue };
            if state.running_load.is_some() {
                continue;
            }
            let (options, environment) = inputs(scene);
            if state.is_outdated(&options) {
                state.attempt = None;
            }
            if state.attempt.is_some() || self.running_loads >= MAX_CONCURRENT_LOADS {
                continue;
            }
            self.last_id += 1;
            self.running_loads += 1;
            state.running_load = Some(self.last_id);
            state.attempt =
                Some(Attempt { fingerprint: cx.system.fingerprint(&scene.location), options: options.clone() });
            cx.push(Action::Load(LoadRequest {
                id: self.last_id,
                location: scene.location.clone(),
                options,
                environment,
            }));
        }
    }

    pub fn finish_load(&mut self, LoadResult { id, result }: LoadResult, cx: &mut Context) {
        self.running_loads -= 1;
        let Some(state) = self.by_location.values_mut().find(|state| state.running_load == Some(id)) else {
            if let Ok((instance, resources)) = result.map(|parts| *parts) {
                cx.push(Action::Discard(Box::new(LoadedScene { id, instance, resources, replaces: None })));
            }
            return;
        };
        state.running_load = None;
        state.error = result.as_ref().err().map(|error| format!("{error:#}"));
        let Ok((mut instance, resources)) = result.map(|parts| *parts) else { return };

        let scene = instance.scene().clone();
        if !scene.gaps.is_empty() && state.loaded.as_ref().is_none_or(|old| old.scene.gaps != scene.gaps) {
            tracing::warn!("not drawn: {}", text::printable(&scene.gaps.join("; ")));
        }
        let replaces = state.loaded.as_ref().map(|old| old.id);
        state.loaded = Some(SceneInfo {
            id,
            replaces,
            scene,
            is_animated: instance.is_animated(),
            fingerprint: state.attempt.as_ref().map(|attempt| attempt.fingerprint),
            was_presented: false,
            properties: instance.properties().to_vec(),
        });
        self.pending_scenes.push(LoadedScene { id, instance, resources, replaces });
    }

    pub fn mark_presented(&mut self, id: SceneId) {
        for loaded in self.by_location.values_mut().filter_map(|state| state.loaded.as_mut()) {
            loaded.was_presented |= loaded.id == id;
        }
    }

    /// Returns the scenes that `plan` is the first to name. A scene whose `Set` still waits its turn stays here.
    ///
    /// Also forgets the scenes that the render loop will drop for this plan, so that they are loaded again if wanted.
    pub fn hand_over(&mut self, plan: &Plan) -> Vec<LoadedScene> {
        let new_scenes = self.pending_scenes.extract_if(.., |scene| plan.scenes.contains_key(&scene.id)).collect();
        let exists = |id| plan.scenes.contains_key(&id) || self.pending_scenes.iter().any(|scene| scene.id == id);
        for state in self.by_location.values_mut() {
            if state.loaded.as_ref().is_some_and(|loaded| !exists(loaded.id)) {
                state.loaded = None;
                state.attempt = None;
            }
        }
        new_scenes
    }

    /// Makes a load due for each scene whose files have changed since its latest load began.
    pub fn detect_edits(&mut self, system: &dyn System) {
        for (location, state) in &mut self.by_location {
            state.attempt.take_if(|attempt| attempt.fingerprint != system.fingerprint(location));
        }
    }

    /// Makes a load due if the scene has failed, since the cause may lie outside its files.
    pub fn retry(&mut self, location: &Location) {
        if let Some(state) = self.by_location.get_mut(location)
            && state.error.is_some()
        {
            state.attempt = None;
        }
    }

    pub fn reload_all(&mut self) {
        for state in self.by_location.values_mut() {
            state.attempt = None;
        }
    }
}
