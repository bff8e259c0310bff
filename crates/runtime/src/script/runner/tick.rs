//! Calls the scripts' callbacks in the order of a tick.
//!
//! Before the scene state ticks come `resizeScreen`, the cursor callbacks, `applyUserProperties` and the media
//! callbacks. After it come `animationEvent`, the audio buffers, tweens, timers, every `update`, finalizers, and the
//! removal of destroyed layers. Scripts rely on this order, and `docs/scripting.md` promises it.

use walld_base::limits;
use walld_scene::{NodeId, SceneState};

use super::tick_budget::TickBudget;
use super::{MIN_FRAMETIME, ScriptRunner};
use crate::script::engine::Job;
use crate::script::events::cursor::{self, PointerEvent};
use crate::script::host::{ScriptId, TimeReads, Value};

impl ScriptRunner {
    /// Runs the part of a tick that comes before the scene state's own.
    pub fn begin_tick(&mut self, state: &mut SceneState, now: f64, is_playing: bool, changed_properties: &[usize]) {
        self.now = now;
        self.tick_budget = TickBudget::begin();
        self.is_playing = is_playing;
        self.host.tasks.begin_tick(state, now, is_playing);

        let media_changes =
            if is_playing { self.media.take_changes(now, self.has_media_timeline_callback) } else { Vec::new() };
        let has_input = self.is_resize_pending
            || !self.pointer_events.is_empty()
            || !changed_properties.is_empty()
            || !media_changes.is_empty();
        if !has_input {
            return;
        }
        self.with_state(state, |runner| {
            if std::mem::take(&mut runner.is_resize_pending) {
                let screen_size = Value::vector(&runner.host.screen_size.to_array());
                runner.broadcast("resizeScreen", &screen_size);
            }
            for event in std::mem::take(&mut runner.pointer_events) {
                runner.dispatch_pointer_event(event);
            }
            if !changed_properties.is_empty() {
                runner.update_script_properties();
                let changes = runner.host.user_properties(|property| changed_properties.contains(&property));
                runner.broadcast("applyUserProperties", &changes);
            }
            for (callback, event) in &media_changes {
                runner.broadcast(callback, event);
            }
        });
        // An idle `update` may read what has just changed, so it is called in this tick.
        self.last_idle_update = f64::MIN;
        self.scripts.iter_mut().for_each(|script| script.clock_use.note_input());
    }

    /// Runs the part of a tick that comes after the scene state's own. Returns whether a tween completed.
    pub fn end_tick(&mut self, state: &mut SceneState, scene_delta: f64) -> bool {
        self.with_state(state, |runner| {
            runner.host.frametime = scene_delta.max(MIN_FRAMETIME);
            runner.dispatch_timeline_events();
            runner.dispatch_clip_events();
            runner.refill_audio_buffers();
            let tween_completed = runner.run_due_tasks();
            runner.run_updates(scene_delta);
            runner.run_finalizers();
            runner.destroy_pending_layers();
            tween_completed
        })
    }

    /// The pointer is tracked even while the scene is stopped, but no callback is called then.
    fn dispatch_pointer_event(&mut self, event: PointerEvent) {
        let calls = self.cursor.update(event, &mut self.host.pointer, &mut self.host.state);
        if !self.is_playing {
            return;
        }
        for (layer, callback) in calls {
            let node = self.host.state.scene.layers[layer].node;
            let argument = cursor::callback_argument(&self.host.state, layer, &self.host.pointer);
            for script in self.scripts_of(node) {
                self.call(script, callback, argument.clone(), limits::SCRIPT_CALLBACK);
            }
        }
    }

    /// Refreshes the `scriptProperties` that are bound to user properties.
    fn update_script_properties(&mut self) {
        for script in 0..self.scripts.len() {
            let binding = &self.host.state.scene.scripts[script];
            if binding.properties.iter().any(|(_, bound)| bound.user.is_some()) {
                self.run_job(script, Job::UpdateProperties, limits::SCRIPT_CALLBACK, None);
            }
        }
    }

    fn dispatch_timeline_events(&mut self) {
        for fired in self.host.state.fired_events.clone() {
            let scene = self.host.state.scene.clone();
            let track = &scene.tracks[fired.track];
            let event = &track.timing.events[fired.event];
            let argument = Value::record([
                ("name", Value::Text(event.name.clone())),
                ("frame", Value::Number(event.frame.into())),
            ]);
            for script in self.scripts_of(scene.slot_infos[track.slot].node) {
                self.call_with_value(script, "animationEvent", Some(argument.clone()), limits::SCRIPT_CALLBACK);
            }
        }
    }

    fn dispatch_clip_events(&mut self) {
        for fired in self.host.state.fired_clip_events.clone() {
            let scene = self.host.state.scene.clone();
            let Some(model) = scene.model_of(fired.layer) else { continue };
            let argument = Value::from_json(&model.clips[fired.clip].event_descriptions[fired.event]);
            for script in self.scripts_of(scene.layers[fired.layer].node) {
                self.call_with_value(script, "animationEvent", Some(argument.clone()), limits::SCRIPT_CALLBACK);
            }
        }
    }

    /// The buffers are refilled once more when the sound ends, which clears them.
    fn refill_audio_buffers(&mut self) {
        let had_audio = self.has_audio;
        self.has_audio = !self.host.state.spectrum().is_idle();
        if !had_audio && !self.has_audio {
            return;
        }
        for script in self.host.audio_scripts.clone() {
            self.run_job(script, Job::RefillAudioBuffers, limits::SCRIPT_CALLBACK, None);
            // The script must not become idle, or a beat could fall between two calls of its `update`.
            self.scripts[script].last_change = None;
        }
    }

    /// Returns whether a tween completed.
    fn run_due_tasks(&mut self) -> bool {
        let mut due_tasks = std::mem::take(&mut self.due_tasks);
        self.host.tasks.advance(&mut self.host.state, &mut due_tasks);
        let tween_completed = due_tasks.iter().any(|task| task.is_last && task.value != Value::Nil);
        for task in due_tasks.drain(..) {
            self.run_job(task.script, Job::Task(task), limits::SCRIPT_CALLBACK, None);
        }
        self.due_tasks = due_tasks;
        tween_completed
    }

    fn run_updates(&mut self, scene_delta: f64) {
        if !self.host.clock_readers.is_empty() {
            self.wall_seconds = self.host.state.wall_clock.now().as_duration().as_secs_f64();
        }
        let includes_idle = self.is_idle_update_due();
        if includes_idle {
            self.last_idle_update = self.now;
        }
        // The list can grow meanwhile, since the scripts of a new layer are updated in the same tick.
        let mut script = 0;
        while script < self.scripts.len() {
            self.run_update(script, scene_delta, includes_idle);
            script += 1;
        }
    }

    /// An idle script that is passed over saves up its `frametime` for its next call.
    fn run_update(&mut self, script: ScriptId, scene_delta: f64, even_if_idle: bool) {
        let is_due = (even_if_idle || !self.is_idle(&self.scripts[script])) && !self.tick_budget.is_exhausted();
        let entry = &mut self.scripts[script];
        if !entry.has_update {
            return;
        }
        entry.frametime += scene_delta;
        entry.last_change.get_or_insert(self.now);
        if is_due {
            self.host.frametime = std::mem::take(&mut entry.frametime).max(MIN_FRAMETIME);
            self.host.time_reads = TimeReads::default();
            let revision = self.host.revision();
            self.call_with_value(script, "update", None, limits::SCRIPT_CALLBACK);
            self.scripts[script].clock_use.record_update(self.host.time_reads, self.host.revision() != revision);
        }
    }

    fn run_finalizers(&mut self) {
        // The loop is bounded because a finalizer can create more finalizers.
        for _ in 0..limits::SCRIPT_TASKS {
            let Some(script) = self.engines.iter_mut().find_map(|engine| engine.next_finalizer()) else { break };
            self.run_job(script, Job::Finalize, limits::SCRIPT_CALLBACK, None);
        }
    }

    /// Returns a copy, since a callback can add scripts.
    fn scripts_of(&self, node: NodeId) -> Vec<ScriptId> {
        self.scripts_by_node.get(&node).cloned().unwrap_or_default()
    }
}
