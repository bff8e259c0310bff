//! Adds up the time that all of a scene's scripts take in one tick.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use walld_base::limits;

use crate::script::host::ScriptId;
use crate::script::time_limit::timed_cpu_time;

/// Reading the CPU time is a system call, so only a tick that has lasted this long pays for it.
const MIN_MEASURED_DURATION: Duration = Duration::from_millis(5);
/// Once the scripts have taken this long, counting those that were stopped for it, the other updates wait a tick.
const MAX_TICK_WITH_STOPPED: Duration = Duration::from_secs(1);

/// The default measures nothing, as is right while the scene loads.
#[derive(Default)]
pub struct TickBudget {
    began_at: Option<Instant>,
    /// This leaves out the scripts that have been stopped.
    by_script: BTreeMap<ScriptId, Duration>,
    of_running: Duration,
    of_all: Duration,
}

impl TickBudget {
    pub fn begin() -> Self {
        Self { began_at: Some(Instant::now()), ..Self::default() }
    }

    pub fn measure<T>(&mut self, script: ScriptId, call: impl FnOnce() -> T) -> T {
        if self.began_at.is_none_or(|began_at| began_at.elapsed() < MIN_MEASURED_DURATION) {
            return call();
        }
        let before = timed_cpu_time();
        let result = call();
        let used = timed_cpu_time().saturating_sub(before);
        *self.by_script.entry(script).or_default() += used;
        self.of_running += used;
        self.of_all += used;
        result
    }

    /// Gives the time of a stopped script back to the others.
    pub fn forget(&mut self, script: ScriptId) {
        self.of_running -= self.by_script.remove(&script).unwrap_or_default();
    }

    /// Returns the script that has taken the most, if all together have passed the limit.
    pub fn culprit(&self) -> Option<ScriptId> {
        let scripts = (self.of_running > limits::SCRIPT_TICK).then_some(&self.by_script)?;
        scripts.iter().max_by_key(|(_, used)| **used).map(|(&script, _)| script)
    }

    pub fn is_exhausted(&self) -> bool {
        self.of_all > MAX_TICK_WITH_STOPPED
    }
}
