//! Reads the CPU time that this process and its children have used.

use std::path::Path;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// `/proc` counts CPU time in hundredths of a second.
const CLOCK_TICKS_PER_SECOND: f64 = 100.0;
// These are positions among the fields of `/proc/PID/stat` that follow the program's name.
const PARENT_PID_FIELD: usize = 1;
const USER_TIME_FIELD: usize = 11;
const SYSTEM_TIME_FIELD: usize = 12;

pub fn own_seconds() -> f64 {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default().as_secs_f64()
}

/// Returns the CPU time of the children that are still running, which are the video decoders.
pub fn children_seconds() -> f64 {
    let own_pid = std::process::id().to_string();
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let ticks: f64 = processes.filter_map(|process| child_ticks(&process.path(), &own_pid)).sum();
    ticks / CLOCK_TICKS_PER_SECOND
}

/// Returns `None` unless `process` is the folder of a child of `parent_pid`.
fn child_ticks(process: &Path, parent_pid: &str) -> Option<f64> {
    let stat = std::fs::read_to_string(process.join("stat")).ok()?;
    // The name stands in parentheses, and may itself hold spaces and parentheses.
    let (_, after_name) = stat.rsplit_once(") ")?;
    let fields: Vec<_> = after_name.split(' ').collect();
    if *fields.get(PARENT_PID_FIELD)? != parent_pid {
        return None;
    }
    let ticks = |field: usize| fields.get(field)?.parse::<f64>().ok();
    Some(ticks(USER_TIME_FIELD)? + ticks(SYSTEM_TIME_FIELD)?)
}
