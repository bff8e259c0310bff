//! Reads parts of a texture back from the GPU.

use anyhow::{Context, Result};
use walld_base::rect::Rect;

use super::device::Gpu;
use super::format;
use super::textures::extent;

/// The memory through which textures are read back. Keeping it saves an allocation for each frame.
#[derive(Default)]
pub struct StagingBuffer(Option<wgpu::Buffer>);

impl StagingBuffer {
    /// Submits `encoder` and waits for the GPU. `consume` gets each area, its bytes, and the bytes from one row to the next.
    pub(crate) fn read(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        areas: &[Rect],
        mut consume: impl FnMut(Rect, &[u8], usize) -> Result<()>,
    ) -> Result<()> {
        let stride_of = |area: Rect| {
            let row_bytes = format::texture_bytes(texture.format(), area.size().with_y(1));
            row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into())
        };
        let len_of = |area: Rect| stride_of(area) * u64::from(area.size().y);
        let len: u64 = areas.iter().copied().map(len_of).sum();
        if len == 0 {
            return Ok(());
        }
        self.0.take_if(|buffer| buffer.size() < len);
        let buffer = self.0.get_or_insert_with(|| gpu.create_buffer(len as usize, wgpu::BufferUsages::MAP_READ));
        let mut offset = 0;
        for &area in areas {
            let origin = wgpu::Origin3d { x: area.min.x, y: area.min.y, z: 0 };
            let layout = wgpu::TexelCopyBufferLayout {
                offset,
                bytes_per_row: Some(stride_of(area) as u32),
                rows_per_image: None,
            };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer, layout },
                extent(area.size()),
            );
            offset += len_of(area);
        }
        gpu.submit(encoder);
        buffer.map_async(wgpu::MapMode::Read, ..len, |_| {});
        gpu.wait()?;

        let mapped = buffer.get_mapped_range(..len).context("cannot read the frame from the GPU")?;
        let mut rest = &mapped[..];
        let result = areas.iter().try_for_each(|&area| {
            let bytes = rest.split_off(..len_of(area) as usize).unwrap_or_default();
            consume(area, bytes, stride_of(area) as usize)
        });
        drop(mapped);
        buffer.unmap();
        result
    }
}
