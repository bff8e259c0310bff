//! Keeps a copy of a frame with mip levels, from which rough surfaces read blurred reflections.

use glam::UVec2;
use walld_scene::Sampling;

use crate::gpu::format::TargetFormat;
use crate::gpu::{
    BoundTexture, CLEAR_TRANSPARENT, Gpu, PipelineKey, QUAD_VERTICES, ShaderHandle, ShaderStage, begin_pass,
};

/// As in Wallpaper Engine, the chain ends this many levels before its short side would be one pixel.
const OMITTED_LEVELS: u32 = 3;

pub struct MipChain {
    pub texture: wgpu::Texture,
    /// Each level as a target, and as the source of the next.
    levels: Vec<(wgpu::TextureView, wgpu::BindGroup)>,
    shader: ShaderHandle,
}

impl MipChain {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, size: UVec2) -> Self {
        let level_count = size.min_element().next_power_of_two().ilog2().saturating_sub(OMITTED_LEVELS).max(1);
        let texture = gpu.create_mipmapped_target(format, size, level_count);
        let level = |base_mip_level| {
            let view = texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            });
            let bind_group = gpu.bind_view(&view);
            (view, bind_group)
        };
        let module = gpu.pipelines.create_module(wgpu::ShaderSource::Wgsl(include_str!("mip_chain.wgsl").into()));
        let shader = gpu.pipelines.add_shader(
            ShaderStage::new(&module, "vertex"),
            ShaderStage::new(&module, "resample"),
            &[Some(&gpu.bindings.texture_layout), Some(&gpu.bindings.sampler_layout)],
        );
        Self { levels: (0..level_count).map(level).collect(), texture, shader }
    }

    pub fn draw(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, frame: &BoundTexture) {
        let key = PipelineKey::overwriting(&self.shader, TargetFormat::color_only(self.texture.format()));
        let mut source = &frame.bind_group;
        for (view, bind_group) in &self.levels {
            let mut pass = begin_pass(encoder, view, CLEAR_TRANSPARENT);
            pass.set_pipeline(&gpu.pipelines.get_or_build(&key));
            pass.set_bind_group(0, std::mem::replace(&mut source, bind_group), &[]);
            pass.set_bind_group(1, &gpu.sampler(Sampling::LINEAR_CLAMP).bind_group, &[]);
            pass.draw(QUAD_VERTICES, 0..1);
        }
    }
}
