//! Does the copying that showing a frame takes, without a window, so that a benchmark pays for it.

use anyhow::Result;
use glam::UVec2;
use walld_base::rect::Rect;

use super::renderer::OutputRenderer;
use crate::frames::FrameImage;
use crate::gpu::{StagingBuffer, format};
use crate::plan::Damage;

/// Pixels on their way to shared memory.
pub struct PresentedArea<'a> {
    pub buffer_size: UVec2,
    pub area: Rect,
    pub bgra: &'a [u8],
    /// The bytes from one row to the next.
    pub stride: usize,
}

/// Two buffers take turns on screen, so each gets the changes of the last two frames.
#[derive(Default)]
pub struct Presented {
    last_damage: Damage,
    /// The revisions of an image that the two buffers hold, the older first.
    revisions: [Option<usize>; 2],
    staging: StagingBuffer,
    /// Stands for a swapchain's image.
    texture: Option<wgpu::Texture>,
}

impl Presented {
    pub fn copy_frame(
        &mut self,
        renderer: &OutputRenderer,
        mut write: impl FnMut(PresentedArea) -> Result<()>,
    ) -> Result<()> {
        let (gpu, buffer_size) = (renderer.gpu(), renderer.size());
        if gpu.gains_from_swapchain() {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_DST;
            renderer
                .write_to(self.texture.get_or_insert_with(|| gpu.create_texture(format::DISPLAY, buffer_size, usage)));
            return Ok(gpu.wait()?);
        }
        let mut stale = std::mem::take(&mut self.last_damage);
        for damage in [&mut stale, &mut self.last_damage] {
            damage.extend(renderer.damage().iter().copied(), Rect::from_size(buffer_size), Damage::MAX_COPIED_RECTS);
        }
        renderer.read_areas(stale.rects(), &mut self.staging, |area, bgra, stride| {
            write(PresentedArea { buffer_size, area, bgra, stride })
        })
    }

    pub fn copy_image(&mut self, image: &FrameImage, mut write: impl FnMut(PresentedArea) -> Result<()>) -> Result<()> {
        let stale = image.changed_since(self.revisions[0]);
        self.revisions = [self.revisions[1], Some(image.revision())];
        image.read_strips(stale, [0; 3], |area, bgra, stride| {
            write(PresentedArea { buffer_size: image.size(), area, bgra, stride })
        })
    }
}
