//! Turns a draw list into pixels.
//!
//! Colours are blended as they are stored, gamma-encoded, so no render target has an sRGB format. A scene that is
//! only a colour, an image or a plain video is drawn on the CPU, and never loads a driver.
//!
//! Each module uses only those that come before it in this list:
//!
//! - `viewport`: where a scene lands in a buffer.
//! - `images`: operations on images in main memory.
//! - `gpu`: the device, formats, render targets and the pipeline cache.
//! - `frames`: takes the frames of animated images and videos into an image or a texture.
//! - `post`: flips, tiles, blurs and recolours a finished picture, and lays a transition over it.
//! - `resources`: the decoded images, textures and pipelines of one scene, which its outputs share.
//! - `plan`: decides which items and pixels of a frame need drawing.
//! - `draw`: records the render passes for one output.
//! - `output`: keeps an output's frame, and presents it or reads it back.

mod draw;
mod frames;
mod gpu;
mod images;
mod output;
mod plan;
mod post;
mod resources;
#[cfg(test)]
mod tests;

mod viewport;

pub use draw::Reuse;
pub use fast_image_resize::FilterType;
pub use frames::FrameImage;
pub use gpu::{DeviceProvider, Gpu, GpuChoice, GpuFault, StagingBuffer, VideoCard, card_for_video, render_pass_count};
pub use images::{enlarge, resize_part};
pub use output::{OffscreenRenderer, OutputRenderer, PresentedArea, Swapchain};
pub use plan::Damage;
pub use post::{OutgoingFrame, PostProcess};
pub use resources::{GpuResources, SceneResources, SoftwareImage};
pub use viewport::{Span, Viewport};
