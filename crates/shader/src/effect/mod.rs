//! Translates a `.vert` and a `.frag` in Wallpaper Engine's dialect to a pair of WGSL modules.
//!
//! Binding 0 holds every uniform, as rows of four floats. Texture slot N has its texture at binding 1 + 2N, and its
//! sampler at 2 + 2N. The first rows are for the entry point, which makes the attributes before `main` runs.

mod annotations;
mod cache;
mod interface;
mod program;
mod reach;
mod sources;
#[cfg(test)]
mod tests;
mod top_level;
mod translate;
mod uniform_arrays;
mod vertices;

pub use annotations::Annotations;
pub use program::{Combos, Program, TEXTURE_SLOTS, Uniform, Variant, parse_spectrum_name};
pub use reach::{Coordinate, NeutralMask, PassInputs, Reach, SlotContent, find_reach};
pub use sources::ProgramSources;
pub use translate::compile;
pub use vertices::{DEPTH_ROW, FIRST_BONE_ROW, QUAD_ROW, ROWS_PER_BONE, VertexSource};
