//! From a draw list to pixels.
//!
//! Colours are blended as stored, gamma-encoded, so every target is `Unorm`. A bare colour or
//! picture is drawn on the CPU, and never loads a driver.

#[path = "resources/scene.rs"]
mod artwork;
#[path = "gpu/bindings.rs"]
mod binding;
#[path = "output/renderer.rs"]
mod canvas;
#[path = "draw/effects/encode.rs"]
mod chains;
#[path = "plan/segments.rs"]
mod damage;
#[path = "output/offscreen.rs"]
mod easel;
#[path = "gpu/device.rs"]
mod gpu;
#[path = "draw/layer_cache.rs"]
mod groups;
#[path = "images/alpha_bounds.rs"]
mod ink;
#[path = "resources/mips.rs"]
mod mips;
#[path = "draw/encode.rs"]
mod paint;
#[path = "draw/particles.rs"]
mod particles;
#[path = "gpu/pipelines.rs"]
mod pipeline;
#[path = "resources/software.rs"]
mod plain;
#[path = "draw/quads.rs"]
mod quads;
#[path = "images/resize.rs"]
mod resize;
#[cfg(test)]
#[path = "tests/reuse.rs"]
mod reuse_tests;
#[path = "resources/shaders.rs"]
mod shaders;
#[path = "draw/targets.rs"]
mod sheets;
#[path = "plan/cull.rs"]
mod simplify;
#[path = "output/swapchain.rs"]
mod swapchain;
#[cfg(test)]
#[path = "tests/basics.rs"]
mod tests;
#[path = "resources/texture.rs"]
mod textures;
#[path = "gpu/timer.rs"]
mod timer;
mod transition;
#[path = "frames/nv12.rs"]
mod video;
#[path = "viewport.rs"]
mod view;

pub use artwork::{GpuResources, SceneResources};
pub use canvas::{OutputRenderer, Reuse};
pub use easel::OffscreenRenderer;
pub use gpu::{DeviceProvider, Gpu, GpuChoice};
pub use pipeline::passes_begun;
pub use plain::SoftwareImage;
pub use resize::{enlarge, resize_part};
pub use swapchain::Swapchain;
pub use transition::OutgoingFrame;
pub use view::{Span, Viewport};
use walld_base::rect::Rect;
