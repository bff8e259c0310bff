//! The interface of the surface that shows the wallpaper on one output.

use std::io;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use image::RgbaImage;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use walld_base::rect::Rect;

use crate::buffer::PixelBuffer;

/// Identifies a surface in events. A back end never uses an id twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SurfaceId(pub(crate) u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SurfaceSize {
    /// The size in the units of the desktop's layout and of pointer positions.
    pub logical: UVec2,
    pub pixels: UVec2,
}

/// A part of a buffer, in the buffer's pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crop {
    pub corner: Vec2,
    pub size: Vec2,
}

/// A surface behind the windows of one output.
///
/// One thread draws on it, while the owner of the back end may close it at any time. No method waits for the other.
pub trait Surface: Send + Sync {
    fn id(&self) -> SurfaceId;

    /// Returns `None` until the window system has configured the surface, and once it is closed.
    fn size(&self) -> Option<SurfaceSize>;

    /// Takes the wallpaper off the output. Later requests do nothing. Only the thread that dispatches may call this.
    fn close(&self);

    /// Sets whether the surface gets pointer events. If it does not, clicks pass through it.
    fn set_accepts_pointer(&self, accepts: bool);

    /// Creates a black buffer for this surface.
    fn create_buffer(&self, size: UVec2) -> io::Result<PixelBuffer>;

    /// Asks for a frame callback after the next present, be that from a buffer or from a swapchain.
    fn request_frame(&self);

    /// Sends the requests that would otherwise wait for the next present, and leaves the picture as it is.
    fn commit(&self);

    /// Stretches the part `crop` of a buffer, or all of it, over the output. `damage` is in the buffer's pixels.
    ///
    /// The surface must have no swapchain, because a driver's explicit sync forbids any other buffer.
    fn present(&self, buffer: &PixelBuffer, crop: Option<Crop>, damage: &[Rect]);

    /// Returns what one swapchain of this size needs. With `None`, the caller reads GPU frames back and calls
    /// [`Self::present`].
    fn window_handle(&self, size: UVec2) -> Option<SharedWindowHandle>;

    /// Returns whether a new surface would serve the output better, as when this one has refused a window handle.
    fn needs_replacing(&self) -> bool;

    /// Stretches the whole of the swapchain's next image over the output.
    fn prepare_swapchain_present(&self);

    /// Returns whether other programs expect a copy of the wallpaper from the window system, as they do on X11.
    fn takes_copy(&self) -> bool {
        false
    }

    /// Replaces that copy. The image must have the surface's size in pixels.
    fn set_copy(&self, _image: RgbaImage) -> anyhow::Result<()> {
        Ok(())
    }
}

/// A handle that keeps its window alive.
pub type SharedWindowHandle = Arc<dyn WindowHandleOwner>;

pub trait WindowHandleOwner: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> WindowHandleOwner for T {}
