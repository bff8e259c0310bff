//! What is decoded or heard while a scene plays: animated pictures, video, sound and the spectrum.
//!
//! Whatever needs GStreamer or libpulse runs in `walld-media`, so the daemon links neither, and outlives a codec's crash.

mod audio;
mod helper;
pub mod protocol;
mod sources;

pub use audio::capture::SpectrumCapture;
pub use audio::output::{AudioEvent, AudioOutput, Ending};
pub use protocol as wire;
pub use sources::animated_image::{Movie, Patch, Progress};
pub use sources::video::{Video, probe_video};
