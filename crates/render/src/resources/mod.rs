//! The decoded images, textures and pipelines of one scene, which all its outputs share.
//!
//! Everything here can be released at any time, and made again from the scene's package.

mod effects;
mod gpu;
mod level_grid;
mod meshes;
mod mips;
mod particles;
mod scene;
mod shaders;
mod software;
mod tex;
mod texture;

pub use effects::Destination;
pub use gpu::GpuResources;
pub use level_grid::LevelGrid;
pub use scene::SceneResources;
pub use shaders::GpuShader;
pub use software::SoftwareImage;
