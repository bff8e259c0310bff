pub mod animated_image;
mod animation_decoder;
pub mod video;
