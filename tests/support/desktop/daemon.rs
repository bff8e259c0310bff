//! Starts and stops the real `walld` on a test desktop, and talks to it through the real `wallctl`.

use std::fs::File;
use std::process::{Command, Output};

use rustix::process::Signal;
use serde_json::Value;

use super::process::{JsonLines, Process, failed, succeeded, wait_for, wait_until};
use super::{Desktop, WALLCTL, WALLD};

const LOG_FILE: &str = "walld.log";

impl Desktop {
    pub fn start_daemon(&mut self) {
        self.start_daemon_with(&[]);
    }

    /// Starts a daemon that logs each Wayland message and each wake-up.
    pub fn start_traced_daemon(&mut self) {
        self.start_daemon_with(&[("WAYLAND_DEBUG", "client"), ("WALLD_IDLE_TRACE", "1")]);
    }

    /// Starts the daemon with more environment variables.
    pub fn start_daemon_with(&mut self, variables: &[(&str, &str)]) {
        self.start_daemon_by(self.command(WALLD).envs(variables.iter().copied()));
    }

    /// Starts a command that becomes the daemon, and waits until the first output has a scene.
    pub fn start_daemon_by(&mut self, command: &mut Command) {
        let log = File::create(self.path(LOG_FILE)).unwrap();
        self.daemon = Some(Process::start(command.stderr(log)));
        wait_until("walld", || self.is_daemon_running());
        self.wait_for_status(|status| status["outputs"][0]["scene"].is_string());
    }

    /// Asks the daemon to end, and asserts that it exits cleanly.
    pub fn stop_daemon(&mut self) {
        let mut daemon = self.daemon.take().unwrap();
        daemon.terminate();
        assert_eq!(daemon.exit_code(), Some(0));
    }

    /// Sends the daemon a signal, and asserts that the signal kills it.
    pub fn kill_daemon(&mut self, signal: Signal) {
        let mut daemon = self.daemon.take().unwrap();
        daemon.signal(signal);
        assert_eq!(daemon.exit_code(), None);
        wait_until("the bus to notice", || !self.is_daemon_running());
    }

    /// Returns whether any daemon answers on the bus, whoever started it.
    pub fn is_daemon_running(&self) -> bool {
        self.try_ctl(&["status"]).status.success()
    }

    /// Returns what the daemon has written to stderr since it last started.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path(LOG_FILE)).unwrap_or_default()
    }

    /// Runs `wallctl`, which may fail.
    pub fn try_ctl(&self, arguments: &[&str]) -> Output {
        self.command(WALLCTL).args(arguments).output().unwrap()
    }

    /// Runs `wallctl` with the words of `line`, and returns what it printed.
    #[track_caller]
    pub fn ctl(&self, line: &str) -> String {
        succeeded(&self.try_ctl(&line.split(' ').collect::<Vec<_>>()))
    }

    /// Runs a `wallctl` command that must fail, and returns its error message.
    #[track_caller]
    pub fn ctl_error(&self, line: &str) -> String {
        failed(&self.try_ctl(&line.split(' ').collect::<Vec<_>>()))
    }

    /// Runs `wallctl`, which must refuse its command line, and returns the message.
    #[track_caller]
    pub fn ctl_usage_error(&self, line: &str) -> String {
        let output = self.try_ctl(&Vec::from_iter(line.split(' ')));
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        String::from_utf8_lossy(&output.stderr).into()
    }

    /// Runs a `wallctl` command with `--json`, and parses what it printed.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ctl(&format!("{line} --json"))).unwrap()
    }

    /// Starts a `wallctl` command that keeps printing lines of JSON.
    pub fn ctl_stream(&self, line: &str) -> JsonLines {
        JsonLines::start(self.command(WALLCTL).args(line.split(' ')))
    }

    /// Returns the status of one output.
    pub fn output(&self, index: usize) -> Value {
        self.json("status")["outputs"][index].clone()
    }

    /// Waits until the outputs have these states, in the order of their names.
    #[track_caller]
    pub fn wait_for_states(&self, states: &[&str]) {
        self.wait_for_status(|status| status["outputs"].as_array().unwrap().iter().map(|it| &it["state"]).eq(states));
    }

    /// Waits for a status that matches, and returns it.
    #[track_caller]
    pub fn wait_for_status(&self, matches: impl Fn(&Value) -> bool) -> Value {
        wait_for("a status", || {
            let status = self.json("status");
            matches(&status).then_some(status)
        })
    }
}
