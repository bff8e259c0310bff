//! The WGSL back end, which every kind of shader passes through: validation, limits and reflection.

mod bindings;
mod complexity;
mod layer;
mod messages;
mod reflect;
mod validate;

pub use bindings::{CHANNELS, FRAGMENT_ENTRY_POINT, VERTEX_ENTRY_POINT};
pub use layer::{CompiledShader, LAYER_ENTRY_POINTS, compile_wgsl, compile_with_prelude};
pub use reflect::ShaderUsage;
pub use validate::validate;
