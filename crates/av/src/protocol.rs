//! The messages between the daemon and `walld-media`.
//!
//! They travel on a [`HelperSocket`](crate::HelperSocket), which is the helper's stdin. The first is a [`Task`], which
//! decides what the others are. Only the daemon sends descriptors. The helper exits when the socket closes.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use walld_format::video::VideoInfo;

use crate::frame::Nv12Layout;

/// A result whose error is a message for the user, and so can cross the socket.
pub type MediaResult<T> = Result<T, String>;

/// The one job of a helper process.
#[derive(Debug, Serialize, Deserialize)]
pub enum Task {
    /// Comes with the video's file. The helper replies with a `MediaResult<VideoInfo>`.
    Probe { range: FileRange, gpu: CompositorGpu },
    /// Comes with the video's file, and then a memfd for the pixels. The daemon sends frame indices, and the helper
    /// replies to each with a `MediaResult<FrameReply>`.
    Video { range: FileRange, info: VideoInfo, gpu: CompositorGpu },
    /// The daemon sends [`AudioCommand`]s, and the helper sends [`PlaybackEvent`]s.
    Playback,
    /// The helper sends [`SpectrumMessage`]s.
    Capture,
    /// The helper replies with a `MediaResult<Vec<CodecSupport>>`.
    ListDecoders { gpu: CompositorGpu },
}

/// The PCI address of the compositor's GPU, if it has told. No other GPU may decode.
pub type CompositorGpu = Option<String>;

#[derive(Debug, Serialize, Deserialize)]
pub struct CodecSupport {
    pub codec: String,
    /// The name of the decoder that would be tried first, or else what to install.
    pub decoder: MediaResult<String>,
    pub is_hardware: bool,
}

/// The part of a passed file that holds the media, since the file may be a whole package.
///
/// The descriptor shares its offset with the daemon and with other helpers, so it must be read with `pread`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FileRange {
    pub start: u64,
    pub len: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FrameReply {
    /// The layout of the frame that the helper has written to the start of the memfd. `None` if there is no new frame.
    pub layout: Option<Nv12Layout>,
    /// False if the decoder has not got as far as the frame that was asked for.
    pub is_current: bool,
}

/// The `id` of a voice's group, and the voice's `number` in that group.
pub type VoiceId = (u64, u64);

#[derive(Debug, Serialize, Deserialize)]
pub enum AudioCommand {
    /// Comes with the voice's file, and before the first mix that has the voice. `start` is a second of the file.
    Open { id: VoiceId, range: FileRange, mode: LoopMode, start: f64 },
    /// Lists everything that should play. The helper closes every other voice.
    Mix(Vec<VoiceGroup>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum LoopMode {
    Once,
    Loop,
    /// Keeps in step with a video that is at second `from`: plays at `speed`, and loops after `period` seconds, which
    /// is the length of the video and not of its sound track.
    WithVideo {
        from: f64,
        speed: f64,
        period: f64,
    },
}

/// The voices of one scene.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VoiceGroup {
    pub id: u64,
    /// The helper eases towards this gain. At 0 the voices keep their positions.
    pub gain: f32,
    pub voices: Vec<Voice>,
}

/// One playback of one file.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    pub number: u64,
    pub gain: f32,
    pub is_paused: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum PlaybackEvent {
    /// A voice has reached its end, or has failed.
    Ended(VoiceId, MediaResult<()>),
    /// The helper has tried to connect to the audio server.
    Connection(MediaResult<()>),
    /// The second of its file that each voice has reached. This comes once a second while something plays.
    Progress(Vec<(VoiceId, f64)>),
}

/// The raw bands of the left channel and then the right, or why there are none.
pub type SpectrumMessage = MediaResult<Vec<f32>>;

/// A silence or an error is repeated only this often, which shows that the capture helper lives.
pub const IDLE_REPEAT_INTERVAL: Duration = Duration::from_secs(60);

impl VoiceGroup {
    pub fn voice_ids(&self) -> impl Iterator<Item = VoiceId> {
        self.voices.iter().map(|voice| (self.id, voice.number))
    }
}
