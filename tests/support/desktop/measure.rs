//! Measures from outside what the daemon costs: memory, open files, frames and wake-ups.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::Desktop;
use super::process::{succeeded, wait_for, wait_until};

/// Counters that stay the same for as long as no thread of the daemon or of a helper runs.
#[derive(Debug, PartialEq)]
struct Activity {
    /// The name and the context switches of each thread.
    threads: Vec<String>,
    attached_buffers: usize,
    log_len: usize,
}

impl Desktop {
    /// Returns the path of a file in the daemon's folder in `/proc`.
    pub fn proc_path(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.daemon_id()).into()
    }

    /// Returns the folders in `/proc` of the processes that the daemon has started.
    pub fn helpers(&self) -> Vec<PathBuf> {
        let parent_line = format!("PPid:\t{}\n", self.daemon_id());
        let is_child = |process: &PathBuf| {
            std::fs::read_to_string(process.join("status")).is_ok_and(|status| status.contains(&parent_line))
        };
        std::fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path()).filter(is_child).collect()
    }

    /// Sends a signal to the daemon's one helper, and waits until another has taken its place.
    #[track_caller]
    pub fn replace_helper_by(&self, signal: Signal) {
        let [helper] = &self.helpers()[..] else { panic!("{:?}", self.helpers()) };
        let pid = helper.file_name().unwrap().to_str().unwrap().parse().unwrap();
        kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
        wait_until("a new helper", || matches!(&self.helpers()[..], [new] if new != helper));
    }

    /// Counts the buffers that a traced daemon has attached.
    pub fn attached_buffers(&self) -> usize {
        self.log().matches(".attach(").count()
    }

    /// Waits for the daemon to settle. Then asserts that no thread of it or of a helper runs, draws or logs at all.
    #[track_caller]
    pub fn assert_fully_idle(&self) {
        wait_until("walld to settle", || {
            let before = self.activity();
            std::thread::sleep(Duration::from_secs(1));
            self.activity() == before
        });
        let before = self.activity();
        std::thread::sleep(Duration::from_millis(1500));
        assert_eq!(before, self.activity());
    }

    /// Waits for half a second in which walld draws nothing on an output, and returns that output's status.
    #[track_caller]
    pub fn wait_for_last_frame(&self, index: usize) -> Value {
        wait_for("the frames to stop", || {
            let before = self.output(index);
            std::thread::sleep(Duration::from_millis(500));
            let after = self.output(index);
            (after["frames"] == before["frames"]).then_some(after)
        })
    }

    fn daemon_id(&self) -> u32 {
        self.daemon.as_ref().unwrap().0.id()
    }

    fn activity(&self) -> Activity {
        let processes = self.helpers().into_iter().chain([self.proc_path("")]);
        // A helper or a thread may end while it is being read.
        let tasks = processes.flat_map(|process| std::fs::read_dir(process.join("task"))).flatten();
        let statuses = tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("status")).ok());
        let is_counted = |line: &&str| line.contains("ctxt_switches") || line.starts_with("Name");
        Activity {
            threads: statuses.map(|status| status.lines().filter(is_counted).collect()).collect(),
            attached_buffers: self.attached_buffers(),
            log_len: self.log().len(),
        }
    }
}

/// Takes a folder in `/proc`. Returns the memory of that process in KiB, and the count of its own open files.
///
/// The memory is what `scripts/bench` reports too: the anonymous and shared memory of the process and all its
/// descendants, with each shared-memory file counted once, whether it is mapped or not.
pub fn footprint(process: &Path) -> [u64; 2] {
    let mut measure = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/measure"));
    let printed = succeeded(&measure.arg("memory").arg(process.file_name().unwrap()).output().unwrap());
    let (memory, _pss) = printed.split_once(' ').unwrap();
    let open_files = process.join("fd").read_dir().unwrap().count();
    [memory.parse().unwrap(), open_files as u64]
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::Stdio;

    use super::*;
    use crate::desktop::Process;

    /// Runs lines of Python, and returns the memory of that process in MiB once they are done.
    fn memory_after(lines: &[&str]) -> f64 {
        let code = format!("import mmap, os\nMIB = 1 << 20\n{}\nos.write(1, b'.')\nos.read(0, 1)", lines.join("\n"));
        let mut command = Command::new("python3");
        let mut python = Process::start(command.args(["-c", &code]).stdin(Stdio::piped()).stdout(Stdio::piped()));
        python.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let [memory, _] = footprint(Path::new(&format!("/proc/{}", python.0.id())));
        memory as f64 / 1024.0
    }

    #[test]
    fn memory_counts_each_page_once_whether_it_is_mapped_or_held_by_a_child() {
        // The file is 256 MiB long, but holds only 32.
        let hold =
            "file = os.memfd_create('test'); os.ftruncate(file, 256 * MIB); os.posix_fallocate(file, 0, 32 * MIB)";
        let map = "view = mmap.mmap(file, 256 * MIB); view.find(b'x', 0, 32 * MIB)";
        let close = "os.closerange(3, 64)";
        let allocate = "heap = bytearray(b'x') * (16 * MIB)";
        // The parent waits for its stdin to close, and the child goes on to the next lines.
        let fork = "if os.fork(): os.read(0, 1); os._exit(0)";
        let allocate_more = "more = bytearray(b'x') * (8 * MIB)";

        let baseline = memory_after(&[]);
        for (lines, expected) in [
            (&[hold][..], 32.0),
            (&[hold, map], 32.0),
            (&[hold, map, close], 32.0),
            (&[hold, map, allocate, fork, map, allocate_more], 32.0 + 16.0 + 8.0),
        ] {
            let added = memory_after(lines) - baseline;
            assert!((added - expected).abs() < 4.0, "{added} MiB, not {expected}, after {lines:?}");
        }
    }
}
