//! Records the render passes that draw a list for one output, and keeps that output's buffers between frames.
//!
//! `encode` walks the segments and the items. Each kind of item has a renderer of its own, which first prepares the
//! item, with passes of its own if it needs any, and then draws it in the segment's pass.

mod context;
mod effects;
mod encode;
mod layer_cache;
mod particles;
mod quads;
mod shaders;
mod targets;

pub use context::{FrameContext, ReflectionTextures, Reuse};
#[cfg(test)]
pub use effects::EffectRenderer;
pub use encode::FrameEncoder;
