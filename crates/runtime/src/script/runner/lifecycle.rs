//! How scripts start, at load or with a new layer, and how they go with a destroyed one.

use std::time::{Duration, Instant};

use walld_base::limits;

use super::{Script, Scripts, cursor, media};
use crate::script::engine::Job;
use crate::script::host::{ScriptId, Value};
use crate::script::js::JsEngine;
use crate::script::lua::LuaEngine;

/// For all the scripts that start together, each of which has its own limit too.
const LONGEST_START: Duration = Duration::from_secs(20);

impl Scripts {
    /// Runs every body, then every `init`, then `applyUserProperties`, then `applyGeneralSettings`.
    pub(super) fn start(&mut self, ids: &[ScriptId], began: Instant) {
        let scene = self.host.state.scene.clone();
        for (id, attachment) in scene.scripts.iter().enumerate().skip(self.scripts.len()) {
            let engine = attachment.scene_script.is_some().into();
            self.scripts.push(Script { is_stopped: true, engine, ..Script::default() });
            self.by_owner.entry(scene.sites[attachment.slot].owner).or_default().push(id);
        }
        // A new layer would have to copy the model while this holds it.
        drop(scene);
        ids.iter().for_each(|&id| self.scripts[id] = Script { engine: self.scripts[id].engine, ..Script::default() });

        let (properties, settings) =
            (self.user_properties(None), Value::record([("language", Value::Text(language()))]));
        self.start_each(ids, began, Self::run_body);
        self.start_each(ids, began, |scripts, id| {
            scripts.call_with_value(id, "init", None, limits::SCRIPT_LOAD);
            for (name, event) in media::CALLBACKS.into_iter().zip(scripts.media.told.clone()) {
                scripts.call(id, name, event, limits::SCRIPT_LOAD);
            }
        });
        for (name, argument) in [("applyUserProperties", properties), ("applyGeneralSettings", settings)] {
            self.start_each(ids, began, |scripts, id| scripts.call(id, name, argument.clone(), limits::SCRIPT_LOAD));
        }
        for &id in ids {
            self.scripts[id].last_change = None;
            self.has_cursor_callbacks |= cursor::CALLBACKS.iter().any(|name| self.has_callback(id, name));
            self.follows_media |= media::CALLBACKS.iter().any(|name| self.has_callback(id, name));
            self.follows_position |= self.has_callback(id, media::TIMELINE);
        }
    }

    /// For the layers that a callback has just made, and those that their scripts make in turn.
    pub(super) fn start_new(&mut self) {
        if self.host.unstarted.is_empty() || std::mem::replace(&mut self.is_starting_new, true) {
            return;
        }
        let began = Instant::now();
        while !self.host.unstarted.is_empty() {
            let ids = std::mem::take(&mut self.host.unstarted);
            self.start(&ids, began);
        }
        self.is_starting_new = false;
    }

    /// Children go with their parent.
    pub(super) fn remove_doomed(&mut self) {
        // A `destroy` may make and doom more, so this does not go on until none is left.
        for _ in 0..limits::OBJECTS {
            let Some(layer) = self.host.doomed.pop_first() else { break };
            let scene = &self.host.state.scene;
            if scene.layers[layer].is_destroyed {
                continue;
            }
            let is_own = |&id: &ScriptId| scene.owner_of(scene.scripts[id].slot).layer == Some(layer);
            let ids: Vec<_> = (0..self.scripts.len()).filter(is_own).collect();
            for &id in &ids {
                self.call(id, "destroy", Value::Nil, limits::SCRIPT_CALLBACK);
            }
            ids.into_iter().for_each(|id| self.unload(id));

            let host = &mut *self.host;
            let layers = host.state.scene.layers.iter().enumerate();
            host.doomed.extend(layers.filter(|(_, child)| child.parent == Some(layer)).map(|(index, _)| index));
            host.doomed.remove(&layer);
            host.editor.destroy_layer(&mut host.state, layer);
        }
    }

    pub(super) fn unload(&mut self, id: ScriptId) {
        let engine = self.scripts[id].engine;
        self.scripts[id] = Script { is_stopped: true, engine, ..Script::default() };
        let tasks = self.host.tasks.cancel_all_of(id);
        self.host.listeners.remove(&id);
        self.host.state.scripts_listen = !self.host.listeners.is_empty();
        self.engines[engine].iter_mut().for_each(|engine| engine.unload(id, &tasks));
    }

    fn start_each(&mut self, ids: &[ScriptId], began: Instant, step: impl Fn(&mut Self, ScriptId)) {
        for &id in ids {
            if began.elapsed() > LONGEST_START {
                self.stop(
                    id,
                    &format!("the scene's scripts ran past the limit of {} s at load", LONGEST_START.as_secs()),
                );
            } else if !self.scripts[id].is_stopped {
                step(self, id);
            }
        }
    }

    /// The first script of a language starts its engine.
    fn run_body(&mut self, id: ScriptId) {
        let (engine, seed) = (&mut self.engines[self.scripts[id].engine], (!self.is_live).then_some(0));
        if engine.is_none() {
            let started: anyhow::Result<Box<dyn super::Engine>> = match self.host.state.scene.scripts[id].scene_script {
                Some(_) => JsEngine::new(seed).map(|js| Box::new(js) as _).map_err(Into::into),
                None => LuaEngine::new(self.host.editor.package().clone(), seed)
                    .map(|lua| Box::new(lua) as _)
                    .map_err(Into::into),
            };
            match started {
                Ok(started) => *engine = Some(started),
                Err(error) => return self.stop(id, &format!("cannot start a script engine: {error}")),
            }
        }
        self.run(id, Job::Load, limits::SCRIPT_LOAD, None);
    }
}

/// Such as `en-us`.
fn language() -> String {
    let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
    let name = locale.as_deref().and_then(|locale| locale.split(['.', '@']).next()).filter(|name| name.contains('_'));
    name.unwrap_or("en_US").replace('_', "-").to_ascii_lowercase()
}
