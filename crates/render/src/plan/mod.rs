//! Decides which items and pixels of a frame need drawing. Nothing here records GPU commands.

mod cull;
mod damage;
mod extent;
mod segments;

pub use cull::cull;
pub use damage::Damage;
pub use extent::{ItemExtent, UPSCALE_MARGIN};
pub use segments::{DamageTracker, Segment};
