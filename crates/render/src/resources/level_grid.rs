//! Sums up a texture as the lowest and the highest levels in each cell of a grid.
//!
//! The GPU does this, since only it still has the pixels, and in whatever format the file had.

use anyhow::Result;
use glam::UVec2;
use walld_base::rect::Rect;

use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{
    BoundTexture, CLEAR_TRANSPARENT, Gpu, PipelineKey, QUAD_VERTICES, ShaderHandle, ShaderStage, StagingBuffer,
    begin_pass, default_view,
};

pub struct LevelGrid {
    /// Each row has the lowest levels of its cells, and then the highest.
    levels: Vec<[u8; 4]>,
}

impl LevelGrid {
    /// The number of cells along each side, which `level_grid.wgsl` has too.
    pub const SIDE: u32 = 128;

    pub(super) fn add_shader(gpu: &Gpu) -> ShaderHandle {
        let module = gpu.pipelines.create_module(wgpu::ShaderSource::Wgsl(include_str!("level_grid.wgsl").into()));
        let [vertex, fragment] = ["vertex", "extremes"].map(|name| ShaderStage::new(&module, name));
        gpu.pipelines.add_shader(vertex, fragment, &[Some(&gpu.bindings.texture_layout)])
    }

    /// Waits for the GPU.
    pub(super) fn measure(gpu: &Gpu, shader: &ShaderHandle, texture: &BoundTexture) -> Result<Self> {
        let size = UVec2::new(2 * Self::SIDE, Self::SIDE);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let target = gpu.create_texture(format::RGBA_IMAGE, size, usage);
        let key = PipelineKey::overwriting(shader, TargetFormat::color_only(format::RGBA_IMAGE));
        let mut encoder = gpu.create_encoder();
        let mut pass = begin_pass(&mut encoder, &default_view(&target), CLEAR_TRANSPARENT);
        pass.set_pipeline(&gpu.pipelines.get_or_build(&key));
        pass.set_bind_group(0, &texture.bind_group, &[]);
        pass.draw(QUAD_VERTICES, 0..1);
        drop(pass);

        let mut levels = Vec::new();
        StagingBuffer::default().read(gpu, encoder, &target, &[Rect::from_size(size)], |_, bytes, stride| {
            levels.extend(bytes.chunks(stride).flat_map(|row| &row.as_chunks().0[..size.x as usize]));
            Ok(())
        })?;
        Ok(Self { levels })
    }

    /// `allowed` is the lowest and the highest level for each channel.
    pub fn lies_within(&self, cell: UVec2, allowed: [[u8; 2]; 4]) -> bool {
        let index = (2 * Self::SIDE * cell.y + cell.x) as usize;
        let (lowest, highest) = (self.levels[index], self.levels[index + Self::SIDE as usize]);
        allowed.iter().enumerate().all(|(channel, &[min, max])| min <= lowest[channel] && highest[channel] <= max)
    }
}
