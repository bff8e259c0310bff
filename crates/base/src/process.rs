//! Starting other programs.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

/// It does not inherit the signals that the daemon blocks, or its line to systemd.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).env_remove("NOTIFY_SOCKET");
    // SAFETY: both calls are async-signal-safe, and touch only the set on this stack.
    unsafe {
        command.pre_exec(|| {
            let mut none = std::mem::zeroed();
            libc::sigemptyset(&raw mut none);
            libc::sigprocmask(libc::SIG_SETMASK, &raw const none, std::ptr::null_mut());
            Ok(())
        })
    };
    command
}

/// Kills it once `patience` is used up.
pub fn wait_within(child: &mut Child, patience: Duration) -> io::Result<ExitStatus> {
    let (ended, timeout) = (pidfd_open(Pid::from_child(child), PidfdFlags::empty())?, patience.try_into().ok());
    if rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&ended, PollFlags::IN)], timeout.as_ref()))? == 0 {
        child.kill().and_then(|()| child.wait())?;
        return Err(io::Error::other(format!("it was ended after {} s", patience.as_secs())));
    }
    child.wait()
}

/// Another of walld's programs: the one beside this, or else the one on the `PATH`.
pub fn walld_program(name: &str) -> PathBuf {
    let beside = std::env::current_exe().map(|own| own.with_file_name(name));
    beside.ok().filter(|beside| beside.exists()).unwrap_or(name.into())
}
