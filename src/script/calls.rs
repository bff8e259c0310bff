//! One call of a script: its arguments, its return, and what a failure costs.

use std::time::Duration;

use super::host::{ScriptId, Value};
use super::lua::{Callback, Fault, LuaEngine};
use super::{Script, Scripts};
use crate::limits;

const MOST_PROBLEMS: usize = 50;
const LONGEST_PROBLEM: usize = 500;

impl Scripts {
    pub(super) fn tell_all(&mut self, name: &'static str, argument: &Value) {
        for script in 0..self.scripts.len() {
            self.call(script, name, argument.clone(), limits::SCRIPT_CALLBACK);
        }
    }

    /// Calls with the value of the script's property last, and writes back what it returns, if that fits.
    pub(super) fn call_with_value(
        &mut self,
        script: ScriptId,
        name: &'static str,
        first: Option<Value>,
        limit: Duration,
    ) {
        let Some(callback) = self.find_callback(script, name) else { return };
        let (slot, value) = {
            let world = &self.engine.host().world;
            let slot = world.model.scripts[script].slot;
            (slot, Value::of_slot(world, slot))
        };
        let arguments = match first {
            Some(first) => (first, value),
            None => (value, Value::Nil),
        };
        self.guard(script, Some(name), |engine| {
            let returned = engine.call(script, &callback, arguments, limit)?;
            if returned != Value::Nil {
                engine.host().write(slot, returned).ok();
            }
            Ok(())
        });
    }

    pub(super) fn call(&mut self, script: ScriptId, name: &'static str, argument: Value, limit: Duration) {
        if let Some(callback) = self.find_callback(script, name) {
            self.guard(script, Some(name), |engine| engine.call(script, &callback, argument, limit));
        }
    }

    fn find_callback(&self, id: ScriptId, name: &str) -> Option<Callback> {
        match &self.scripts[id] {
            script if name == "update" => script.update.clone(),
            script => self.engine.callback(id, name).filter(|_| !script.failed.contains(&name)),
        }
    }

    /// Runs code of a script, and notes whether it changed anything or failed.
    pub(super) fn guard(
        &mut self,
        id: ScriptId,
        name: Option<&'static str>,
        run: impl FnOnce(&LuaEngine) -> Result<(), Fault>,
    ) {
        if self.scripts[id].is_stopped {
            return;
        }
        let revisions = |engine: &LuaEngine| {
            let host = engine.host();
            (host.world.revision(), host.tasks.revision())
        };
        let before = revisions(&self.engine);
        match run(&self.engine) {
            Ok(()) => {}
            Err(Fault::Overrun(message)) => return self.stop(id, &message),
            Err(Fault::Error(message)) => {
                self.scripts[id].failed.extend(name);
                self.report(name.map_or(message.clone(), |name| format!("{message} ({name} is not called again)")));
            }
        }
        if revisions(&self.engine) != before {
            self.scripts[id].last_change = Some(self.now);
        }
        self.note_update(id);
    }

    /// A script may set or clear its `update` at any time.
    pub(super) fn note_update(&mut self, id: ScriptId) {
        let script = &mut self.scripts[id];
        script.update = self.engine.callback(id, "update").filter(|_| !script.failed.contains(&"update"));
        if script.update.is_none() {
            script.last_change = None;
        }
    }

    pub(super) fn stop(&mut self, script: ScriptId, message: &str) {
        if !std::mem::replace(&mut self.scripts[script], Script { is_stopped: true, ..Script::default() }).is_stopped {
            self.engine.unload(script);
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
