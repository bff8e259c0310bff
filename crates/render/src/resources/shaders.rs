//! Builds the pipelines of a shader layer.

use std::borrow::Cow;

use walld_format::Error;
use walld_scene::{Channel, Shader};
use walld_shader::{CHANNELS, FRAGMENT_ENTRY_POINT, VERTEX_ENTRY_POINT};

use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{Gpu, PipelineKey, SAMPLER_BINDING, ShaderHandle, ShaderStage, TEXTURE_BINDING, UNIFORM_BINDING};
use crate::images::shadertoy_noise;

pub struct GpuShader {
    pub layout: wgpu::BindGroupLayout,
    /// Indexed by pass.
    passes: Vec<(wgpu::RenderPipeline, ShaderHandle)>,
    /// `None` unless some channel is the noise texture.
    pub noise: Option<wgpu::Texture>,
}

impl GpuShader {
    pub fn build(gpu: &Gpu, shader: &Shader, frame_format: TargetFormat) -> Result<Self, Error> {
        let layout = bind_group_layout(&gpu.device);
        let mut passes = Vec::new();
        for (index, pass) in shader.passes.iter().enumerate() {
            passes.push(gpu.build_untrusted(&pass.compiled.name, || {
                let source = wgpu::ShaderSource::Naga(Cow::Owned(pass.compiled.module.clone()));
                let module = gpu.pipelines.create_module(source);
                let handle = gpu.pipelines.add_shader(
                    ShaderStage::new(&module, VERTEX_ENTRY_POINT),
                    ShaderStage::new(&module, FRAGMENT_ENTRY_POINT),
                    &[Some(&layout)],
                );
                let key = if index < shader.buffer_count() {
                    PipelineKey::overwriting(&handle, TargetFormat::color_only(format::shader_buffer(gpu)))
                } else if shader.is_opaque {
                    PipelineKey::overwriting(&handle, frame_format)
                } else {
                    PipelineKey::blending(&handle, frame_format)
                };
                (gpu.pipelines.get_or_build(&key), handle)
            })?);
        }
        let reads_noise =
            shader.passes.iter().flat_map(|pass| pass.channels).any(|(channel, _)| channel == Channel::Noise);
        Ok(Self { layout, passes, noise: reads_noise.then(|| gpu.upload_image_with_mips(shadertoy_noise())) })
    }

    pub fn pipeline(&self, pass: usize) -> &wgpu::RenderPipeline {
        let (pipeline, _) = &self.passes[pass];
        pipeline
    }
}

/// Returns the layout that `prelude.wgsl` and `channels.wgsl` declare: the uniforms, the user properties, and then a
/// texture and a sampler for each channel.
fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let types = [UNIFORM_BINDING; 2].into_iter().chain([TEXTURE_BINDING, SAMPLER_BINDING].repeat(CHANNELS));
    let entry = |(binding, ty)| {
        let visibility = if binding == 0 { wgpu::ShaderStages::VERTEX_FRAGMENT } else { wgpu::ShaderStages::FRAGMENT };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
