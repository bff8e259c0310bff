//! Starts other programs, and waits for them.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, Resource, Rlimit, getrlimit, pidfd_open, setrlimit};

/// The limit on open files that walld was started with, if it has raised that.
static ORIGINAL_FILE_LIMIT: OnceLock<Rlimit> = OnceLock::new();

/// Lets this process open as many files as it may. Its children get the old limit, since `select` fails above 1024.
pub fn raise_file_limit() {
    let limit = ORIGINAL_FILE_LIMIT.get_or_init(|| getrlimit(Resource::Nofile));
    setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..*limit }).ok();
}

/// Returns a command whose process inherits neither stdin, the daemon's blocked signals, nor its systemd socket.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).env_remove("NOTIFY_SOCKET");
    let file_limit = ORIGINAL_FILE_LIMIT.get().copied();
    // SAFETY: each call is a bare system call or async-signal-safe, and touches only what is on this stack.
    unsafe {
        command.pre_exec(move || {
            file_limit.map(|limit| setrlimit(Resource::Nofile, limit));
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
