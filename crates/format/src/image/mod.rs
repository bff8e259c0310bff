//! PNG, JPEG, WebP and GIF files, still or animated.

mod decode;
mod frame_timing;
mod header;
mod jpeg;
mod probe;
mod save;

pub(crate) use decode::decode_embedded;
pub use decode::{composited_frames, decode, decode_reduced};
pub use header::check_size;
pub use probe::{ImageInfo, probe};
pub use save::{format_to_save, save};

/// The extensions of image files, separated by spaces.
pub(crate) const EXTENSIONS: &str = "png apng jpg jpeg jfif webp gif";
