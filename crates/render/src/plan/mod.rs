//! Decides which items and pixels of a frame need drawing. Nothing here draws a part of it.

mod cull;
mod damage;
mod extent;
mod masks;
mod segments;
mod tiles;

pub use cull::cull;
pub use damage::Damage;
pub use extent::{ItemExtent, UPSCALE_MARGIN};

pub use segments::{DamageTracker, Segment};
