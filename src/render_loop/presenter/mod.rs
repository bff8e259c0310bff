//! What feeds a surface: shared memory or a swapchain. A surface can pass from one to the other.

use anyhow::Result;
use glam::Vec2;
use image::RgbaImage;
use walld_base::rect::Rect;
use walld_display::{Backdrop, Crop, PixelBuffer, Shell};
use walld_render::{GpuResources, OutgoingFrame, OutputRenderer, Reuse, SoftwareImage, Swapchain, Viewport};
use walld_scene::DrawList;

use super::flipbook::Flipbook;

#[derive(Default)]
pub enum Presenter {
    #[default]
    Blank,
    Shm(PixelBuffer),
    /// One colour, as the middle one of nine pixels. wlroots' software renderer fades a lone pixel to black at the edges.
    Flat(PixelBuffer),
    /// With whether it still fits the show and the output.
    Movie(Flipbook, bool),
    Gpu(Box<(Swapchain, OutputRenderer)>),
}

impl Presenter {
    pub fn is_on_gpu(&self) -> bool {
        matches!(self, Self::Gpu(_))
    }

    pub fn is_drawing(&self) -> bool {
        matches!(self, Self::Gpu(parts) if parts.1.gpu().is_usable() && !parts.1.gpu().is_idle())
    }

    /// Makes the next frame a whole one.
    pub fn invalidate(&mut self) {
        match self {
            Self::Gpu(parts) => parts.1.invalidate(),
            Self::Movie(_, fits) => *fits = false,
            Self::Blank | Self::Shm(_) | Self::Flat(_) => {}
        }
    }

    /// What is on screen. A flat colour is one pixel.
    pub fn snapshot(&self) -> Result<Option<RgbaImage>> {
        Ok(match self {
            Self::Blank => None,
            Self::Shm(frame) => Some(frame.read()?),
            Self::Flat(frame) => Some(RgbaImage::from_pixel(1, 1, frame.read()?[(0, 0)])),
            Self::Movie(flipbook, _) => flipbook.snapshot()?,
            Self::Gpu(parts) => Some(parts.1.read()?),
        })
    }

    /// Calls `before_commit` once nothing can fail.
    pub fn show_pixels(
        &mut self,
        shell: &Shell,
        backdrop: &Backdrop,
        pixels: RgbaImage,
        before_commit: impl FnOnce(),
    ) -> Result<()> {
        let middle = (pixels.dimensions() == (1, 1)).then_some(Crop { corner: Vec2::ONE, size: Vec2::ONE });
        let pixels = if middle.is_some() { RgbaImage::from_pixel(3, 3, pixels[(0, 0)]) } else { pixels };
        let whole = Rect::of_size(pixels.dimensions().into());
        let frame = PixelBuffer::new(shell, pixels)?;
        let _on_screen = self.take_unless_on_gpu();
        before_commit();
        backdrop.show(&frame, middle, whole);
        *self = if middle.is_some() { Self::Flat(frame) } else { Self::Shm(frame) };
        Ok(())
    }

    /// Returns false if no pixel changed, and nothing was presented.
    pub fn show_movie(
        &mut self,
        shell: &Shell,
        backdrop: &Backdrop,
        movie: &SoftwareImage,
        view: &Viewport,
    ) -> Result<bool> {
        if let Self::Movie(flipbook, true) = self {
            return flipbook.show(shell, backdrop, movie);
        }
        let (_on_screen, mut flipbook) = (self.take_unless_on_gpu(), Flipbook::new(view));
        flipbook.show(shell, backdrop, movie)?;
        *self = Self::Movie(flipbook, true);
        Ok(true)
    }

    /// Shared memory should stay until a frame has replaced it, so that nothing flashes. A swapchain must go
    /// first: a driver's explicit sync forbids any other buffer for as long as it lives.
    fn take_unless_on_gpu(&mut self) -> Option<Self> {
        Some(std::mem::take(self)).filter(|old| !old.is_on_gpu())
    }

    /// `twin` has just drawn the same list. Returns false if no pixel changed, and nothing was presented.
    pub fn show_on_gpu(
        &mut self,
        shell: &Shell,
        backdrop: &Backdrop,
        art: &mut GpuResources,
        (list, view): (&DrawList, &Viewport),
        overlay: Option<&mut OutgoingFrame>,
        twin: Option<&Self>,
    ) -> Result<bool> {
        let fits =
            |canvas: &OutputRenderer| canvas.size() == view.size && std::sync::Arc::ptr_eq(canvas.gpu(), art.gpu());
        let (mut parts, _on_screen) = match std::mem::take(self) {
            Self::Gpu(parts) if fits(&parts.1) => (parts, None),
            mut other => {
                let on_screen = other.take_unless_on_gpu();
                let canvas = OutputRenderer::new(art.gpu().clone(), view.size, Reuse::On)?;
                (Box::new((Swapchain::new(&canvas, backdrop.window(shell))?, canvas)), on_screen)
            }
        };
        let (swapchain, canvas) = &mut *parts;
        let is_copied = overlay.is_none() && matches!(twin, Some(Self::Gpu(twin)) if canvas.copy(&twin.1, view));
        let changed = is_copied || canvas.draw(art, list, view, overlay)?;
        if changed {
            swapchain.present(canvas, || backdrop.prepare_frame())?;
        }
        *self = Self::Gpu(parts);
        Ok(changed)
    }
}
