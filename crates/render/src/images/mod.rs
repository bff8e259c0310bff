//! Operations on images in main memory. Nothing here needs a GPU.

mod alpha_bounds;
mod noise;
mod resize;

pub use alpha_bounds::AlphaBounds;
pub use noise::shadertoy_noise;
pub use resize::{enlarge, image_size, resize, resize_part};
