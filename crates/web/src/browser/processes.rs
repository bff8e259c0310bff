//! Finds, kills and measures the browser's processes, which are all the descendants of this one.

use std::fs;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};

/// This process is a subreaper, so one that detaches itself, as the crash handler does, is found too.
fn descendants() -> Vec<Pid> {
    let (mut found, mut next) = (vec![getpid()], 0);
    while let Some(&parent) = found.get(next) {
        let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
        let lists: Vec<_> = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
        found.extend(
            lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|id| Pid::from_raw(id.parse().ok()?)),
        );
        next += 1;
    }
    found.split_off(1)
}

/// Returns once every process has gone, including any that was started meanwhile.
pub fn kill_all() {
    loop {
        for process in descendants() {
            kill_process(process, Signal::KILL).ok();
        }
        if wait(WaitOptions::empty()).is_err() {
            return;
        }
    }
}

/// Returns the bytes that the processes hold and that no file backs. Shared ones count for each that has them.
pub fn memory() -> u64 {
    let kib_in = |status: String| -> u64 {
        let values = status
            .lines()
            .filter_map(|line| ["RssAnon:", "RssShmem:", "VmSwap:"].iter().find_map(|key| line.strip_prefix(key)));
        values.filter_map(|value| value.split_whitespace().next()?.parse::<u64>().ok()).sum()
    };
    1024 * descendants()
        .iter()
        .flat_map(|process| fs::read_to_string(format!("/proc/{process}/status")))
        .map(kib_in)
        .sum::<u64>()
}
