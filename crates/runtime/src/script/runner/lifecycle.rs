//! Starts scripts, when the scene loads or a layer is created, and unloads those of a destroyed layer.

use std::time::Instant;

use walld_base::{limits, locale};

use super::ScriptRunner;

use super::script::Script;
use crate::script::engine::Job;
use crate::script::events::{cursor, media};
use crate::script::host::{ScriptId, Value};

/// Seeds the random numbers of scripts whose results must be reproducible.
const FIXED_SEED: i64 = 0;

impl ScriptRunner {
    /// Runs every body, then every `init` with the media callbacks, then `applyUserProperties`, and then
    /// `applyGeneralSettings`.
    pub(super) fn start_scripts(&mut self, scripts: &[ScriptId], start_time: Instant) {
        self.register_new_bindings();
        for &script in scripts {
            self.scripts[script] = Script::new(self.scripts[script].language);
        }
        let properties = self.host.user_properties(|_| true);
        let settings = Value::record([("language", Value::Text(locale::language_code().into()))]);

        self.run_start_phase(scripts, start_time, Self::run_body);
        self.run_start_phase(scripts, start_time, Self::run_init);
        for (callback, argument) in [("applyUserProperties", properties), ("applyGeneralSettings", settings)] {
            self.run_start_phase(scripts, start_time, |runner, script| {
                runner.call(script, callback, argument.clone(), limits::SCRIPT_LOAD);
            });
        }

        self.note_clock_reads_at_load(scripts);
        for &script in scripts {
            self.scripts[script].last_change = None;
            self.has_resize_callback |= self.has_callback(script, "resizeScreen");
            self.has_cursor_callbacks |= cursor::CALLBACKS.iter().any(|name| self.has_callback(script, name));
            self.has_media_callbacks |= media::CALLBACKS.iter().any(|name| self.has_callback(script, name));
            self.has_media_timeline_callback |= self.has_callback(script, media::TIMELINE_CALLBACK);
        }
    }

    /// Starts the scripts of the layers that a callback has just created, and of those that they create in turn.
    pub(super) fn start_pending_scripts(&mut self) {
        if self.host.pending_start.is_empty() || self.is_starting_pending {
            return;
        }
        self.is_starting_pending = true;
        let start_time = Instant::now();
        while !self.host.pending_start.is_empty() {
            let scripts = std::mem::take(&mut self.host.pending_start);
            self.start_scripts(&scripts, start_time);
        }
        self.is_starting_pending = false;
    }

    /// Destroys the layers that scripts have passed to `destroyLayer`, and their children.
    pub(super) fn destroy_pending_layers(&mut self) {
        // The loop is bounded because a `destroy` callback can create and destroy more layers.
        for _ in 0..limits::OBJECTS {
            let Some(layer) = self.host.pending_destroy.pop_first() else { break };
            if !self.host.state.scene.layers[layer].is_destroyed {
                self.destroy_layer(layer);
            }
        }
    }

    pub(super) fn unload_script(&mut self, script: ScriptId) {
        let language = self.scripts[script].language;
        self.scripts[script] = Script::stopped(language);
        let tasks = self.host.tasks.cancel_all_of(script);
        self.host.audio_scripts.remove(&script);
        self.host.state.scripts_use_spectrum = !self.host.audio_scripts.is_empty();
        if let Some(engine) = self.engines.get_mut(language) {
            engine.unload(script, &tasks);
        }
    }

    /// Adds a stopped script for each binding that the scene has gained.
    fn register_new_bindings(&mut self) {
        let scene = &self.host.state.scene;
        for (script, binding) in scene.scripts.iter().enumerate().skip(self.scripts.len()) {
            self.scripts.push(Script::stopped(self.host.language_of(script)));
            self.scripts_by_node.entry(scene.slot_infos[binding.slot].node).or_default().push(script);
        }
    }

    fn run_start_phase(&mut self, scripts: &[ScriptId], start_time: Instant, phase: impl Fn(&mut Self, ScriptId)) {
        for &script in scripts {
            if start_time.elapsed() > limits::SCRIPT_SCENE_LOAD {
                let seconds = limits::SCRIPT_SCENE_LOAD.as_secs();
                self.stop_script(script, &format!("the scene's scripts ran past the limit of {seconds} s at load"));
            } else if !self.scripts[script].is_stopped {
                phase(self, script);
            }
        }
    }

    fn run_body(&mut self, script: ScriptId) {
        self.record_memory();
        let seed = (!self.is_live).then_some(FIXED_SEED);
        match self.engines.ensure_started(self.scripts[script].language, &self.host, seed) {
            Ok(()) => self.run_job(script, Job::Load, limits::SCRIPT_LOAD, None),
            Err(error) => self.stop_script(script, &format!("cannot start a script engine: {error}")),
        }
    }

    fn run_init(&mut self, script: ScriptId) {
        self.call_with_value(script, "init", None, limits::SCRIPT_LOAD);
        for (callback, event) in self.media.last_events() {
            self.call(script, callback, event, limits::SCRIPT_LOAD);
        }
    }

    fn destroy_layer(&mut self, layer: usize) {
        let scene = &self.host.state.scene;
        let is_on_layer = |&script: &ScriptId| scene.node_of(scene.scripts[script].slot).layer == Some(layer);
        let scripts: Vec<_> = (0..self.scripts.len()).filter(is_on_layer).collect();
        for &script in &scripts {
            self.call(script, "destroy", Value::Nil, limits::SCRIPT_CALLBACK);
        }
        for script in scripts {
            self.unload_script(script);
        }

        let host = &mut *self.host;
        let layers = &host.state.scene.layers;
        host.pending_destroy.extend((0..layers.len()).filter(|&child| layers[child].parent == Some(layer)));
        host.pending_destroy.remove(&layer);
        host.importer.destroy_layer(&mut host.state, layer);
    }
}
