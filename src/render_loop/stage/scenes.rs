//! The stage's handles to the scenes that play.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::render_loop::mailbox::{Conditions, Mailbox, MediaDemand, SceneInbox, Shared};
use crate::render_loop::messages::LoadedScene;
use crate::render_loop::plan::{Plan, SceneId};
use crate::render_loop::scene::SceneStart;

#[derive(Default)]
pub struct Scenes {
    by_id: BTreeMap<SceneId, SceneHandle>,
    /// The scenes that nothing runs yet.
    new: Vec<SceneStart>,
}

#[derive(Default)]
struct SceneHandle {
    mailbox: Mailbox,
    demand: MediaDemand,
    has_crashed: bool,
}

impl Scenes {
    /// Adds the new scenes, and tells those that the plan leaves out to stop.
    pub fn apply_plan(&mut self, plan: &Plan, new_scenes: Vec<LoadedScene>, shared: &Shared) {
        let mut successors = BTreeMap::new();
        for scene in new_scenes {
            let mailbox = self.by_id.entry(scene.id).or_default().mailbox.clone();
            successors.extend(scene.replaces.map(|old| (old, mailbox.clone())));
            self.new.push(SceneStart { scene, mailbox, shared: shared.clone() });
        }
        for (id, scene) in self.by_id.extract_if(.., |id, _| !plan.scenes.contains_key(id)) {
            scene.mailbox.post("the end of the scene", |inbox| {
                inbox.must_stop = true;
                inbox.next_transitions =
                    plan.outputs.iter().map(|(name, own)| (name.clone(), own.transition)).collect();

                inbox.successor = successors.remove(&id);
            });
        }
    }

    pub fn take_new(&mut self) -> Vec<SceneStart> {
        std::mem::take(&mut self.new)
    }

    pub fn contains(&self, id: SceneId) -> bool {
        self.by_id.contains_key(&id)
    }

    /// Does nothing for a scene that has been told to stop, or has crashed.
    pub fn post(&self, id: SceneId, cause: &'static str, fill: impl FnOnce(&mut SceneInbox)) {
        if let Some(scene) = self.by_id.get(&id).filter(|scene| !scene.has_crashed) {
            scene.mailbox.post(cause, fill);
        }
    }

    pub fn send_conditions(&self, conditions: &Arc<Conditions>) {
        for scene in self.by_id.values() {
            scene.mailbox.post("a command", |inbox| inbox.conditions = Some(conditions.clone()));
        }
    }

    pub fn wake_for_spectrum(&self) {
        for scene in self.by_id.values().filter(|scene| scene.demand.needs_spectrum) {
            scene.mailbox.wake("word of a sound or a player");
        }
    }

    pub fn set_demand(&mut self, id: SceneId, demand: MediaDemand) {
        if let Some(scene) = self.by_id.get_mut(&id) {
            scene.demand = demand;
        }
    }

    pub fn demand(&self, id: SceneId) -> Option<&MediaDemand> {
        Some(&self.by_id.get(&id)?.demand)
    }

    pub fn demands(&self) -> impl Iterator<Item = &MediaDemand> {
        self.by_id.values().map(|scene| &scene.demand)
    }

    pub fn mark_crashed(&mut self, id: SceneId) {
        if let Some(scene) = self.by_id.get_mut(&id) {
            *scene = SceneHandle { has_crashed: true, ..SceneHandle::default() };
        }
    }

    pub fn has_crashed(&self, id: SceneId) -> bool {
        self.by_id.get(&id).is_some_and(|scene| scene.has_crashed)
    }
}
