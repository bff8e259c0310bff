//! Makes one call into a script, and handles its return value or its failure.

use std::time::Duration;

use walld_base::limits;
use walld_scene::SlotId;

use super::{ScriptRunner, misplaced};
use crate::script::engine::{Job, ScriptError};
use crate::script::host::{ScriptId, Value};

const MAX_PROBLEMS: usize = 50;
const MAX_PROBLEM_CHARS: usize = 500;

impl ScriptRunner {
    /// Calls a callback of every script that has it.
    pub(super) fn broadcast(&mut self, name: &'static str, argument: &Value) {
        for script in 0..self.scripts.len() {
            self.call(script, name, argument.clone(), limits::SCRIPT_CALLBACK);
        }
    }

    /// Calls a callback if the script has it, and ignores its return value.
    pub(super) fn call(&mut self, script: ScriptId, name: &'static str, argument: Value, time_limit: Duration) {
        if self.has_callback(script, name) {
            self.run_job(script, Job::Callback { name, arguments: [argument, Value::Nil] }, time_limit, None);
        }
    }

    /// Calls a callback with the value that the script is bound to as its last argument.
    /// The return value replaces that value, if its type fits.
    pub(super) fn call_with_value(
        &mut self,
        script: ScriptId,
        name: &'static str,
        first_argument: Option<Value>,
        time_limit: Duration,
    ) {
        if !self.has_callback(script, name) {
            return;
        }
        // The unit in which an angle is read depends on the script.
        self.host.current_script = script;
        let slot = self.host.state.scene.scripts[script].slot;
        let value = self.host.read_slot(slot);
        let arguments = match first_argument {
            Some(first) => [first, value],
            None => [value, Value::Nil],
        };
        self.run_job(script, Job::Callback { name, arguments }, time_limit, Some(slot));
    }

    pub(super) fn has_callback(&self, script: ScriptId, name: &str) -> bool {
        let entry = &self.scripts[script];
        !entry.failed_callbacks.contains(&name)
            && self.engines.get(entry.language).is_some_and(|engine| engine.has_callback(script, name))
    }

    /// Runs code of a script, writes its return value to `result_slot`, and records whether it changed anything.
    ///
    /// An exception disables the callback that threw it. An exception in the body, or an overrun, stops the script.
    pub(super) fn run_job(&mut self, script: ScriptId, job: Job, time_limit: Duration, result_slot: Option<SlotId>) {
        let entry = &mut self.scripts[script];
        if entry.is_stopped || self.host.state.scene.cancel.is_cancelled() {
            return;
        }
        let Some(engine) = self.engines.get_mut(entry.language) else { return };
        let is_body = matches!(job, Job::Load);
        let callback = if let Job::Callback { name, .. } = job { Some(name) } else { None };
        let revision = self.host.revision();

        self.host.current_script = script;
        match self.tick_budget.measure(script, || engine.run(&mut self.host, job, time_limit)) {
            Ok(Value::Nil) => {}
            Ok(returned) => {
                if let (Some(slot), Some(callback)) = (result_slot, callback)
                    && let Err(cause) = self.host.write_slot(slot, returned)
                {
                    engine.note_wrong_return(&mut self.host, callback, &cause);
                }
            }
            Err(ScriptError::Exception(message)) if !is_body => match callback {
                Some(name) => {
                    entry.failed_callbacks.push(name);
                    self.report_failed_callback(script, name, &message, result_slot);
                }
                None => self.report_problem(&message),
            },
            Err(ScriptError::Overrun(message) | ScriptError::Exception(message)) => self.stop_script(script, &message),
        }

        self.enforce_tick_budget();

        // A Lua script can set or clear its `update` at any time.
        let has_update = self.has_callback(script, "update");
        let entry = &mut self.scripts[script];
        entry.has_update = has_update;
        if !has_update {
            entry.last_change = None;
        } else if self.host.revision() != revision {
            entry.last_change = Some(self.now);
        }
        self.start_pending_scripts();
    }

    pub(super) fn stop_script(&mut self, script: ScriptId, reason: &str) {
        self.tick_budget.forget(script);
        if !self.scripts[script].is_stopped {
            self.unload_script(script);
            self.report_problem(&format!("{reason} (the script is stopped)"));
        }
    }

    fn enforce_tick_budget(&mut self) {
        while let Some(script) = self.tick_budget.culprit() {
            let name = &self.host.state.scene.scripts[script].name;
            let limit = limits::SCRIPT_TICK.as_millis();
            self.stop_script(
                script,
                &format!("{name}: with it the scripts ran past the limit of {limit} ms for a tick"),
            );
        }
    }

    fn report_failed_callback(&mut self, script: ScriptId, callback: &str, error: &str, value_slot: Option<SlotId>) {
        let has_plain_value =
            value_slot.is_some_and(|slot| matches!(self.host.read_slot(slot), Value::Bool(_) | Value::Number(_)));
        let source = self.host.state.scene.scripts[script].scene_script.as_deref().filter(|_| has_plain_value);
        match source.and_then(|source| misplaced::hint_for(source, callback, error)) {
            Some(hint) => self.host.add_hint(hint),
            None => self.report_problem(&format!("{error} ({callback} is not called again)")),
        }
    }

    fn report_problem(&mut self, problem: &str) {
        let problem = problem.chars().take(MAX_PROBLEM_CHARS).collect();
        if self.problems.len() < MAX_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}
