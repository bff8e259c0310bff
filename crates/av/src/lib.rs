//! What is decoded or heard while a scene plays: animated pictures, video, sound, the spectrum, and now playing.
//!
//! Whatever needs GStreamer or libpulse runs in `walld-media`, so the daemon links neither, and outlives a codec's crash.

mod cover;
mod frames;
mod helper;
mod listener;
mod movie;
mod mpris;
mod now_playing;
mod speakers;
mod video;
pub mod wire;

pub use cover::{Cover, Covers};
pub use listener::Listener;
pub use movie::{Movie, Patch, Progress};
pub use mpris::Players;
pub use now_playing::{NowPlaying, Playback, Song};
pub use speakers::{Ending, Speakers, SpeakersNews};
pub use video::Video;
pub use wire::VideoInfo;
