//! The scenes that are on show or wanted, and the threads that load them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use calloop::channel::Sender;
use walld_base::{limits, text};
use walld_render::{DeviceProvider, SceneResources};
use walld_runtime::player::SceneInstance;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::properties::PropertyValue;
use walld_scene::{ImportOptions, Scene};

use crate::library::{Fingerprint, Location};
use crate::load;
use crate::render_loop::{LoadedScene, Plan, SceneId};

/// Someone who flicks through a picker must not start a load for every scene passed.
const MOST_LOADS_AT_ONCE: usize = 2;

pub struct Scenes {
    by_location: BTreeMap<Location, LoadState>,
    /// Loaded, and not yet with the stage.
    fresh: Vec<LoadedScene>,
    running_loads: usize,
    last_id: SceneId,
    gpus: Arc<DeviceProvider>,
    outcomes: Sender<Outcome>,
}

#[derive(Default)]
pub struct LoadState {
    /// The last load that worked.
    pub loaded: Option<Loaded>,
    /// Why the latest did not.
    pub error: Option<String>,
    /// What the latest load began from. `None` when another is due.
    attempt: Option<(Fingerprint, ImportOptions)>,
    loading: Option<SceneId>,
}

pub struct Loaded {
    pub show: SceneId,
    /// The show of the same scene before an edit.
    pub replaces: Option<SceneId>,
    pub scene: Arc<Scene>,
    pub animated: bool,
    /// Of the files that it was read from.
    pub stamp: Option<Fingerprint>,
    has_arrived: bool,
    /// The values that it was imported with.
    properties: Vec<PropertyValue>,
}

pub struct Outcome {
    id: SceneId,
    result: Result<(SceneInstance, SceneResources)>,
}

impl LoadState {
    /// No load is running or due.
    pub fn is_settled(&self) -> bool {
        self.attempt.is_some() && self.loading.is_none()
    }

    /// It is to be loaded, or has not been on screen since.
    pub fn is_starting(&self) -> bool {
        !self.is_settled() || self.loaded.as_ref().is_some_and(|loaded| !loaded.has_arrived)
    }

    /// Whether `options` would give another result than the latest load's did.
    fn is_outdated(&self, options: &ImportOptions) -> bool {
        let Some((_, tried)) = self.attempt.as_ref().filter(|(_, tried)| tried != options) else { return false };
        let Some(Loaded { scene, properties, .. }) = self.loaded.as_ref().filter(|_| self.error.is_none()) else {
            return true;
        };
        let wanted = scene.properties.values(&options.settings).0;
        let mut structural = scene.structural_properties.iter().filter_map(|key| scene.properties.index(key));
        (tried.memory_budget, &tried.assets) != (options.memory_budget, &options.assets)
            || structural.any(|index| wanted[index] != properties[index])
    }
}

impl Scenes {
    pub fn new(gpus: Arc<DeviceProvider>, outcomes: Sender<Outcome>) -> Self {
        Self { by_location: BTreeMap::new(), fresh: Vec::new(), running_loads: 0, last_id: 0, gpus, outcomes }
    }

    pub fn get(&self, location: &Location) -> Option<&LoadState> {
        self.by_location.get(location)
    }

    pub fn loaded(&self, location: &Location) -> Option<&Loaded> {
        self.get(location)?.loaded.as_ref()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.by_location.keys().filter_map(Location::path)
    }

    pub fn are_settled(&self) -> bool {
        self.by_location.values().all(LoadState::is_settled)
    }

    /// Keeps exactly these scenes. Returns whether that changed which there are.
    pub fn keep(&mut self, wanted: &BTreeSet<Location>) -> bool {
        let changed = !self.by_location.keys().eq(wanted);
        self.by_location.retain(|location, _| wanted.contains(location));
        for location in wanted {
            self.by_location.entry(location.clone()).or_default();
        }
        let is_current = |id| {
            self.by_location
                .values()
                .any(|load_state| load_state.loaded.as_ref().is_some_and(|loaded| loaded.show == id))
        };
        self.fresh.retain(|show| is_current(show.id));
        changed
    }

    /// Starts a load of a scene, if one is due.
    pub fn load(&mut self, location: &Location, options: ImportOptions, surroundings: ScriptEnvironment) {
        let Some(load_state) = self.by_location.get_mut(location).filter(|load_state| load_state.loading.is_none())
        else {
            return;
        };
        if load_state.is_outdated(&options) {
            load_state.attempt = None;
        }
        if load_state.attempt.is_some() || self.running_loads >= MOST_LOADS_AT_ONCE {
            return;
        }
        self.last_id += 1;
        (load_state.attempt, load_state.loading) =
            (Some((Fingerprint::of(location), options.clone())), Some(self.last_id));
        self.running_loads += 1;

        let (id, location, gpus, outcomes) = (self.last_id, location.clone(), self.gpus.clone(), self.outcomes.clone());
        let work = move || {
            drop(outcomes.send(Outcome { id, result: load::drawable(&location, &options, surroundings, &gpus) }))
        };
        if let Err(error) = std::thread::Builder::new().name("load".into()).stack_size(limits::IMPORT_STACK).spawn(work)
        {
            self.outcomes.send(Outcome { id, result: Err(error.into()) }).ok();
        }
    }

    pub fn finish(&mut self, Outcome { id, result }: Outcome) {
        self.running_loads -= 1;
        let Some(load_state) = self.by_location.values_mut().find(|load_state| load_state.loading == Some(id)) else {
            return;
        };
        load_state.loading = None;
        load_state.error = result.as_ref().err().map(|error| format!("{error:#}"));
        let Ok((mut instance, artwork)) = result else { return };

        let scene = instance.scene().clone();
        if !scene.gaps.is_empty() && load_state.loaded.as_ref().is_none_or(|old| old.scene.gaps != scene.gaps) {
            tracing::warn!("not drawn: {}", text::printable(&scene.gaps.join("; ")));
        }
        let continues = load_state.loaded.as_ref().map(|old| old.show);
        let (animated, properties) = (instance.is_animated(), instance.properties().to_vec());
        let stamp = load_state.attempt.as_ref().map(|(stamp, _)| *stamp);
        load_state.loaded =
            Some(Loaded { show: id, replaces: continues, scene, animated, stamp, has_arrived: false, properties });
        self.fresh.push(LoadedScene { id, instance, artwork, continues });
    }

    pub fn note_arrival(&mut self, show: SceneId) {
        let loaded = self.by_location.values_mut().filter_map(|load_state| load_state.loaded.as_mut());
        loaded.for_each(|loaded| loaded.has_arrived |= loaded.show == show);
    }

    /// The shows that `plan` is the first to name. One whose `Set` still waits its turn stays here.
    pub fn take_fresh(&mut self, plan: &Plan) -> Vec<LoadedScene> {
        self.fresh.extract_if(.., |show| plan.shows.contains_key(&show.id)).collect()
    }

    /// Forgets the loads that the stage has dropped, so that a scene that is wanted again is loaded again.
    pub fn forget_dropped(&mut self, plan: &Plan) {
        let is_alive = |id| plan.shows.contains_key(&id) || self.fresh.iter().any(|show| show.id == id);
        for load_state in self.by_location.values_mut() {
            if load_state.loaded.take_if(|loaded| !is_alive(loaded.show)).is_some() {
                load_state.attempt = None;
            }
        }
    }

    /// Makes a load due for each scene whose files have changed since its latest began.
    pub fn notice_edits(&mut self) {
        for (location, load_state) in &mut self.by_location {
            load_state.attempt.take_if(|(stamp, _)| *stamp != Fingerprint::of(location));
        }
    }

    /// Makes a load due for a scene that failed, since the cause may lie outside its files.
    pub fn retry(&mut self, location: &Location) {
        if let Some(load_state) = self.by_location.get_mut(location).filter(|load_state| load_state.error.is_some()) {
            load_state.attempt = None;
        }
    }

    pub fn reload_all(&mut self) {
        self.by_location.values_mut().for_each(|load_state| load_state.attempt = None);
    }
}
