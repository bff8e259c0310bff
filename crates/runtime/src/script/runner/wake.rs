//! Works out which ticks the scripts need, so that the scene can sleep through the others.

use super::ScriptRunner;
use super::script::Script;

/// A script is idle once its `update` has changed nothing for this many real seconds.
const IDLE_AFTER_SECONDS: f64 = 1.0;
/// The real seconds between two calls of an idle script's `update`.
const IDLE_UPDATE_PERIOD: f64 = 0.1;
/// Keeps a tick that comes exactly when an idle update is due from missing it by rounding.
const ROUNDING_MARGIN: f64 = 1e-6;

/// What the scripts need of the ticks to come.
#[derive(Debug, Clone, Copy, Default)]
pub struct WakeRequirements {
    pub every_tick: bool,
    /// The real time of the next idle update, or of the next change of the position in a song.
    pub next_poll: Option<f64>,
    /// When the next timer is due, in the scene's elapsed seconds.
    pub next_timer: Option<f64>,
}

impl ScriptRunner {
    pub fn wake_requirements(&self) -> WakeRequirements {
        let tasks = &self.host.tasks;
        let updating_scripts = || self.scripts.iter().filter(|script| script.has_update && self.is_playing);
        let next_update = |script| self.end_of_quiet_second(script).unwrap_or(self.next_idle_update());
        let is_busy = |script| !self.is_idle(script) && self.end_of_quiet_second(script).is_none();
        WakeRequirements {
            every_tick: tasks.needs_every_tick() || updating_scripts().any(is_busy),
            next_poll: updating_scripts().map(next_update).chain(self.media.next_check()).reduce(f64::min),
            next_timer: tasks.next_timer(),
        }
    }

    /// Returns whether any script has an `update`, a timer or a tween, and so acts without an outside event.
    pub fn is_active(&self) -> bool {
        self.scripts.iter().any(|script| script.has_update) || !self.host.tasks.is_empty()
    }

    pub(super) fn is_idle(&self, script: &Script) -> bool {
        self.is_live && script.last_change.is_some_and(|last| self.now - last >= IDLE_AFTER_SECONDS)
    }

    pub(super) fn is_idle_update_due(&self) -> bool {
        let is_in_new_second = |script: &Script| {
            script.has_update
                && script.clock_use.quiet_second().is_some_and(|second| second != self.wall_seconds as i64)
        };
        self.now + ROUNDING_MARGIN >= self.next_idle_update() || self.scripts.iter().any(is_in_new_second)
    }

    /// Returns the real time at which a script that follows only the wall clock can next change something.
    fn end_of_quiet_second(&self, script: &Script) -> Option<f64> {
        let second = script.clock_use.quiet_second().filter(|_| self.is_live)?;
        Some(self.now + ((second + 1) as f64 - self.wall_seconds).clamp(0.0, 1.0))
    }

    fn next_idle_update(&self) -> f64 {
        self.last_idle_update + IDLE_UPDATE_PERIOD
    }
}
