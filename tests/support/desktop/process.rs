//! Runs programs in an isolated environment, and waits for their results.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A child process that is killed when it is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        match command.spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!("cannot start {command:?} ({error}); scripts/test installs it"),
        }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn terminate(&self) {
        self.signal(Signal::TERM);
    }

    /// Waits for the process to end. Returns `None` if a signal ended it.
    pub fn exit_code(&mut self) -> Option<i32> {
        wait_for("the process to end", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// The lines of JSON that a command prints while it runs.
pub struct JsonLines {
    lines: Receiver<Value>,
    _process: Process,
}

impl JsonLines {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Process::start(command.stdout(Stdio::piped()));
        let stdout = BufReader::new(process.0.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            for line in stdout.lines().map_while(Result::ok) {
                if sender.send(serde_json::from_str(&line).unwrap()).is_err() {
                    break;
                }
            }
        });
        Self { lines, _process: process }
    }

    /// Waits for a line that matches, and discards those before it.
    #[track_caller]
    pub fn find(&self, matches: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + TIMEOUT;
        let next_line = || self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        std::iter::from_fn(next_line).find(matches).expect("the line never came")
    }
}

/// Repeats `attempt` until it returns a value. The message of a timeout names `what`.
#[track_caller]
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        match attempt() {
            Some(value) => return value,
            None if Instant::now() > deadline => panic!("gave up waiting for {what}"),
            None => std::thread::sleep(POLL_INTERVAL),
        }
    }
}

/// Repeats `condition` until it is true. The message of a timeout names `what`.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || condition().then_some(()));
}

/// Returns a command that runs in `home`. It cannot reach the real desktop, bus, speakers or config of the user.
pub fn command_in(home: &TempDir, program: &str) -> Command {
    let home = home.path();
    let is_inherited = |name: &str| {
        ["PATH", "LD_LIBRARY_PATH"].contains(&name) || name.starts_with("VK_") || name.starts_with("WGPU_")
    };
    let mut command = Command::new(program);
    command.env_clear().envs(std::env::vars().filter(|(name, _)| is_inherited(name)));
    command.current_dir(home).stdin(Stdio::null());
    for (name, path) in [
        ("HOME", ""),
        ("XDG_RUNTIME_DIR", ""),
        ("XDG_CONFIG_HOME", "config"),
        ("XDG_STATE_HOME", "state"),
        ("XDG_DATA_HOME", "data"),
        ("SWAYSOCK", "sway.sock"),
    ] {
        command.env(name, home.join(path));
    }
    let bus_address = format!("unix:path={}/bus", home.display());
    command
        .env("WAYLAND_DISPLAY", "wayland-1")
        .env("PULSE_SERVER", format!("unix:{}/pulse.sock", home.display()))
        // The tests share GStreamer's registry, since building it would take each of them a second or more.
        .env("GST_REGISTRY", concat!(env!("CARGO_TARGET_TMPDIR"), "/gstreamer-registry.bin"))
        .env("DBUS_SESSION_BUS_ADDRESS", &bus_address)
        .env("DBUS_SYSTEM_BUS_ADDRESS", &bus_address);
    command
}

/// Asserts that a command succeeded, and returns its stdout.
#[track_caller]
pub fn succeeded(output: &Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// Asserts that a command exited with 1, and returns its stderr.
#[track_caller]
pub fn failed(output: &Output) -> String {
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8_lossy(&output.stderr).into()
}
