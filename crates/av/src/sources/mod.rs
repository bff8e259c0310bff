//! The frame source trait and its implementations.

pub mod animated_image;
pub mod frame_source;
pub mod video;
