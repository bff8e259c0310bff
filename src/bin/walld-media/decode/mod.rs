//! Decoding with GStreamer, which video and playback share.

mod autoplug;
mod media_file;
mod plugins;
mod stream;

pub use media_file::MediaFile;
pub use plugins::set_hardware_preferred;
pub use stream::{Pulled, Stream};
