//! Presents the frames of the GPU through shared memory. Only the part that has changed is copied.

use anyhow::Result;
use walld_base::rect::Rect;
use walld_display::{PixelBuffer, Surface};
use walld_render::{Damage, OutputRenderer, StagingBuffer};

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
    /// What has changed since the buffer was written.
    stale: Damage,
}

impl ReadBack {
    /// Waits for the GPU, and presents the renderer's frame. Every frame that the renderer draws must come here.
    pub fn present(&mut self, surface: &dyn Surface, renderer: &OutputRenderer, callback: FrameCallback) -> Result<()> {
        let whole = Rect::from_size(renderer.size());
        let damage = if self.buffers.is_empty() { &[whole] } else { renderer.damage() };
        for buffer in &mut self.buffers {
            buffer.stale.extend(damage.iter().copied(), whole, Damage::MAX_COPIED_RECTS);
        }
        // The buffer on screen is never written, even once it is released, so that a failure leaves it whole.
        let spare = &self.buffers[..self.buffers.len().saturating_sub(1)];
        let FrameBuffer { pixels, stale } = match spare.iter().rposition(|buffer| !buffer.pixels.is_busy()) {
            Some(index) => self.buffers.remove(index),
            None => FrameBuffer { pixels: surface.create_buffer(whole.size())?, stale: Damage::of(whole) },
        };
        renderer.read_areas(stale.rects(), &mut self.staging, |area, bgra, stride| {
            Ok(pixels.write_bgra(bgra, stride, area)?)
        })?;

        if callback == FrameCallback::Request {
            surface.request_frame();
        }
        surface.present(&pixels, None, damage);
        self.buffers.push(FrameBuffer { pixels, stale: Damage::default() });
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
