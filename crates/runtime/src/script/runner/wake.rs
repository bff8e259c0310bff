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
        let next_idle_update = updating_scripts().next().is_some().then(|| self.next_idle_update());
        WakeRequirements {
            every_tick: tasks.needs_every_tick() || updating_scripts().any(|script| !self.is_idle(script)),
            next_poll: [next_idle_update, self.media.next_check()].into_iter().flatten().reduce(f64::min),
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
        self.now + ROUNDING_MARGIN >= self.next_idle_update()
    }

    fn next_idle_update(&self) -> f64 {
        self.last_idle_update + IDLE_UPDATE_PERIOD
    }
}
