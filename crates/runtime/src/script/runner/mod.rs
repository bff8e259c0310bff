//! A scene's scripts: when each callback runs, and what becomes of one that fails.
//!
//! Within a tick: `resizeScreen`, the cursor, `applyUserProperties`, the media callbacks, then the world's own
//! tick, `animationEvent`, the audio buffers, tweens, timers, every `update`, and the end of destroyed layers.

mod calls;
mod lifecycle;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use glam::Vec2;
use walld_base::limits;
use walld_scene::{NodeId, NowPlaying, RuntimeImporter, SceneState};

use super::engine::{Engine, Job};
use super::events::cursor::{self, Cursor, PointerEvent};
use super::events::media::{self, Media};
use super::host::{Due, Host, ScriptId, Storage, Value};

/// An `update` that has changed nothing for this many seconds is called only every `QUIET_PERIOD`.
const QUIET_AFTER: f64 = 1.0;
const QUIET_PERIOD: f64 = 0.1;
const SHORTEST_FRAME: f64 = 0.0001;
const MOST_QUEUED_POINTER_EVENTS: usize = 64;

/// Where scripts find themselves when they start.
#[derive(Debug, Clone)]
pub struct ScriptEnvironment {
    /// In pixels.
    pub screen: Vec2,
    /// On a desktop, as opposed to a command whose result must not vary: random numbers are not
    /// seeded, and a quiet `update` is called less often.
    pub is_live: bool,
    /// The file of `localStorage`. Without one it starts empty, and is forgotten.
    pub storage: Option<PathBuf>,
}

impl Default for ScriptEnvironment {
    fn default() -> Self {
        Self { screen: Vec2::new(1920.0, 1080.0), is_live: false, storage: None }
    }
}

/// What scripts need of the ticks to come.
#[derive(Debug, Clone, Copy, Default)]
pub struct Needs {
    pub every_tick: bool,
    /// On the wall clock, for the quiet `update`s and the position in a song.
    pub poll_at: Option<f64>,
    /// In the world's elapsed seconds.
    pub timer_at: Option<f64>,
}

#[derive(Default)]
struct Script {
    is_stopped: bool,
    /// Among the `engines`.
    engine: usize,
    /// The callbacks that have thrown, and are not called again.
    failed: Vec<&'static str>,
    updates: bool,
    /// Scene seconds since its last `update`.
    frametime: f64,
    /// When it last changed something, on the wall clock.
    last_change: Option<f64>,
}

#[derive(Default)]
pub struct Scripts {
    scripts: Vec<Script>,
    /// Lua, then SceneScript. Neither starts before a script needs it.
    engines: [Option<Box<dyn Engine>>; 2],
    host: Box<Host>,
    is_starting_new: bool,
    media: Media,
    follows_media: bool,
    follows_position: bool,
    /// The audio buffers hold more than zeros.
    is_sounding: bool,
    by_owner: BTreeMap<NodeId, Vec<ScriptId>>,
    cursor: Cursor,
    has_cursor_callbacks: bool,
    pointer_events: Vec<PointerEvent>,
    resized: bool,
    is_live: bool,
    now: f64,
    is_playing: bool,
    last_poll: f64,
    due: Vec<Due>,
    problems: Vec<String>,
}

impl Scripts {
    pub fn load(
        state: &mut SceneState,
        editor: RuntimeImporter,
        ScriptEnvironment { screen, is_live, storage }: ScriptEnvironment,
    ) -> Self {
        let mut host = Box::new(Host::new(editor, storage.map(Storage::at).unwrap_or_default()));
        (host.screen, host.frametime) = (screen, SHORTEST_FRAME);
        (host.pointer.screen, host.pointer.state) = (screen / 2.0, state.scene.size.unwrap_or(screen) / 2.0);
        let (mut scripts, ids) = (
            Self { host, is_live, last_poll: f64::MIN, ..Self::default() },
            Vec::from_iter(0..state.scene.scripts.len()),
        );
        scripts.with_world(state, |scripts| {
            scripts.start(&ids, Instant::now());
            scripts.remove_doomed();
        });
        scripts
    }

    pub fn follows_media(&self) -> bool {
        self.follows_media
    }

    /// The callbacks follow in the next tick.
    pub fn tell_now_playing(&mut self, playing: &NowPlaying) {
        (self.media.playing, self.media.due) = (playing.clone(), Some(f64::MIN));
    }

    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub fn uses_pointer(&self) -> bool {
        self.has_cursor_callbacks || self.host.reads_input
    }

    /// `resizeScreen` follows in the next tick.
    pub fn resize(&mut self, screen: Vec2) {
        self.resized |= std::mem::replace(&mut self.host.screen, screen) != screen;
    }

    /// The callbacks follow in the next tick.
    pub fn point(&mut self, event: PointerEvent) {
        let is_move = |event: &PointerEvent| matches!(event, PointerEvent::Moved { .. });
        self.pointer_events.pop_if(|last| is_move(last) && is_move(&event));
        if self.pointer_events.len() < MOST_QUEUED_POINTER_EVENTS {
            self.pointer_events.push(event);
        }
    }

    pub fn needs(&self) -> Needs {
        let tasks = &self.host.tasks;
        let updating = || self.scripts.iter().filter(|script| script.updates && self.is_playing);
        Needs {
            every_tick: tasks.needs_every_tick() || updating().any(|script| !self.is_quiet(script)),
            poll_at: updating()
                .next()
                .map(|_| self.last_poll + QUIET_PERIOD)
                .into_iter()
                .chain(self.media.due)
                .reduce(f64::min),
            timer_at: tasks.next_timer(),
        }
    }

    /// Whether any script acts without being prompted.
    pub fn is_active(&self) -> bool {
        self.scripts.iter().any(|script| script.updates) || !self.host.tasks.is_empty()
    }

    /// The part of a tick before the world's. `changed` lists the user properties that have.
    pub fn begin_tick(&mut self, state: &mut SceneState, now: f64, is_playing: bool, changed: &[usize]) {
        (self.now, self.is_playing) = (now, is_playing);
        self.host.tasks.begin_tick(state, now, is_playing);
        let media_changes = if is_playing { self.media.take_changes(now, self.follows_position) } else { Vec::new() };
        if !self.resized && self.pointer_events.is_empty() && changed.is_empty() && media_changes.is_empty() {
            return;
        }
        self.with_world(state, |scripts| {
            if std::mem::take(&mut scripts.resized) {
                let screen = Value::vector(&scripts.host.screen.to_array());
                scripts.tell_all("resizeScreen", &screen);
            }
            std::mem::take(&mut scripts.pointer_events).into_iter().for_each(|event| scripts.follow_pointer(event));
            if !changed.is_empty() {
                scripts.configure_all();
                scripts.tell_all("applyUserProperties", &scripts.user_properties(Some(changed)));
            }
            media_changes.iter().for_each(|(name, event)| scripts.tell_all(name, event));
        });
        // Any `update` may be reading what has just changed.
        self.last_poll = f64::MIN;
    }

    /// The part of a tick after the world's, which took `delta` scene seconds.
    /// Returns whether a tween completed.
    pub fn end_tick(&mut self, state: &mut SceneState, delta: f64) -> bool {
        let mut completed = false;
        self.with_world(state, |scripts| {
            scripts.host.frametime = delta.max(SHORTEST_FRAME);
            scripts.tell_events();
            scripts.refill_audio_buffers();
            completed = scripts.run_tasks();
            scripts.update_all(delta);
            scripts.run_finalizers();
            scripts.remove_doomed();
        });
        completed
    }

    pub fn destroy(&mut self, state: &mut SceneState) {
        self.with_world(state, |scripts| scripts.tell_all("destroy", &Value::Nil));
    }

    fn with_world(&mut self, state: &mut SceneState, run: impl FnOnce(&mut Self)) {
        std::mem::swap(state, &mut self.host.state);
        run(self);
        std::mem::swap(state, &mut self.host.state);
    }

    fn user_properties(&self, only: Option<&[usize]>) -> Value {
        let host = &self.host;
        host.user_properties(
            (0..host.state.properties().len()).filter(|index| only.is_none_or(|only| only.contains(index))),
        )
    }

    fn configure_all(&mut self) {
        for id in 0..self.scripts.len() {
            if self.host.state.scene.scripts[id].properties.iter().any(|(_, bound)| bound.user.is_some()) {
                self.run(id, Job::Configure, limits::SCRIPT_CALLBACK, None);
            }
        }
    }

    fn refill_audio_buffers(&mut self) {
        let was_sounding = std::mem::replace(&mut self.is_sounding, !self.host.state.spectrum().is_at_rest());
        if was_sounding || self.is_sounding {
            for id in self.host.listeners.clone() {
                self.run(id, Job::Refill, limits::SCRIPT_CALLBACK, None);
                // A beat must not fall between two calls of a quiet `update`.
                self.scripts[id].last_change = None;
            }
        }
    }

    fn follow_pointer(&mut self, event: PointerEvent) {
        let calls = self.cursor.follow(event, &mut self.host.pointer, &mut self.host.state);
        if !self.is_playing {
            return;
        }
        for (layer, name) in calls {
            let owner = self.host.state.scene.layers[layer].owner;
            let description = cursor::describe(&self.host.state, layer, &self.host.pointer);
            for script in self.by_owner.get(&owner).cloned().unwrap_or_default() {
                self.call(script, name, description.clone(), limits::SCRIPT_CALLBACK);
            }
        }
    }

    fn tell_events(&mut self) {
        for fired in self.host.state.fired.clone() {
            let scene = self.host.state.scene.clone();
            let track = &scene.tracks[fired.track];
            let event = &track.timing.events[fired.event];
            let event = Value::record([
                ("name", Value::Text(event.name.clone())),
                ("frame", Value::Number(event.frame.into())),
            ]);
            for script in self.by_owner.get(&scene.sites[track.slot].owner).cloned().unwrap_or_default() {
                self.call_with_value(script, "animationEvent", Some(event.clone()), limits::SCRIPT_CALLBACK);
            }
        }
    }

    /// Returns whether a tween completed.
    fn run_tasks(&mut self) -> bool {
        let mut due = std::mem::take(&mut self.due);
        self.host.tasks.advance(&mut self.host.state, &mut due);
        let completed = due.iter().any(|task| task.is_last && task.value != Value::Nil);
        for task in due.drain(..) {
            self.run(task.script, Job::Task(task), limits::SCRIPT_CALLBACK, None);
        }
        self.due = due;
        completed
    }

    fn update_all(&mut self, delta: f64) {
        let polls = self.now + 1e-6 >= self.last_poll + QUIET_PERIOD;
        if polls {
            self.last_poll = self.now;
        }
        // The scripts of a new layer are updated in the same tick.
        let mut ids = 0..;
        while let Some(id) = ids.next().filter(|&id| id < self.scripts.len()) {
            let is_due = polls || !self.is_quiet(&self.scripts[id]);
            let script = &mut self.scripts[id];
            if script.updates {
                script.frametime += delta;
                script.last_change.get_or_insert(self.now);
                if is_due {
                    self.host.frametime = std::mem::take(&mut script.frametime).max(SHORTEST_FRAME);
                    self.call_with_value(id, "update", None, limits::SCRIPT_CALLBACK);
                }
            }
        }
    }

    fn run_finalizers(&mut self) {
        // A finalizer may make more, so this does not go on until none is left.
        for _ in 0..limits::SCRIPT_TASKS {
            let Some(script) = self.engines.iter_mut().flatten().find_map(|engine| engine.next_finalizer()) else {
                break;
            };
            self.run(script, Job::Finalize, limits::SCRIPT_CALLBACK, None);
        }
    }

    fn is_quiet(&self, script: &Script) -> bool {
        self.is_live && script.last_change.is_some_and(|last| self.now - last >= QUIET_AFTER)
    }
}
