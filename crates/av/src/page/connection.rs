//! The daemon's end of one run of `walld-web`.

use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use walld_base::{process, text};

use super::protocol::{Command, Event, Launch};
use crate::protocol::MediaResult;
use crate::socket::HelperSocket;

const PROGRAM: &str = "walld-web";
const HELPER_LOST: &str = "walld-web has crashed, or does not answer";
const SEND_TIMEOUT: Duration = Duration::from_secs(2);
/// The helper takes a moment to let the browser save what the page has stored.
const EXIT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_QUEUED_EVENTS: usize = 256;

/// Is called on another thread whenever an event has arrived.
pub type Waker = Arc<OnceLock<Box<dyn Fn() + Send + Sync>>>;

/// Dropping this ends the helper, and with it the browser.
pub struct Connection {
    socket: Arc<HelperSocket>,
    events: Receiver<(Event, Option<OwnedFd>)>,
    /// `None` only during the drop.
    process: Option<Child>,
    profile_claim: Option<File>,
}

impl Connection {
    /// `storage` is the folder for the wallpaper's profiles. Any thread may call this, and need not outlive the helper.
    pub fn start(launch: &Launch, storage: Option<&Path>, waker: Waker) -> MediaResult<Self> {
        let start = || -> io::Result<Self> {
            let (profile, profile_claim) = storage.map(claim_profile).transpose()?.unzip();
            let (socket, helper_end) = HelperSocket::pair(SEND_TIMEOUT)?;
            socket.send(&Launch { profile: profile.map(text::of_path), ..launch.clone() }, &[])?;
            let mut command = process::command(process::walld_program(PROGRAM));
            let process = Some(command.stdin(helper_end).stdout(Stdio::null()).spawn()?);

            let (socket, (sender, events)) = (Arc::new(socket), sync_channel(MAX_QUEUED_EVENTS));
            let connection = Self { socket: socket.clone(), events, process, profile_claim };
            let read = move || {
                let wake = || waker.get().map(|wake| wake());
                while let Ok((event, mut fds)) = socket.receive_with_fds()
                    && sender.send((event, fds.pop())).is_ok()
                {
                    wake();
                }
                drop(sender);
                wake();
            };
            std::thread::Builder::new().name("page".into()).spawn(read)?;
            Ok(connection)
        };
        start().map_err(|error| format!("cannot start {PROGRAM}, which belongs beside walld: {error}"))
    }

    pub fn send(&self, command: &Command, fds: &[BorrowedFd<'_>]) -> MediaResult<()> {
        match self.socket.send(command, fds) {
            // A helper that has exited may have said why, and that is still to be received.
            Err(error) if matches!(error.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset) => Ok(()),
            result => result.map_err(|error| format!("cannot talk to {PROGRAM}: {error}")),
        }
    }

    /// Returns `None` if nothing has come within `timeout`.
    pub fn receive(&self, timeout: Duration) -> MediaResult<Option<(Event, Option<OwnedFd>)>> {
        match self.events.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => Err(HELPER_LOST.into()),
            result => Ok(result.ok()),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.socket.shut_down();
        // A process that another thread is starting holds a copy of the descriptor, and with it the lock.
        self.profile_claim.as_ref().map(File::unlock);
        if let Some(mut process) = self.process.take() {
            let reap = move || process::wait_with_timeout(&mut process, EXIT_TIMEOUT);
            std::thread::Builder::new().name("reap".into()).spawn(reap).ok();
        }
    }
}

/// Returns the first profile that no other page plays in, as one may for a monitor of another size, and its lock.
fn claim_profile(storage: &Path) -> io::Result<(PathBuf, File)> {
    std::fs::create_dir_all(storage)?;
    let mut number = 1;
    loop {
        let claim = File::create(storage.join(format!("{number}.claim")))?;
        match claim.try_lock().map_err(io::Error::from) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => number += 1,
            result => return result.map(|()| (storage.join(number.to_string()), claim)),
        }
    }
}
