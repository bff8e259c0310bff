//! Runs `walld-picture`, which decodes one file and ends. A crash or a hang of a decoder costs only that file, and its
//! code and memory never enter the daemon.
//!
//! The helper gets a [`Request`] as its argument and the file as its stdin. Each reply is a line of JSON that holds a
//! `Result`, whose error is a message. That of a frame holds its size, and its RGBA pixels follow.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use image::RgbaImage;
use rustix::event::{PollFd, PollFlags, poll};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walld_base::rect::Rect;
use walld_base::{limits, process};

use super::limits::check_picture_size;
use super::{DecodeOptions, Frames, ImageInfo};
use crate::file_type::PictureFormat;
use crate::{Blob, ErrorKind};

const PROGRAM: &str = "walld-picture";
/// How often a wait looks whether its scene is still wanted.
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// This holds the durations of a million frames.
const MAX_LINE_BYTES: u64 = 16 * limits::MIB;

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub format: PictureFormat,
    pub task: Task,
    /// The part of the file that holds the picture, since the file may be a whole package.
    pub start: u64,
    pub len: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Task {
    /// The reply is an [`ImageInfo`].
    Probe,
    /// The reply is one frame.
    Decode(DecodeOptions),
    /// The replies are all the frames. The pipe holds the helper back while nobody reads.
    Animate,
}

pub(super) struct HelperFrames {
    helper: Helper,
    current: RgbaImage,
}

/// Dropping this kills the process.
struct Helper {
    process: Child,
    replies: BufReader<Pipe>,
}

/// Reads with a limit on each wait.
struct Pipe {
    stdout: ChildStdout,
    blob: Blob,
}

pub(super) fn probe(blob: &Blob, format: PictureFormat) -> Result<ImageInfo, ErrorKind> {
    Helper::start(blob, format, Task::Probe)?.read_reply()
}

pub(super) fn decode(blob: &Blob, format: PictureFormat, options: DecodeOptions) -> Result<RgbaImage, ErrorKind> {
    Helper::start(blob, format, Task::Decode(options))?.read_frame()
}

impl HelperFrames {
    pub fn open(blob: &Blob, format: PictureFormat) -> Result<Self, ErrorKind> {
        Ok(Self { helper: Helper::start(blob, format, Task::Animate)?, current: RgbaImage::default() })
    }
}

impl Frames for HelperFrames {
    fn next_frame(&mut self) -> Result<(&RgbaImage, Rect), ErrorKind> {
        let frame = self.helper.read_frame()?;
        if !self.current.is_empty() && frame.dimensions() != self.current.dimensions() {
            return Err(ErrorKind::invalid("its frames differ in size"));
        }
        self.current = frame;
        Ok((&self.current, Rect::from_size(self.current.dimensions().into())))
    }
}

impl Helper {
    fn start(blob: &Blob, format: PictureFormat, task: Task) -> Result<Self, ErrorKind> {
        let (file, start) = blob.to_file()?;
        let request =
            serde_json::to_string(&Request { format, task, start, len: blob.len() }).map_err(io::Error::from)?;
        let mut command = process::command(process::walld_program(PROGRAM));
        // Decoders print what they find in an untrusted file, so their output is dropped.
        command.arg(request).stdin(file.try_clone()?).stdout(Stdio::piped()).stderr(Stdio::null());
        let cannot_start =
            |error| ErrorKind::invalid(format!("cannot start {PROGRAM}, which belongs beside walld: {error}"));
        let mut process = command.spawn().map_err(cannot_start)?;
        let stdout = process.stdout.take().expect("stdout is piped");
        Ok(Self { process, replies: BufReader::new(Pipe { stdout, blob: blob.clone() }) })
    }

    fn read_reply<T: DeserializeOwned>(&mut self) -> Result<T, ErrorKind> {
        let mut line = Vec::new();
        self.replies.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        serde_json::from_slice::<Result<T, String>>(&line).map_err(|_| crashed())?.map_err(ErrorKind::Invalid)
    }

    fn read_frame(&mut self) -> Result<RgbaImage, ErrorKind> {
        let [width, height] = self.read_reply()?;
        check_picture_size(width, height)?;
        let mut frame = RgbaImage::new(width, height);
        match self.replies.read_exact(&mut frame) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(crashed()),
            result => Ok(result.map(|()| frame)?),
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let began_at = Instant::now();
        let interval = CANCEL_CHECK_INTERVAL.try_into().ok();
        while rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&self.stdout, PollFlags::IN)], interval.as_ref()))?
            == 0
        {
            self.blob.check_cancelled()?;
            if began_at.elapsed() > limits::PICTURE_DECODING {
                let limit = format!("{} s", limits::PICTURE_DECODING.as_secs());
                return Err(io::Error::other(ErrorKind::limit("the time to decode it", limit)));
            }
        }
        self.stdout.read(buffer)
    }
}

fn crashed() -> ErrorKind {
    ErrorKind::invalid("its decoder has crashed, or run out of memory; the file may be damaged")
}
