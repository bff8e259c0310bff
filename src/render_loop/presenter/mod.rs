//! What feeds a surface its frames: shared memory or the GPU. A surface can pass from one to the other at any frame.

mod gpu;
mod read_back;
mod shm_animation;
mod swapchain_policy;

use anyhow::Result;
use glam::Vec2;
pub use gpu::GpuFrame;
use gpu::GpuPresenter;
use image::RgbaImage;
pub use shm_animation::ShmAnimation;
pub use swapchain_policy::SwapchainPolicy;
use walld_base::rect::Rect;
use walld_display::{Crop, PixelBuffer, Surface};
use walld_render::{SoftwareImage, Viewport};

/// A flat colour is presented as the middle pixel of nine, because wlroots' software renderer fades a lone pixel to
/// black at the edges.
const MIDDLE_PIXEL: Crop = Crop { corner: Vec2::ONE, size: Vec2::ONE };

/// Owns whatever is on screen.
#[derive(Default)]
pub enum Presenter {
    #[default]
    Blank,
    Image(PixelBuffer),
    /// The compositor alone holds the still picture on screen. It is drawn again only for a transition to start from.
    Released {
        redrawn: Option<RgbaImage>,
    },
    Color(PixelBuffer),
    Animation {
        animation: ShmAnimation,
        /// Whether the animation's buffers still fit the scene and the output.
        is_valid: bool,
        is_video: bool,
    },
    Gpu(Box<GpuPresenter>),
}

/// Whether a present asks for a frame callback.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameCallback {
    Request,
    /// The present changes no pixel, and a callback may be pending already.
    Skip,
}

impl Presenter {
    /// Returns whether the frames come from a GPU or a video decoder, which is worth giving up while none is drawn.
    pub fn holds_device(&self) -> bool {
        matches!(self, Self::Gpu(_) | Self::Animation { is_video: true, is_valid: true, .. })
    }

    pub fn has_swapchain(&self) -> bool {
        matches!(self, Self::Gpu(presenter) if presenter.has_swapchain())
    }

    /// Returns whether the GPU is still working on what was submitted.
    pub fn is_gpu_busy(&self) -> bool {
        matches!(self, Self::Gpu(presenter) if presenter.is_busy())
    }

    /// Makes the next frame a whole one.
    pub fn invalidate(&mut self) {
        match self {
            Self::Gpu(presenter) => presenter.invalidate(),
            Self::Animation { is_valid, .. } => *is_valid = false,
            Self::Blank | Self::Image(_) | Self::Released { .. } | Self::Color(_) => {}
        }
    }

    /// Returns what is on screen. A flat colour comes back as one pixel.
    pub fn snapshot(&self) -> Result<Option<RgbaImage>> {
        Ok(match self {
            Self::Blank => None,
            Self::Released { redrawn } => redrawn.clone(),
            Self::Image(buffer) => Some(buffer.read()?),
            Self::Color(buffer) => Some(RgbaImage::from_pixel(1, 1, buffer.read()?[(0, 0)])),
            Self::Animation { animation, .. } => animation.snapshot()?,
            Self::Gpu(presenter) => Some(presenter.snapshot()?),
        })
    }

    /// Presents an image through shared memory. An image of one pixel is a flat colour.
    pub fn present_image(&mut self, surface: &dyn Surface, image: RgbaImage, callback: FrameCallback) -> Result<()> {
        let is_color = image.dimensions() == (1, 1);
        let image = if is_color { RgbaImage::from_pixel(3, 3, image[(0, 0)]) } else { image };
        let damage = Rect::from_size(image.dimensions().into());
        let buffer = surface.create_buffer(damage.size())?;
        buffer.fill(image)?;
        self.abandon_gpu();
        if callback == FrameCallback::Request {
            surface.request_frame();
        }
        surface.present(&buffer, is_color.then_some(MIDDLE_PIXEL), &[damage]);
        *self = if is_color { Self::Color(buffer) } else { Self::Image(buffer) };
        Ok(())
    }

    /// Gives up the buffer of a still picture, which the compositor goes on showing.
    pub fn release_image(&mut self) {
        if let Self::Image(_) = self {
            *self = Self::Released { redrawn: None };
        }
    }

    /// Presents the current frame of an animation. Returns false if no pixel changed, and nothing was presented.
    pub fn present_animation(
        &mut self,
        surface: &dyn Surface,
        image: &SoftwareImage,
        viewport: &Viewport,
    ) -> Result<bool> {
        if let Self::Animation { animation, is_valid: true, .. } = self
            && animation.fits(image, viewport)
        {
            return animation.present(surface, image.current());
        }
        self.abandon_gpu();
        let mut animation = ShmAnimation::new(image, viewport);
        animation.present(surface, image.current())?;
        *self = Self::Animation { animation, is_valid: true, is_video: image.is_video() };
        Ok(true)
    }

    /// Draws a frame on the GPU and presents it. Returns false if no pixel changed, and nothing was presented.
    ///
    /// `mirror` belongs to another output that has just drawn the same draw list, so its frame may be copied.
    pub fn present_from_gpu(
        &mut self,
        surface: &dyn Surface,
        frame: GpuFrame,
        mirror: Option<&Self>,
        policy: &mut SwapchainPolicy,
    ) -> Result<bool> {
        let mirror = match mirror {
            Some(Self::Gpu(mirror)) => Some(&**mirror),
            _ => None,
        };
        if let Self::Gpu(presenter) = self
            && presenter.fits(&frame)
        {
            return presenter.present(surface, frame, mirror, policy);
        }
        self.abandon_gpu();
        let mut presenter = Box::new(GpuPresenter::new(&frame)?);
        let is_presented = presenter.present(surface, frame, mirror, policy)?;
        *self = Self::Gpu(presenter);
        Ok(is_presented)
    }

    /// Keeps only the frame on screen, in shared memory, and lets go of the GPU or the decoder even if that fails.
    pub fn leave_device(&mut self, surface: &dyn Surface) -> Result<()> {
        if let Self::Animation { animation, is_valid, .. } = self {
            animation.drop_spare_buffers();
            *is_valid = false;
        }
        let result = if let Self::Gpu(presenter) = self { presenter.leave_swapchain(surface) } else { Ok(()) };
        self.abandon_gpu();
        result
    }

    /// Lets go of the GPU without asking anything more of it. The compositor goes on showing the last frame.
    ///
    /// This must come before any other kind of frame, because a driver's explicit sync forbids other buffers for as
    /// long as a swapchain lives.
    pub fn abandon_gpu(&mut self) {
        *self = match std::mem::take(self) {
            Self::Gpu(presenter) => presenter.into_buffer().map_or(Self::Blank, Self::Image),
            other => other,
        };
    }
}
