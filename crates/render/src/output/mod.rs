//! Keeps the frame of one output, and presents it or reads it back.

mod convert;
mod kept_frame;
mod mip_chain;
mod offscreen;
mod reflections;
mod renderer;
mod swapchain;

#[cfg(test)]
pub use convert::FrameConverter;
pub use convert::StagingBuffer;
pub use offscreen::OffscreenRenderer;
pub use renderer::OutputRenderer;
pub use swapchain::Swapchain;
