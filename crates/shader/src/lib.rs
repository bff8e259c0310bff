//! Turns shader text into validated modules, and finds out what they read. No GPU is needed.
//!
//! There are three kinds of shader: a WGSL file ([`compile_wgsl`]), a Shadertoy shader ([`compile_shadertoy`]),
//! and a shader in Wallpaper Engine's dialect ([`effect`]). The last two are translated from GLSL to WGSL first.

mod diagnostic;
pub mod effect;
mod glsl;
mod isolation;
mod property;
mod shadertoy;
mod source;
#[cfg(test)]
mod tests;
mod token;
mod wgsl;

pub use isolation::contained;
pub use property::{Property, PropertyKind};
pub use shadertoy::{Target, compile_shadertoy};
pub use source::Source;
pub use wgsl::{CHANNELS, Compiled, FRAGMENT, ShaderUsage, VERTEX, compile_wgsl};
