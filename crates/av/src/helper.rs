//! Starts and ends `walld-media`.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use walld_base::process;
use walld_format::Blob;

use crate::protocol::{Link, Source, Task};

const PROGRAM: &str = "walld-media";
pub const ENDED: &str = "walld-media has crashed, or cannot start without GStreamer and libpulse";
/// A helper that has stopped reading must not hold up the drawing for long.
const LONGEST_WRITE: Duration = Duration::from_millis(100);

/// Is killed when dropped.
pub struct Helper {
    pub link: Link,
    process: Option<Child>,
}

impl Helper {
    pub fn start(task: &Task) -> Result<Self, String> {
        let start = || -> io::Result<Self> {
            let (ours, theirs) = UnixStream::pair()?;
            ours.set_write_timeout(Some(LONGEST_WRITE))?;
            let mut command = process::command(process::walld_program(PROGRAM));
            // Codecs print what they find in a stranger's file.
            let log = if std::env::var_os("GST_DEBUG").is_some() { Stdio::inherit() } else { Stdio::null() };
            let link = Link::new(ours);
            link.send(task)?;
            let process = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(log).spawn()?;
            Ok(Self { link, process: Some(process) })
        };
        start().map_err(|error| format!("cannot start {PROGRAM}, which belongs beside walld: {error}"))
    }

    /// Passes each message to `hear` on a thread of its own, and `None` once the helper is gone.
    pub fn follow<T: DeserializeOwned>(&self, mut hear: impl FnMut(Option<T>) + Send + 'static) -> Result<(), String> {
        let follow = || {
            let mut link = self.link.try_clone()?;
            std::thread::Builder::new().name("media".into()).spawn(move || {
                while let Ok(message) = link.receive() {
                    hear(Some(message));
                }
                hear(None);
            })
        };
        follow().map(drop).map_err(|error| error.to_string())
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().ok();
            // One that is stuck in a driver may take long to go.
            std::thread::Builder::new().name("reap".into()).spawn(move || process.wait()).ok();
        }
    }
}

/// A blob that a helper can open for as long as this lives, even if its file was deleted.
pub struct Lent {
    pub source: Source,
    _file: Arc<File>,
}

impl Lent {
    pub fn new(blob: &Blob) -> Result<Self, String> {
        let (file, start) = blob.in_a_file().map_err(|error| error.to_string())?;
        Ok(Self { source: Source { path: path_of(&file), start, len: blob.len() }, _file: file })
    }
}

pub fn path_of(file: &File) -> PathBuf {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into()
}
