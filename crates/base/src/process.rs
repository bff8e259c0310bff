//! Starts other programs, and waits for them.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

/// Returns a command whose process inherits neither stdin, the daemon's blocked signals, nor its systemd socket.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).env_remove("NOTIFY_SOCKET");
    // SAFETY: both calls are async-signal-safe, and touch only the set on this stack.
    unsafe {
        command.pre_exec(|| {
            let mut no_signals = std::mem::zeroed();
            libc::sigemptyset(&raw mut no_signals);
            libc::sigprocmask(libc::SIG_SETMASK, &raw const no_signals, std::ptr::null_mut());
            Ok(())
        })
    };
    command
}

/// Waits for `child` to exit. After `timeout`, kills it and returns an error.
pub fn wait_with_timeout(child: &mut Child, timeout: Duration) -> io::Result<ExitStatus> {
    let pidfd = pidfd_open(Pid::from_child(child), PidfdFlags::empty())?;
    let timespec = timeout.try_into().ok();
    if rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&pidfd, PollFlags::IN)], timespec.as_ref()))? == 0 {
        child.kill()?;
        child.wait()?;
        return Err(io::Error::other(format!("it was ended after {} s", timeout.as_secs())));
    }
    child.wait()
}

/// Returns the path of another of walld's programs: the one beside the running program, or else the one on the `PATH`.
pub fn walld_program(name: &str) -> PathBuf {
    let sibling = std::env::current_exe().map(|current| current.with_file_name(name));
    sibling.ok().filter(|sibling| sibling.exists()).unwrap_or(name.into())
}
