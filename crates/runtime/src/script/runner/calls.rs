//! One call of a script: its arguments, its return, and what a failure costs.

use std::time::Duration;

use walld_base::limits;
use walld_scene::SlotId;

use super::Scripts;
use crate::script::engine::{Fault, Job};
use crate::script::host::{ScriptId, Value};

const MOST_PROBLEMS: usize = 50;
const LONGEST_PROBLEM: usize = 500;

impl Scripts {
    pub(super) fn tell_all(&mut self, name: &'static str, argument: &Value) {
        for script in 0..self.scripts.len() {
            self.call(script, name, argument.clone(), limits::SCRIPT_CALLBACK);
        }
    }

    /// Calls with the value of the script's property last, and writes back what it returns, if that fits.
    pub(super) fn call_with_value(&mut self, id: ScriptId, name: &'static str, first: Option<Value>, limit: Duration) {
        if self.has_callback(id, name) {
            self.host.caller = id;
            let slot = self.host.state.scene.scripts[id].slot;
            let arguments = match first {
                Some(first) => [first, self.host.read(slot)],
                None => [self.host.read(slot), Value::Nil],
            };
            self.run(id, Job::Callback(name, arguments), limit, Some(slot));
        }
    }

    pub(super) fn call(&mut self, id: ScriptId, name: &'static str, argument: Value, limit: Duration) {
        if self.has_callback(id, name) {
            self.run(id, Job::Callback(name, [argument, Value::Nil]), limit, None);
        }
    }

    pub(super) fn has_callback(&self, id: ScriptId, name: &str) -> bool {
        let script = &self.scripts[id];
        !script.failed.contains(&name)
            && self.engines[script.engine].as_ref().is_some_and(|engine| engine.has_callback(id, name))
    }

    /// Runs code of a script, writes its return to `slot`, and notes whether it changed anything or failed.
    pub(super) fn run(&mut self, id: ScriptId, job: Job, limit: Duration, slot: Option<SlotId>) {
        let script = &mut self.scripts[id];
        let Some(engine) = self.engines[script.engine].as_mut().filter(|_| !script.is_stopped) else { return };
        let (is_body, name) =
            (matches!(job, Job::Load), if let Job::Callback(name, _) = job { Some(name) } else { None });
        let before = (self.host.state.revision(), self.host.tasks.revision());
        self.host.caller = id;
        match engine.run(&mut self.host, job, limit) {
            Ok(Value::Nil) => {}
            Ok(returned) => drop(slot.map(|slot| self.host.write(slot, returned))),
            Err(Fault::Error(message)) if !is_body => {
                script.failed.extend(name);
                self.report(name.map_or(message.clone(), |name| format!("{message} ({name} is not called again)")));
            }
            Err(Fault::Overrun(message) | Fault::Error(message)) => self.stop(id, &message),
        }
        if (self.host.state.revision(), self.host.tasks.revision()) != before {
            self.scripts[id].last_change = Some(self.now);
        }
        // A Lua script may set or clear its `update` at any time.
        let updates = self.has_callback(id, "update");
        let script = &mut self.scripts[id];
        (script.updates, script.last_change) = (updates, script.last_change.filter(|_| updates));
        self.start_new();
    }

    pub(super) fn stop(&mut self, id: ScriptId, message: &str) {
        if !self.scripts[id].is_stopped {
            self.unload(id);
            self.report(format!("{message} (the script is stopped)"));
        }
    }

    fn report(&mut self, problem: String) {
        let problem = problem.chars().take(LONGEST_PROBLEM).collect();
        if self.problems.len() < MOST_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}
