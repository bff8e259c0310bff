//! The frame source trait and its implementations.

pub mod animated_image;
mod animation_decoder;
pub mod frame_source;
pub mod video;
