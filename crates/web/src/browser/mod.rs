//! Starts the browser, stops it for a pause, and ends it.

mod flags;
mod namespace;
mod processes;
mod profile;

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use command_fds::{CommandFdExt, FdMapping};
use parking_lot::Mutex;
pub use processes::memory;
pub use profile::Profile;
use rustix::process::{
    Pid, Signal, geteuid, getpid, kill_process_group, set_child_subreaper, set_parent_process_death_signal, setsid,
};
use walld_av::page::protocol::Launch;
use walld_base::{process, text};

/// The time in which a browser that has been asked to close may save what the page has stored.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(3);
/// Chromium reads calls from descriptor 3, and writes to 4.
const DEVTOOLS_FDS: [i32; 2] = [3, 4];
const WAYLAND_FD: i32 = 5;

/// Dropping this kills every process of the browser.
pub struct Browser {
    process: Child,
    is_stopped: bool,
    /// The line of its log that best explains why it could not start.
    complaint: Arc<Mutex<Option<String>>>,
}

/// This side of the browser's connections. None has a name, so no other program can reach them.
pub struct Connections {
    pub calls: PipeWriter,
    pub messages: PipeReader,
    pub wayland: UnixStream,
}

impl Browser {
    pub fn start(launch: &Launch, profile: &Profile, uses_namespace: bool) -> Result<(Self, Connections)> {
        let ((their_calls, calls), (messages, their_messages)) = (io::pipe()?, io::pipe()?);
        let (wayland, their_wayland) = UnixStream::pair()?;
        let theirs: [OwnedFd; 3] = [their_calls.into(), their_messages.into(), their_wayland.into()];
        let numbers = DEVTOOLS_FDS.into_iter().chain([WAYLAND_FD]);

        let program = text::to_path(&launch.browser);
        let mut command = process::command(&program);
        command.args(flags::flags(&profile.data(), launch.has_network, geteuid().is_root()));
        command.fd_mappings(
            theirs.into_iter().zip(numbers).map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd }).collect(),
        )?;
        set_environment(&mut command, &program, profile)?;
        if uses_namespace {
            namespace::cut_off_network(&mut command);
        }
        // Should this process be killed, the browser's main process dies too. Its group is then orphaned, since whoever adopts
        // it is in another session. The kernel so continues the others if they are stopped, and they end by themselves.
        setsid().ok();
        // SAFETY: the closure makes one bare system call.
        unsafe { command.process_group(0).pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
        set_child_subreaper(Some(getpid()))?;

        let mut process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let complaint = process.stderr.take().map(follow_log).unwrap_or_default();
        Ok((Self { process, is_stopped: false, complaint }, Connections { calls, messages, wayland }))
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Even an idle browser wakes a hundred times a second, and only a stopped one never does.
    pub fn set_stopped(&mut self, is_stopped: bool) {
        if std::mem::replace(&mut self.is_stopped, is_stopped) != is_stopped {
            // The crash handlers have left the group. They never wake, and nobody would continue them if this process died.
            let signal = if is_stopped { Signal::STOP } else { Signal::CONT };
            kill_process_group(Pid::from_child(&self.process), signal).ok();
        }
    }

    pub fn complaint(&self) -> Option<String> {
        self.complaint.lock().clone()
    }

    /// The browser must have been asked to close.
    pub fn wait_for_exit(mut self) {
        self.set_stopped(false);
        process::wait_with_timeout(&mut self.process, CLOSE_TIMEOUT).ok();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        processes::kill_all();
    }
}

fn set_environment(command: &mut Command, program: &Path, profile: &Profile) -> Result<()> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    command.env("PATH", std::env::join_paths([profile.programs()].into_iter().chain(std::env::split_paths(&path)))?);
    command.env("WAYLAND_SOCKET", WAYLAND_FD.to_string()).env("WAYLAND_DISPLAY", "/nonexistent").env_remove("DISPLAY");
    // A snap has a home and a temporary folder of its own, and needs the bus to start.
    if !program.starts_with("/snap") {
        command.env("HOME", profile.home()).env("TMPDIR", profile.temporary());
        for name in ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
            command.env_remove(name);
        }
        // On the bus it would keep the screen awake, and pass itself off as a media player.
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("DBUS_SYSTEM_BUS_ADDRESS", "disabled:");
    }
    Ok(())
}

/// The log quotes what a page prints, so it stays out of walld's own.
fn follow_log(log: ChildStderr) -> Arc<Mutex<Option<String>>> {
    let complaint = Arc::new(Mutex::new(None::<String>));
    let latest = complaint.clone();
    std::thread::spawn(move || {
        for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
            let mut latest = latest.lock();
            if !line.trim_ascii().is_empty() && !latest.as_ref().is_some_and(|known| known.contains("FATAL")) {
                *latest = Some(text::decode(line.trim_ascii()));
            }
        }
    });
    complaint
}
