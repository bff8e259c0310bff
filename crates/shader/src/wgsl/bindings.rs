//! The names and counts that compiled modules and the renderer agree on.

/// The number of Shadertoy's `iChannel` textures.
pub const CHANNELS: usize = 4;
/// The name of the vertex entry point in every compiled module.
pub const VERTEX_ENTRY_POINT: &str = "walld_vertex";
/// The name of the fragment entry point in every compiled module.
pub const FRAGMENT_ENTRY_POINT: &str = "walld_fragment";
