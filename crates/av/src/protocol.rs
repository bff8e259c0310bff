//! What the daemon and `walld-media` tell each other: lines of JSON, on a socket that is the helper's stdin.
//!
//! The first line is a [`Task`]. The helper ends when the socket closes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walld_format::video::VideoInfo;

use crate::frame::Nv12Layout;
pub use crate::shims::Layout;

const LONGEST_LINE: u64 = 1 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub enum Task {
    /// Answered by an `Answer<VideoInfo>`.
    Probe(Source),
    /// Each frame number that follows is answered by an `Answer<Delivery>`, with the pixels in the file `frames`.
    Video { source: Source, info: VideoInfo, frames: PathBuf },
    /// Takes [`Order`]s, and sends [`SoundEvent`]s.
    Sound,
    /// Sends [`Heard`].
    Capture,
}

pub type Answer<T> = Result<T, String>;

/// A range of a file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub start: u64,
    pub len: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Delivery {
    /// `None` if the picture has not changed.
    pub layout: Option<Nv12Layout>,
    /// Otherwise the decoder has not got as far as was asked.
    pub is_there: bool,
}

/// Its group, and a number in that.
pub type VoiceId = (u64, u64);

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    /// Comes before the first mix that has the voice.
    Open(VoiceId, Source, Course),
    /// All that is to play. The rest is closed.
    Mix(Vec<Group>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Course {
    Once,
    Loop,
    /// In step with a video: from that second on, at that speed, and looping at the video's own length.
    Along {
        from: f64,
        speed: f64,
        period: f64,
    },
}

/// The sounds of one scene.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub id: u64,
    /// It is eased to. At 0 the voices keep their places.
    pub gain: f32,
    pub voices: Vec<Voice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    pub number: u64,
    pub gain: f32,
    pub is_paused: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum SoundEvent {
    Ended(VoiceId, Answer<()>),
    /// Whether the audio server can be reached.
    Server(Answer<()>),
}

/// The raw bands, left then right, or why there are none. Silence is sent once.
pub type Heard = Answer<Vec<f32>>;

/// Either end of the socket.
pub struct Link(BufReader<UnixStream>);

impl Link {
    pub fn new(stream: UnixStream) -> Self {
        Self(BufReader::new(stream))
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.get_ref().try_clone().map(Self::new)
    }

    pub fn send<T: Serialize>(&self, message: &T) -> io::Result<()> {
        self.0.get_ref().write_all((serde_json::to_string(message)? + "\n").as_bytes())
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        (&mut self.0).take(LONGEST_LINE).read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    pub fn receive_within<T: DeserializeOwned>(&mut self, patience: Duration) -> io::Result<Option<T>> {
        let timeout = patience.try_into().map_err(io::Error::other)?;
        let wait = || poll(&mut [PollFd::new(self.0.get_ref(), PollFlags::IN)], Some(&timeout));
        let is_ready = !self.0.buffer().is_empty() || rustix::io::retry_on_intr(wait)? > 0;
        is_ready.then(|| self.receive()).transpose()
    }
}
