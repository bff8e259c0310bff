//! A scene's scripts: when each callback runs, and what becomes of one that fails.
//!
//! Within a tick: `resizeScreen`, the cursor, `applyUserProperties`, then the world's own tick,
//! `animationEvent`, tweens, timers, and every `update`.

mod calls;
mod cursor;
mod host;
mod lua;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use glam::Vec2;

use crate::format::package::Package;
use crate::limits;
use crate::scene::{OwnerId, World};
use cursor::Cursor;
pub use cursor::PointerEvent;
use host::{Due, Host, ScriptId, Value};
use lua::{Callback, Fault, LuaEngine};

/// An `update` that has changed nothing for this many seconds is called only every `QUIET_PERIOD`.
const QUIET_AFTER: f64 = 1.0;
const QUIET_PERIOD: f64 = 0.1;
const SHORTEST_FRAME: f64 = 0.0001;
/// For all the scripts of a scene together, each of which has its own limit too.
const LONGEST_LOAD: Duration = Duration::from_secs(20);
const MOST_QUEUED_POINTER_EVENTS: usize = 64;

/// Where scripts find themselves when they start.
#[derive(Debug, Clone, Copy)]
pub struct Surroundings {
    /// In pixels.
    pub screen: Vec2,
    /// On a desktop, as opposed to a command whose result must not vary: random numbers are not
    /// seeded, and a quiet `update` is called less often.
    pub is_live: bool,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self { screen: Vec2::new(1920.0, 1080.0), is_live: false }
    }
}

/// What scripts need of the ticks to come.
#[derive(Debug, Clone, Copy, Default)]
pub struct Needs {
    pub every_tick: bool,
    /// On the wall clock, for the quiet `update`s.
    pub poll_at: Option<f64>,
    /// In the world's elapsed seconds.
    pub timer_at: Option<f64>,
}

#[derive(Default)]
struct Script {
    is_stopped: bool,
    /// The callbacks that have thrown, and are not called again.
    failed: Vec<&'static str>,
    update: Option<Callback>,
    /// Scene seconds since its last `update`.
    frametime: f64,
    /// When it last changed something, on the wall clock.
    last_change: Option<f64>,
}

pub struct Scripts {
    scripts: Vec<Script>,
    engine: LuaEngine,
    by_owner: BTreeMap<OwnerId, Vec<ScriptId>>,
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
    /// Runs every body, then every `init`, then `applyUserProperties`.
    pub fn load(world: &mut World, package: Arc<Package>, surroundings: Surroundings) -> Result<Self> {
        let model = world.model.clone();
        let mut host = Host { screen: surroundings.screen, frametime: SHORTEST_FRAME, ..Host::default() };
        (host.world.model, host.pointer.screen) = (model.clone(), surroundings.screen / 2.0);
        host.pointer.world = model.size.unwrap_or(surroundings.screen) / 2.0;
        let seed = (!surroundings.is_live).then_some(0);
        let mut scripts = Self {
            engine: LuaEngine::new(host, package, seed).map_err(|error| anyhow!("cannot start Lua: {error}"))?,
            scripts: model.scripts.iter().map(|_| Script::default()).collect(),
            by_owner: BTreeMap::new(),
            cursor: Cursor::default(),
            has_cursor_callbacks: false,
            pointer_events: Vec::new(),
            resized: false,
            is_live: surroundings.is_live,
            now: 0.0,
            is_playing: false,
            last_poll: f64::MIN,
            due: Vec::new(),
            problems: Vec::new(),
        };
        for (script, attachment) in model.scripts.iter().enumerate() {
            scripts.by_owner.entry(model.sites[attachment.slot].owner).or_default().push(script);
        }
        scripts.with_world(world, Self::start);
        Ok(scripts)
    }

    fn start(&mut self) {
        let began = Instant::now();
        let (count, properties) = (self.scripts.len(), self.user_properties(None));
        self.start_each(began, |scripts, script| match scripts.engine.load(script) {
            Err(Fault::Error(message) | Fault::Overrun(message)) => scripts.stop(script, &message),
            Ok(()) => scripts.note_update(script),
        });
        self.start_each(began, |scripts, script| scripts.call_with_value(script, "init", None, limits::SCRIPT_LOAD));
        self.start_each(began, |scripts, script| {
            scripts.call(script, "applyUserProperties", properties.clone(), limits::SCRIPT_LOAD)
        });
        self.scripts.iter_mut().for_each(|script| script.last_change = None);
        let listens = |script| cursor::CALLBACKS.iter().any(|name| self.engine.callback(script, name).is_some());
        self.has_cursor_callbacks = (0..count).any(listens);
    }

    fn start_each(&mut self, began: Instant, step: impl Fn(&mut Self, ScriptId)) {
        for script in 0..self.scripts.len() {
            if began.elapsed() > LONGEST_LOAD {
                self.stop(
                    script,
                    &format!("the scene's scripts ran past the limit of {} s at load", LONGEST_LOAD.as_secs()),
                );
            } else if !self.scripts[script].is_stopped {
                step(self, script);
            }
        }
    }

    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub fn uses_pointer(&self) -> bool {
        self.has_cursor_callbacks || self.engine.host().reads_input
    }

    /// `resizeScreen` follows in the next tick.
    pub fn resize(&mut self, screen: Vec2) {
        self.resized |= std::mem::replace(&mut self.engine.host().screen, screen) != screen;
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
        let tasks = &self.engine.host().tasks;
        let updating = || self.scripts.iter().filter(|script| script.update.is_some() && self.is_playing);
        Needs {
            every_tick: tasks.needs_every_tick() || updating().any(|script| !self.is_quiet(script)),
            poll_at: updating().next().map(|_| self.last_poll + QUIET_PERIOD),
            timer_at: tasks.next_timer(),
        }
    }

    /// Whether any script acts without being prompted.
    pub fn is_active(&self) -> bool {
        self.scripts.iter().any(|script| script.update.is_some()) || !self.engine.host().tasks.is_empty()
    }

    /// The part of a tick before the world's. `changed` lists the user properties that have.
    pub fn begin_tick(&mut self, world: &mut World, now: f64, is_playing: bool, changed: &[usize]) {
        (self.now, self.is_playing) = (now, is_playing);
        self.engine.host().tasks.begin_tick(world, now, is_playing);
        if !self.resized && self.pointer_events.is_empty() && changed.is_empty() {
            return;
        }
        self.with_world(world, |scripts| {
            if std::mem::take(&mut scripts.resized) {
                let screen = Value::vector(&scripts.engine.host().screen.to_array());
                scripts.tell_all("resizeScreen", &screen);
            }
            std::mem::take(&mut scripts.pointer_events).into_iter().for_each(|event| scripts.follow_pointer(event));
            if !changed.is_empty() {
                scripts.tell_all("applyUserProperties", &scripts.user_properties(Some(changed)));
            }
        });
        // Any `update` may be reading what has just changed.
        self.last_poll = f64::MIN;
    }

    /// The part of a tick after the world's, which took `delta` scene seconds.
    /// Returns whether a tween completed.
    pub fn end_tick(&mut self, world: &mut World, delta: f64) -> bool {
        let mut completed = false;
        self.with_world(world, |scripts| {
            scripts.engine.host().frametime = delta.max(SHORTEST_FRAME);
            scripts.tell_events();
            completed = scripts.run_tasks();
            scripts.update_all(delta);
            scripts.run_finalizers();
        });
        completed
    }

    pub fn destroy(&mut self, world: &mut World) {
        self.with_world(world, |scripts| scripts.tell_all("destroy", &Value::Nil));
    }

    fn with_world(&mut self, world: &mut World, run: impl FnOnce(&mut Self)) {
        std::mem::swap(world, &mut self.engine.host().world);
        run(self);
        std::mem::swap(world, &mut self.engine.host().world);
    }

    fn user_properties(&self, only: Option<&[usize]>) -> Value {
        let host = self.engine.host();
        host.user_properties(
            (0..host.world.properties().len()).filter(|index| only.is_none_or(|only| only.contains(index))),
        )
    }

    fn follow_pointer(&mut self, event: PointerEvent) {
        let calls = {
            let host = &mut *self.engine.host();
            self.cursor.follow(event, &mut host.pointer, &mut host.world)
        };
        if !self.is_playing {
            return;
        }
        for (layer, name) in calls {
            let (owner, description) = {
                let host = self.engine.host();
                (host.world.model.layers[layer].owner, cursor::describe(&host.world, layer, &host.pointer))
            };
            for script in self.by_owner.get(&owner).cloned().unwrap_or_default() {
                self.call(script, name, description.clone(), limits::SCRIPT_CALLBACK);
            }
        }
    }

    fn tell_events(&mut self) {
        let (model, fired) = {
            let world = &self.engine.host().world;
            (world.model.clone(), world.fired.clone())
        };
        for fired in fired {
            let track = &model.tracks[fired.track];
            let event = &track.timing.events[fired.event];
            let event = Value::record([
                ("name", Value::Text(event.name.clone())),
                ("frame", Value::Number(event.frame.into())),
            ]);
            for script in self.by_owner.get(&model.sites[track.slot].owner).cloned().unwrap_or_default() {
                self.call_with_value(script, "animationEvent", Some(event.clone()), limits::SCRIPT_CALLBACK);
            }
        }
    }

    /// Returns whether a tween completed.
    fn run_tasks(&mut self) -> bool {
        let mut due = std::mem::take(&mut self.due);
        {
            let host = &mut *self.engine.host();
            host.tasks.advance(&mut host.world, &mut due);
        }
        let completed = due.iter().any(|task| task.is_last && task.value != Value::Nil);
        for task in due.drain(..) {
            self.guard(task.script, None, |engine| engine.run_task(task));
        }
        self.due = due;
        completed
    }

    fn update_all(&mut self, delta: f64) {
        let polls = self.now + 1e-6 >= self.last_poll + QUIET_PERIOD;
        if polls {
            self.last_poll = self.now;
        }
        for id in 0..self.scripts.len() {
            let is_due = polls || !self.is_quiet(&self.scripts[id]);
            let script = &mut self.scripts[id];
            if script.update.is_some() {
                script.frametime += delta;
                script.last_change.get_or_insert(self.now);
                if is_due {
                    self.engine.host().frametime = std::mem::take(&mut script.frametime).max(SHORTEST_FRAME);
                    self.call_with_value(id, "update", None, limits::SCRIPT_CALLBACK);
                }
            }
        }
    }

    fn run_finalizers(&mut self) {
        // A finalizer may make more, so this does not go on until none is left.
        for _ in 0..limits::SCRIPT_TASKS {
            let Some((script, finalizer)) = self.engine.next_finalizer() else { break };
            self.guard(script, None, |engine| engine.call::<()>(script, &finalizer, (), limits::SCRIPT_CALLBACK));
        }
    }

    fn is_quiet(&self, script: &Script) -> bool {
        self.is_live && script.last_change.is_some_and(|last| self.now - last >= QUIET_AFTER)
    }
}
