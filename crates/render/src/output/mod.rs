//! Keeps the frame of one output, and presents it or reads it back.

mod convert;
mod kept_frame;
mod mip_chain;
mod offscreen;
mod presented;
mod reflections;
mod renderer;
mod swapchain;

#[cfg(test)]
pub use convert::FrameConverter;
pub use offscreen::OffscreenRenderer;
pub use presented::PresentedArea;
pub use renderer::OutputRenderer;
pub use swapchain::Swapchain;
