//! Keeps the scripts that tell the time right while scene time stands still.

use walld_base::limits;
use walld_scene::SceneState;

use super::tick_budget::TickBudget;
use super::{MIN_FRAMETIME, ScriptRunner};
use crate::script::engine::Job;
use crate::script::host::ScriptId;

/// A clock may look at the time only once a second of `frametime`, or ease its hands there. So it gets two seconds.
const CATCH_UP_UPDATES: u32 = 60;
const CATCH_UP_FRAMETIME: f64 = 1.0 / 30.0;

impl ScriptRunner {
    pub fn tells_time(&self) -> bool {
        !self.clock_scripts().is_empty()
    }

    /// Runs the timers and updates of the scripts that tell the time. The next tick runs the others, which may show it.
    pub fn refresh_wall_clock(&mut self, state: &mut SceneState) {
        let scripts = self.clock_scripts();
        self.with_state(state, |runner| {
            runner.tick_budget = TickBudget::begin();
            for task in runner.host.tasks.take_timers_early(&scripts) {
                runner.run_job(task.script, Job::Task(task), limits::SCRIPT_CALLBACK, None);
            }
            runner.host.frametime = CATCH_UP_FRAMETIME;
            for _ in 0..CATCH_UP_UPDATES {
                runner.tick_budget = TickBudget::begin();
                for &script in &scripts {
                    runner.call_with_value(script, "update", None, limits::SCRIPT_CALLBACK);
                }
            }
            runner.host.frametime = MIN_FRAMETIME;
        });
        self.last_idle_update = f64::MIN;
    }

    /// Sets aside which scripts have read the clock while they loaded. Many do only to seed their random numbers.
    pub(super) fn note_clock_reads_at_load(&mut self, scripts: &[ScriptId]) {
        for script in scripts {
            self.scripts[*script].read_clock_at_load = self.host.clock_readers.remove(script);
        }
    }

    /// A script that has read the clock only at load counts if a timer of its own may read it again.
    fn clock_scripts(&self) -> Vec<ScriptId> {
        let tells_time = |&script: &ScriptId| {
            let entry = &self.scripts[script];
            let has_timer = || self.host.tasks.has_timer_of(script);
            if self.host.clock_readers.contains(&script) {
                entry.has_update || has_timer()
            } else {
                entry.read_clock_at_load && has_timer()
            }
        };
        (0..self.scripts.len()).filter(tells_time).collect()
    }
}
