//! What feeds a surface: shared memory or a swapchain. A surface can pass from one to the other.

use std::time::Duration;

use anyhow::Result;
use image::RgbaImage;

use crate::render::{Canvas, Overlay, Swapchain, Uploaded, View};
use crate::scene::DrawList;
use crate::shell::{Backdrop, Shell, ShmFrame};

/// How long a frame waits for a movie's decoder to catch up.
const DECODER_PATIENCE: Duration = Duration::from_millis(20);

#[derive(Default)]
pub enum Presenter {
    #[default]
    Blank,
    Shm(ShmFrame),
    Gpu(Box<(Swapchain, Canvas)>),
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
        if let Self::Gpu(parts) = self {
            parts.1.invalidate();
        }
    }

    /// What is on screen. A flat colour is one pixel.
    pub fn snapshot(&self) -> Result<Option<RgbaImage>> {
        Ok(match self {
            Self::Blank => None,
            Self::Shm(frame) => Some(frame.read()?),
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
        let frame = ShmFrame::new(shell, pixels)?;
        // A driver's explicit sync forbids any other buffer for as long as its swapchain lives.
        if self.is_on_gpu() {
            *self = Self::Blank;
        }
        before_commit();
        backdrop.show(&frame);
        *self = Self::Shm(frame);
        Ok(())
    }

    /// Returns false if no pixel changed, and nothing was presented.
    pub fn show_on_gpu(
        &mut self,
        shell: &Shell,
        backdrop: &Backdrop,
        art: &mut Uploaded,
        (list, view): (&DrawList, &View),
        overlay: Option<&mut Overlay>,
    ) -> Result<bool> {
        let fits = |canvas: &Canvas| canvas.size() == view.size && std::sync::Arc::ptr_eq(canvas.gpu(), art.gpu());
        // A frame in shared memory stays until the first from the GPU has replaced it, so nothing flashes.
        let (mut parts, _on_screen) = match std::mem::take(self) {
            Self::Gpu(parts) if fits(&parts.1) => (parts, None),
            other => {
                let on_screen = Some(other).filter(|other| !other.is_on_gpu());
                let canvas = Canvas::new(art.gpu().clone(), view.size)?;
                (Box::new((Swapchain::new(&canvas, backdrop.window(shell))?, canvas)), on_screen)
            }
        };
        let (swapchain, canvas) = &mut *parts;
        art.prepare(list, DECODER_PATIENCE);
        let changed = canvas.draw(art, list, view, overlay)?;
        if changed {
            swapchain.present(canvas, || backdrop.prepare_frame())?;
        }
        *self = Self::Gpu(parts);
        Ok(changed)
    }
}
