//! What is decoded or heard while a scene plays: animated pictures, video, sound and the spectrum.
//!
//! Whatever needs GStreamer or libpulse runs in `walld-media`, so the daemon links neither, and outlives a codec's crash.

mod frames;
mod helper;
mod listener;
mod movie;
mod speakers;
mod video;
pub mod wire;

pub use listener::SpectrumCapture;
pub use movie::{Movie, Patch, Progress};
pub use speakers::{AudioEvent, AudioOutput, Ending};
pub use video::{Video, probe_video};
