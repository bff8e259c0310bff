//! Frame sources for animated images and video, sound playback, capture of the audio spectrum, and web pages.
//!
//! Whatever needs GStreamer or libpulse runs in the helper program `walld-media`, so the daemon links neither
//! library and survives a codec's crash. [`protocol`] has what the two programs share.

mod audio;
mod decoders;
mod frame;
mod helper;
mod nv12_to_rgb;
pub mod page;
pub mod protocol;
mod socket;
mod sources;

pub use audio::capture::SpectrumCapture;
pub use audio::output::AudioOutput;
pub use audio::supervisor::AudioEvent;
pub use decoders::{list_decoders, set_video_gpu};
pub use frame::{FrameLayout, Nv12Layout, SourceFrame};
pub use nv12_to_rgb::ChannelOrder;
pub use protocol::{LoopMode, MediaResult, Voice, VoiceGroup};
pub use socket::HelperSocket;
pub use sources::animated_image::AnimatedImage;
pub use sources::frame_source::{FrameSource, FrameStatus};
pub use sources::video::{Video, probe_video};
