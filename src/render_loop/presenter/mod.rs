//! What feeds a surface its frames: shared memory or the GPU. A surface can pass from one to the other at any frame.

mod gpu;
mod shm_animation;
mod target;

use anyhow::Result;
use glam::Vec2;
pub use gpu::GpuFrame;
use gpu::GpuPresenter;
use image::RgbaImage;
pub use shm_animation::ShmAnimation;
pub use target::PresentTarget;
use walld_base::rect::Rect;
use walld_display::{Crop, PixelBuffer};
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
    Color(PixelBuffer),
    Animation {
        animation: ShmAnimation,
        /// Whether the animation's buffers still fit the scene and the output.
        is_valid: bool,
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
    pub fn is_on_gpu(&self) -> bool {
        matches!(self, Self::Gpu(_))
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
            Self::Blank | Self::Image(_) | Self::Color(_) => {}
        }
    }

    /// Returns what is on screen. A flat colour comes back as one pixel.
    pub fn snapshot(&self) -> Result<Option<RgbaImage>> {
        Ok(match self {
            Self::Blank => None,
            Self::Image(buffer) => Some(buffer.read()?),
            Self::Color(buffer) => Some(RgbaImage::from_pixel(1, 1, buffer.read()?[(0, 0)])),
            Self::Animation { animation, .. } => animation.snapshot()?,
            Self::Gpu(presenter) => Some(presenter.read_back()?),
        })
    }

    /// Presents an image through shared memory. An image of one pixel is a flat colour.
    pub fn present_image(
        &mut self,
        mut target: PresentTarget,
        image: RgbaImage,
        callback: FrameCallback,
    ) -> Result<()> {
        let is_color = image.dimensions() == (1, 1);
        let image = if is_color { RgbaImage::from_pixel(3, 3, image[(0, 0)]) } else { image };
        let damage = Rect::from_size(image.dimensions().into());
        let buffer = target.upload(image)?;
        let _on_screen = self.retire();
        if callback == FrameCallback::Request {
            target.surface.request_frame();
        }
        target.surface.present(&buffer, is_color.then_some(MIDDLE_PIXEL), damage);
        *self = if is_color { Self::Color(buffer) } else { Self::Image(buffer) };
        Ok(())
    }

    /// Presents the current frame of an animated image. Returns false if no pixel changed, and nothing was presented.
    pub fn present_animation(
        &mut self,
        target: PresentTarget,
        image: &SoftwareImage,
        viewport: &Viewport,
    ) -> Result<bool> {
        if let Self::Animation { animation, is_valid: true } = self {
            return animation.present(target, image);
        }
        let _on_screen = self.retire();
        let mut animation = ShmAnimation::new(viewport);
        animation.present(target, image)?;
        *self = Self::Animation { animation, is_valid: true };
        Ok(true)
    }

    /// Draws a frame on the GPU and presents it. Returns false if no pixel changed, and nothing was presented.
    ///
    /// `mirror` belongs to another output that has just drawn the same draw list, so its frame may be copied.
    pub fn present_from_gpu(&mut self, target: PresentTarget, frame: GpuFrame, mirror: Option<&Self>) -> Result<bool> {
        let (mut presenter, _on_screen) = match std::mem::take(self) {
            Self::Gpu(presenter) if presenter.fits(&frame) => (presenter, None),
            mut other => {
                let on_screen = other.retire();
                (Box::new(GpuPresenter::new(target.surface, &frame)?), on_screen)
            }
        };
        let mirror = match mirror {
            Some(Self::Gpu(mirror)) => Some(&**mirror),
            _ => None,
        };
        let is_presented = presenter.present(target, frame, mirror)?;
        *self = Self::Gpu(presenter);
        Ok(is_presented)
    }

    /// Makes way for another kind of frame, and returns what the caller must keep until that frame is on screen.
    ///
    /// Shared memory must stay until then, so that nothing flashes. A swapchain must be dropped first, because a
    /// driver's explicit sync forbids any other buffer for as long as the swapchain lives.
    fn retire(&mut self) -> Option<Self> {
        let old = std::mem::take(self);
        if old.is_on_gpu() { None } else { Some(old) }
    }
}
