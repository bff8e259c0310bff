//! Owns the scripts of one scene, with their engines and their host, and queues input for them.

mod calls;
mod clock_use;
mod lifecycle;

mod misplaced;
mod script;
mod tick;
mod tick_budget;
mod wake;
mod wall_clock;

use std::collections::BTreeMap;
use std::time::Instant;

use glam::Vec2;
use script::{Engines, Script};
use tick_budget::TickBudget;
pub use wake::WakeRequirements;
use walld_base::memory::Reservation;
use walld_scene::{NodeId, NowPlaying, RuntimeImporter, SceneState};

use super::environment::{ScreenUse, ScriptEnvironment};
use super::events::cursor::{CursorTracker, PointerEvent};
use super::events::media::MediaTracker;
use super::host::{DueTask, Host, ScriptId, Storage, Value};

/// `engine.frametime` is never less than this, so that a script can divide by it.
const MIN_FRAMETIME: f64 = 0.0001;
const MAX_QUEUED_POINTER_EVENTS: usize = 64;

#[derive(Default)]
pub struct ScriptRunner {
    /// Indexed by [`ScriptId`].
    scripts: Vec<Script>,
    scripts_by_node: BTreeMap<NodeId, Vec<ScriptId>>,
    engines: Engines,
    host: Box<Host>,
    /// See [`ScriptEnvironment::is_live`].
    is_live: bool,
    problems: Vec<String>,
    /// Keeps the start of new layers' scripts from being entered again by those scripts.
    is_starting_pending: bool,
    /// What the engines and the texts that scripts have set take of the scene's budget.
    memory: Reservation,
    tick_budget: TickBudget,

    /// The real time of the current tick.
    now: f64,
    /// Whether scene time passes in the current tick.
    is_playing: bool,
    /// The real time at which the idle scripts were last updated.
    last_idle_update: f64,
    /// The seconds since 1970 at the end of the last tick, if a script tells the time.
    wall_seconds: f64,
    /// An empty list whose memory each tick reuses.
    due_tasks: Vec<DueTask>,

    cursor: CursorTracker,
    pointer_events: Vec<PointerEvent>,
    has_cursor_callbacks: bool,
    is_resize_pending: bool,
    has_resize_callback: bool,

    media: MediaTracker,
    has_media_callbacks: bool,
    has_media_timeline_callback: bool,
    /// Whether the audio buffers hold anything but zeros.
    has_audio: bool,
}

impl ScriptRunner {
    /// Starts all the scripts of a scene, and runs them up to their first `update`.
    pub fn load(state: &mut SceneState, importer: RuntimeImporter, environment: ScriptEnvironment) -> Self {
        let screen_size = environment.screen_size;
        let storage = environment.storage_path.map(Storage::open).unwrap_or_default();
        let mut host = Box::new(Host::new(importer, storage));
        host.screen_size = screen_size;
        host.frametime = MIN_FRAMETIME;
        host.pointer.screen_position = screen_size / 2.0;
        host.pointer.scene_position = state.scene.size.unwrap_or(screen_size) / 2.0;

        let scripts: Vec<ScriptId> = (0..state.scene.scripts.len()).collect();
        let mut runner = Self {
            host,
            memory: state.scene.memory.empty_reservation(),
            is_live: environment.is_live,
            last_idle_update: f64::MIN,
            ..Self::default()
        };
        runner.with_state(state, |runner| {
            runner.start_scripts(&scripts, Instant::now());
            runner.destroy_pending_layers();
        });
        runner
    }

    /// Calls `destroy` of every script.
    pub fn destroy(&mut self, state: &mut SceneState) {
        self.tick_budget = TickBudget::begin();
        self.with_state(state, |runner| runner.broadcast("destroy", &Value::Nil));
    }

    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub fn take_printed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.host.printed)
    }

    pub fn screen_use(&self) -> ScreenUse {
        match (self.has_resize_callback, self.host.has_read_screen_size) {
            (true, _) => ScreenUse::Follows,
            (false, true) => ScreenUse::Reads,
            (false, false) => ScreenUse::None,
        }
    }

    /// Forgets the real times of earlier ticks, so that the next may have any.
    pub fn forget_real_time(&mut self) {
        self.last_idle_update = f64::MIN;
        for script in &mut self.scripts {
            script.last_change = None;
        }
    }

    pub fn has_media_callbacks(&self) -> bool {
        self.has_media_callbacks
    }

    pub fn uses_pointer(&self) -> bool {
        self.has_cursor_callbacks || self.host.has_read_input
    }

    /// The media callbacks are called in the next tick.
    pub fn set_now_playing(&mut self, now_playing: &NowPlaying) {
        self.media.set_now_playing(now_playing);
    }

    /// If the size differs, `resizeScreen` is called in the next tick.
    pub fn resize(&mut self, screen_size: Vec2) {
        self.is_resize_pending |= self.host.screen_size != screen_size;
        self.host.screen_size = screen_size;
    }

    /// The cursor callbacks are called in the next tick. Of several moves in a row, only the last is kept.
    pub fn queue_pointer_event(&mut self, event: PointerEvent) {
        let is_move = |event: &PointerEvent| matches!(event, PointerEvent::Moved { .. });
        self.pointer_events.pop_if(|last| is_move(last) && is_move(&event));
        if self.pointer_events.len() < MAX_QUEUED_POINTER_EVENTS {
            self.pointer_events.push(event);
        }
    }

    fn record_memory(&mut self) {
        let of_engines: usize = self.engines.iter_mut().map(|engine| engine.used_bytes()).sum();
        self.memory.record((of_engines + self.host.state.slots().text_bytes()) as u64);
    }

    /// Moves the scene state into the host for the duration of `run`. Scripts can run only then.
    fn with_state<T>(&mut self, state: &mut SceneState, run: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(state, &mut self.host.state);
        let result = run(self);
        self.record_memory();
        std::mem::swap(state, &mut self.host.state);
        result
    }
}
