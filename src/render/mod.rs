//! From a draw list to pixels.
//!
//! Colours are blended as stored, gamma-encoded, so every target is `Unorm`. A bare colour or
//! picture is drawn on the CPU, and never loads a driver.

mod artwork;
mod binding;
mod canvas;
mod chains;
mod easel;
mod gpu;
mod particles;
mod pipeline;
mod plain;
mod quads;
mod resize;
mod shaders;
mod swapchain;
#[cfg(test)]
mod tests;
mod textures;
mod theme;
mod transition;
mod video;
mod view;

pub use artwork::{Artwork, Uploaded};
pub use canvas::Canvas;
pub use easel::Easel;
pub use gpu::{Gpu, GpuChoice, GpuSource};
pub use plain::Plain;
pub use resize::{enlarge, resize_part};
pub use swapchain::Swapchain;
pub use theme::Theme;
pub use transition::{Overlay, Transition, TransitionKind};
pub use view::{Fit, View};

use crate::rect::Rect;
