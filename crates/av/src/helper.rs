//! Starts and stops a `walld-media` process, and prepares the files that it is passed.

use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use walld_base::process;
use walld_format::Blob;

use crate::protocol::{FileRange, MediaResult, Task};
use crate::socket::HelperSocket;

const PROGRAM: &str = "walld-media";
/// The error for a helper whose socket has failed or closed.
pub const HELPER_LOST: &str = "walld-media has crashed, or cannot start without GStreamer and libpulse";
/// The error for a helper that has hung.
pub const HELPER_HUNG: &str = "walld-media does not answer";
/// A helper that has stopped reading must not hold up its caller for long.
const SEND_TIMEOUT: Duration = Duration::from_millis(100);

/// A running helper process. Dropping this kills the process.
pub struct Helper {
    socket: Arc<HelperSocket>,
    /// `None` only during the drop.
    process: Option<Child>,
}

impl Helper {
    /// Starts a helper on `task`, and passes it the descriptors that the task calls for.
    ///
    /// The calling thread must outlive the helper: the helper asks for a parent-death signal, and Linux sends that when
    /// the *thread* that started the process ends.
    pub fn start(task: &Task, fds: &[BorrowedFd<'_>]) -> MediaResult<Self> {
        Self::spawn(task, fds).map_err(|error| format!("cannot start {PROGRAM}, which belongs beside walld: {error}"))
    }

    fn spawn(task: &Task, fds: &[BorrowedFd<'_>]) -> io::Result<Self> {
        let (socket, helper_end) = HelperSocket::pair(SEND_TIMEOUT)?;
        socket.send(task, fds)?;
        // Codecs print what they find in an untrusted file, so their output reaches the log only on request.
        let stderr = if std::env::var_os("GST_DEBUG").is_some() { Stdio::inherit() } else { Stdio::null() };
        let mut command = process::command(process::walld_program(PROGRAM));
        let process = command.stdin(helper_end).stdout(Stdio::null()).stderr(stderr).spawn()?;
        Ok(Self { socket: Arc::new(socket), process: Some(process) })
    }

    pub fn socket(&self) -> &Arc<HelperSocket> {
        &self.socket
    }

    /// Starts a thread that passes each message to `handle`, and then `None` once the helper is lost.
    pub fn spawn_reader<T: DeserializeOwned>(
        &self,
        mut handle: impl FnMut(Option<T>) + Send + 'static,
    ) -> MediaResult<()> {
        let socket = self.socket.clone();
        let read = move || {
            while let Ok(message) = socket.receive() {
                handle(Some(message));
            }
            handle(None);
        };
        std::thread::Builder::new().name("media".into()).spawn(read).map_err(|error| error.to_string())?;
        Ok(())
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().ok();
            // A process that is stuck in a driver may take long to die, so another thread waits for it.
            std::thread::Builder::new().name("reap".into()).spawn(move || process.wait()).ok();
        }
    }
}

/// Returns a file to pass to a helper, and the range of it that holds `blob`.
///
/// A passed descriptor keeps its access mode. That is safe here because a blob opens the user's file read-only, and
/// copies data that is in memory to a memfd which nothing else uses.
pub fn file_to_pass(blob: &Blob) -> MediaResult<(Arc<File>, FileRange)> {
    let (file, start) = blob.to_file().map_err(|error| error.to_string())?;
    Ok((file, FileRange { start, len: blob.len() }))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::*;

    #[test]
    fn a_passed_file_is_read_only_and_outlives_its_name() {
        let named = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&named, "header video").unwrap();
        let blob = Blob::open(named.path()).unwrap().slice(7, 5).unwrap();
        named.close().unwrap();

        let (file, range) = file_to_pass(&blob).unwrap();
        assert_eq!(range, FileRange { start: 7, len: 5 });
        assert!(file.write_at(b"x", 0).is_err() && file.set_len(0).is_err());
        let mut bytes = [0; 5];
        file.read_exact_at(&mut bytes, range.start).unwrap();
        assert_eq!(&bytes, b"video");
    }
}
