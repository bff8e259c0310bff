//! The last step of every frame: from the format that it was drawn in to the one that it is presented or read in.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use image::RgbaImage;
use walld_base::rect::Rect;
use wgpu::TextureUsages;

use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{
    BoundTexture, CLEAR_TRANSPARENT, Gpu, PipelineKey, QUAD_VERTICES, ShaderHandle, ShaderStage, begin_pass,
    default_view, texture_size,
};

#[derive(Default)]
pub struct FrameConverter {
    /// Only created for a frame that cannot simply be copied.
    shader: OnceLock<ShaderHandle>,
}

/// The memory through which frames are read back. Keeping it saves an allocation for each frame.
#[derive(Default)]
pub struct StagingBuffer(Option<wgpu::Buffer>);

impl FrameConverter {
    /// Fills `destination` with `frame`, which has the same size. This is a plain copy where the two textures allow it.
    pub fn convert(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        frame: &BoundTexture,
        destination: &wgpu::Texture,
    ) {
        let source = &frame.texture;
        if source.format() == destination.format() && destination.usage().contains(TextureUsages::COPY_DST) {
            encoder.copy_texture_to_texture(source.as_image_copy(), destination.as_image_copy(), source.size());
            return;
        }
        let shader = self.shader.get_or_init(|| add_shader(gpu));
        let key = PipelineKey::overwriting(shader, TargetFormat::color_only(destination.format()));
        let mut pass = begin_pass(encoder, &default_view(destination), CLEAR_TRANSPARENT);
        pass.set_pipeline(&gpu.pipelines.get_or_build(&key));
        pass.set_bind_group(0, &frame.bind_group, &[]);
        pass.draw(QUAD_VERTICES, 0..1);
    }

    /// Waits for the GPU, and copies a frame of any format from it as an opaque image.
    pub fn read_back(&self, gpu: &Gpu, frame: &BoundTexture) -> Result<RgbaImage> {
        let size = texture_size(&frame.texture);
        self.read_area(gpu, frame, Rect::from_size(size), &mut StagingBuffer::default(), |bgra, stride| {
            let mut image = RgbaImage::new(size.x, size.y);
            for (row, bytes) in image.rows_mut().zip(bgra.chunks_exact(stride)) {
                for (pixel, &[blue, green, red, _]) in row.zip(bytes.as_chunks().0) {
                    pixel.0 = [red, green, blue, u8::MAX];
                }
            }
            image
        })
    }

    /// Waits for the GPU, and passes `consume` a part of a frame as BGRA, and the bytes from one row to the next.
    pub fn read_area<T>(
        &self,
        gpu: &Gpu,
        frame: &BoundTexture,
        area: Rect,
        StagingBuffer(staging): &mut StagingBuffer,
        consume: impl FnOnce(&[u8], usize) -> T,
    ) -> Result<T> {
        let mut encoder = gpu.create_encoder();
        let texture = if frame.texture.format() == format::DISPLAY {
            frame.texture.clone()
        } else {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
            let converted = gpu.create_texture(format::DISPLAY, texture_size(&frame.texture), usage);
            self.convert(gpu, &mut encoder, frame, &converted);
            converted
        };
        let size = area.size();
        let row_bytes = format::texture_bytes(format::DISPLAY, size.with_y(1)) as u32;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let len = u64::from(stride) * u64::from(size.y);
        staging.take_if(|buffer| buffer.size() < len);
        let buffer = staging.get_or_insert_with(|| gpu.create_buffer(len as usize, wgpu::BufferUsages::MAP_READ));

        let origin = wgpu::Origin3d { x: area.min.x, y: area.min.y, z: 0 };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer, layout },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
        gpu.submit(encoder);
        buffer.map_async(wgpu::MapMode::Read, ..len, |_| {});
        gpu.wait()?;

        let mapped = buffer.get_mapped_range(..len).context("cannot read the frame from the GPU")?;
        let result = consume(&mapped, stride as usize);
        drop(mapped);
        buffer.unmap();
        Ok(result)
    }
}

fn add_shader(gpu: &Gpu) -> ShaderHandle {
    let module = gpu.pipelines.create_module(wgpu::ShaderSource::Wgsl(include_str!("convert.wgsl").into()));
    gpu.pipelines.add_shader(
        ShaderStage::new(&module, "vertex"),
        ShaderStage::new(&module, "convert"),
        &[Some(&gpu.bindings.texture_layout)],
    )
}
