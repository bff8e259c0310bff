//! Decoding with GStreamer, which video and playback share.

mod autoplug;
mod hardware;
mod media_file;
mod plugins;
mod stream;
mod threads;

pub use hardware::{set_compositor_gpu, set_hardware_preferred};
pub use media_file::MediaFile;
pub use plugins::list_decoders;
pub use stream::{Pulled, Stream};
