//! What the binding of a language does.

use std::time::Duration;

use super::host::{Due, Host, ScriptId, TaskId, Value};

pub trait Engine: Send {
    /// Runs code of the script `host.caller`. The host is boxed so that it can be lent cheaply.
    fn run(&mut self, host: &mut Box<Host>, job: Job, limit: Duration) -> Result<Value, Fault>;

    fn has_callback(&self, script: ScriptId, name: &str) -> bool;

    /// Frees what a script holds, with the functions of these tasks of its.
    fn unload(&mut self, script: ScriptId, tasks: &[TaskId]);

    /// A script that is to get [`Job::Finalize`] next.
    fn next_finalizer(&mut self) -> Option<ScriptId> {
        None
    }
}

pub enum Job {
    /// Runs the body, and gives it its `scriptProperties`.
    Load,
    /// Gives it its `scriptProperties` again.
    Configure,
    Callback(&'static str, [Value; 2]),
    /// The function of a timer, a tween or a listener, unless that was cancelled meanwhile.
    Task(Due),
    /// Puts the spectrum in its audio buffers.
    Refill,
    Finalize,
}

/// Why a job did not return. Each holds the script, the line and the cause.
#[derive(Debug)]
pub enum Fault {
    Error(String),
    /// It passed a limit, and must not run again.
    Overrun(String),
}
