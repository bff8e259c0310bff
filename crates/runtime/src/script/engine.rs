//! The interface between the script runner and the binding of one language.

use std::time::Duration;

use walld_base::limits::MIB;

use super::host::{DueTask, Host, ScriptId, TaskId, Value};

pub trait Engine: Send {
    /// Runs code of the script `host.current_script`.
    ///
    /// The host is boxed so that the engine can swap it into its own state for the call, which is cheap.
    fn run(&mut self, host: &mut Box<Host>, job: Job, time_limit: Duration) -> Result<Value, ScriptError>;

    fn has_callback(&self, script: ScriptId, name: &str) -> bool;

    /// Tells the author that a callback has returned a value of the wrong type. Real SceneScripts do that on purpose.
    fn note_wrong_return(&mut self, _host: &mut Box<Host>, _callback: &str, _cause: &str) {}

    fn used_bytes(&self) -> usize;

    /// Frees everything that a script holds. `tasks` are the ones that it had scheduled.
    fn unload(&mut self, script: ScriptId, tasks: &[TaskId]);

    /// Selects the finalizer that the next [`Job::Finalize`] calls, and returns the script that it belongs to.
    fn next_finalizer(&mut self) -> Option<ScriptId> {
        None
    }
}

/// What an engine is asked to do for one script.
pub enum Job {
    /// Runs the script's body, and sets its `scriptProperties`.
    Load,
    /// Sets the script's `scriptProperties` again.
    UpdateProperties,
    Callback {
        name: &'static str,
        arguments: [Value; 2],
    },
    /// Calls the function of a timer, a tween or a listener, unless the task has been cancelled since it fell due.
    Task(DueTask),
    /// Copies the spectrum into the script's audio buffers.
    RefillAudioBuffers,
    /// Calls the finalizer that [`Engine::next_finalizer`] selected.
    Finalize,
}

/// Why a job did not return. Each message names the script, the line and the cause.
#[derive(Debug)]
pub enum ScriptError {
    Exception(String),
    /// The script passed a limit of time or memory, and must not run again.
    Overrun(String),
}

pub fn out_of_memory_message(max_bytes: usize) -> String {
    format!("its memory is over the limit of {} MiB", max_bytes as u64 / MIB)
}
