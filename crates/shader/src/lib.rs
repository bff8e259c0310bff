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

pub use isolation::run_isolated;
pub use property::{PropertyKind, ShaderProperty};
pub use shadertoy::{ShadertoyTarget, compile_shadertoy};
pub use source::SourceFile;
pub use wgsl::{CHANNELS, CompiledShader, FRAGMENT_ENTRY_POINT, ShaderUsage, VERTEX_ENTRY_POINT, compile_wgsl};
