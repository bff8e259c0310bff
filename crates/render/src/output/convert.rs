//! The last step of every frame: from the format that it was drawn in to the one that it is presented or read in.

use std::sync::OnceLock;

use anyhow::Result;
use image::RgbaImage;
use walld_base::rect::Rect;
use wgpu::TextureUsages;

use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{
    BoundTexture, CLEAR_TRANSPARENT, Gpu, PipelineKey, QUAD_VERTICES, ShaderHandle, ShaderStage, StagingBuffer,
    begin_pass, default_view, texture_size,
};

#[derive(Default)]
pub struct FrameConverter {
    /// Only created for a frame that cannot simply be copied.
    shader: OnceLock<ShaderHandle>,
}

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
        let mut image = RgbaImage::new(size.x, size.y);
        self.read_areas(gpu, frame, &[Rect::from_size(size)], &mut StagingBuffer::default(), |_, bgra, stride| {
            for (row, bytes) in image.rows_mut().zip(bgra.chunks_exact(stride)) {
                for (pixel, &[blue, green, red, _]) in row.zip(bytes.as_chunks().0) {
                    pixel.0 = [red, green, blue, u8::MAX];
                }
            }
            Ok(())
        })?;
        Ok(image)
    }

    /// Waits for the GPU, and passes `consume` each area of a frame as BGRA, with the bytes from one row to the next.
    pub fn read_areas(
        &self,
        gpu: &Gpu,
        frame: &BoundTexture,
        areas: &[Rect],
        staging: &mut StagingBuffer,
        consume: impl FnMut(Rect, &[u8], usize) -> Result<()>,
    ) -> Result<()> {
        let mut encoder = gpu.create_encoder();
        let texture = if frame.texture.format() == format::DISPLAY {
            frame.texture.clone()
        } else {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
            let converted = gpu.create_texture(format::DISPLAY, texture_size(&frame.texture), usage);
            self.convert(gpu, &mut encoder, frame, &converted);
            converted
        };
        staging.read(gpu, encoder, &texture, areas, consume)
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
