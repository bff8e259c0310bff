//! Translates a `.vert` and a `.frag` in Wallpaper Engine's dialect to a pair of WGSL modules.
//!
//! Binding 0 holds every uniform, as rows of four floats. Row 0 describes the quad: half its size, then
//! its maximum UV. Texture slot N has its texture at binding 1 + 2N, and its sampler at 2 + 2N.

mod annotations;
mod cache;
mod interface;
mod program;
mod sources;
#[cfg(test)]
mod tests;
mod top_level;
mod translate;

pub use annotations::Annotations;
pub use program::{Combos, Program, TEXTURE_SLOTS, Uniform, parse_spectrum_name};
pub use sources::ProgramSources;
pub use translate::compile;
