//! From a draw list to pixels.
//!
//! Colours are blended as stored, gamma-encoded, so every target is `Unorm`. A bare colour or
//! picture is drawn on the CPU, and never loads a driver.

mod artwork;
mod binding;
mod canvas;
mod chains;
mod damage;
mod easel;
mod gpu;
mod groups;
mod ink;
mod mips;
mod paint;
mod particles;
mod pipeline;
mod plain;
mod quads;
mod resize;
#[cfg(test)]
mod reuse_tests;
mod shaders;
mod sheets;
mod simplify;
mod swapchain;
#[cfg(test)]
mod tests;
mod textures;
mod timer;
mod transition;
mod video;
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
