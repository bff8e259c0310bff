//! Layers that a shader draws. The pipelines belong to the scene, and the buffers to each output.

#[path = "../draw/shaders/layer.rs"]
mod layer;
#[cfg(test)]
#[path = "../tests/shaders.rs"]
mod tests;
#[path = "../draw/shaders/uniforms.rs"]
mod uniforms;

use image::RgbaImage;
pub use layer::ShaderLayers;
use walld_format::Error;
use walld_scene::{Channel, Shader};
use walld_shader::{CHANNELS, Compiled};

use super::Gpu;
use super::pipeline::{FRAME_FORMAT, FRAME_TARGET, texture_entry};
use super::textures::upload_with_mips;

const NOISE_SIDE: u32 = 256;

pub struct GpuShader {
    layout: wgpu::BindGroupLayout,
    /// By pass.
    pipelines: Vec<wgpu::RenderPipeline>,
    noise: Option<wgpu::Texture>,
}

impl GpuShader {
    pub fn build(gpu: &Gpu, shader: &Shader) -> Result<Self, Error> {
        let layout = bind_group_layout(&gpu.device);
        let pipelines = shader.passes.iter().enumerate().map(|(index, pass)| {
            let target = match shader.is_opaque {
                _ if index < shader.buffer_count() => buffer_format(gpu).into(),
                true => FRAME_FORMAT.into(),
                false => FRAME_TARGET,
            };
            walld_shader::contained(&pass.compiled.name, || build_pipeline(gpu, &layout, &pass.compiled, target))
        });
        let mut channels = shader.passes.iter().flat_map(|pass| pass.channels);
        Ok(Self {
            pipelines: pipelines.collect::<Result<_, _>>()?,
            layout,
            noise: channels.any(|(channel, _)| channel == Channel::Noise).then(|| upload_with_mips(gpu, noise())),
        })
    }
}

/// Shaders keep positions and counters in their buffers, which want all 32 bits.
fn buffer_format(gpu: &Gpu) -> wgpu::TextureFormat {
    let format = wgpu::TextureFormat::Rgba32Float;
    let can_draw =
        gpu.adapter.get_texture_format_features(format).allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT);
    let can_filter = gpu.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
    if can_draw && can_filter { format } else { wgpu::TextureFormat::Rgba16Float }
}

/// The bindings of `prelude.wgsl` and `channels.wgsl`.
fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let uniform = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let channel = [texture_entry(), wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
    let entry = |(binding, ty)| {
        let visibility = if binding == 0 { wgpu::ShaderStages::VERTEX_FRAGMENT } else { wgpu::ShaderStages::FRAGMENT };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    let entries: Vec<_> = (0..).zip([uniform; 2].into_iter().chain(channel.repeat(CHANNELS))).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn build_pipeline(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    compiled: &Compiled,
    target: wgpu::ColorTargetState,
) -> Result<wgpu::RenderPipeline, Error> {
    gpu.catching(&compiled.name, || {
        let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(compiled.module.clone()));
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        gpu.pipeline.build(
            [(&module, walld_shader::VERTEX), (&module, walld_shader::FRAGMENT)],
            &[],
            &[Some(layout)],
            target,
        )
    })
}

/// Green repeats red, and alpha blue, 37 texels right and 17 up. Shadertoy's noise does the same, and
/// many shaders rely on it to get two slices of 3D noise from one sample.
fn noise() -> RgbaImage {
    let random = |x: u32, y: u32| {
        let scramble = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x9e37_79b1);
        scramble(scramble(scramble(1 + x % NOISE_SIDE + y % NOISE_SIDE * NOISE_SIDE))).to_be_bytes()
    };
    RgbaImage::from_fn(NOISE_SIDE, NOISE_SIDE, |x, y| {
        let ([red, blue, ..], [green, alpha, ..]) = (random(x, y), random(x + NOISE_SIDE - 37, y + NOISE_SIDE - 17));
        [red, green, blue, alpha].into()
    })
}
