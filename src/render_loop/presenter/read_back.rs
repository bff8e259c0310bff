//! Presents the frames of the GPU through shared memory. Only the part that has changed is copied.

use anyhow::Result;
use walld_base::rect::Rect;
use walld_display::{PixelBuffer, Surface};
use walld_render::{OutputRenderer, StagingBuffer};

use super::FrameCallback;

const MAX_BUFFERS: usize = 3;

#[derive(Default)]
pub struct ReadBack {
    /// The last of these is on screen.
    buffers: Vec<FrameBuffer>,
    staging: StagingBuffer,
}

struct FrameBuffer {
    pixels: PixelBuffer,
    /// The bounds of what has changed since the buffer was written.
    stale: Rect,
}

impl ReadBack {
    /// Waits for the GPU, and presents the renderer's frame. Every frame that the renderer draws must come here.
    pub fn present(&mut self, surface: &dyn Surface, renderer: &OutputRenderer, callback: FrameCallback) -> Result<()> {
        let whole = Rect::from_size(renderer.size());
        let changed = renderer.damage().iter().copied().fold(Rect::default(), Rect::union);
        let damage = if self.buffers.is_empty() { whole } else { changed };
        for buffer in &mut self.buffers {
            buffer.stale = buffer.stale.union(damage);
        }
        // The buffer on screen is never written, even once it is released, so that a failure leaves it whole.
        let spare = &self.buffers[..self.buffers.len().saturating_sub(1)];
        let FrameBuffer { pixels, stale } = match spare.iter().rposition(|buffer| !buffer.pixels.is_busy()) {
            Some(index) => self.buffers.remove(index),
            None => FrameBuffer { pixels: surface.create_buffer(whole.size())?, stale: whole },
        };
        renderer.read_area(stale, &mut self.staging, |bgra, stride| pixels.write_bgra(bgra, stride, stale))??;

        if callback == FrameCallback::Request {
            surface.request_frame();
        }
        surface.present(&pixels, None, damage);
        self.buffers.push(FrameBuffer { pixels, stale: Rect::default() });
        if self.buffers.len() > MAX_BUFFERS {
            self.buffers.remove(0);
        }
        Ok(())
    }

    pub fn on_screen(&self) -> Option<&PixelBuffer> {
        Some(&self.buffers.last()?.pixels)
    }

    pub fn into_on_screen(mut self) -> Option<PixelBuffer> {
        Some(self.buffers.pop()?.pixels)
    }
}
