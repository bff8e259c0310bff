//! Holds the planes of an NV12 frame on the GPU, and converts them to RGB as it draws them.

use std::f32::consts::FRAC_PI_2;

use glam::Mat2;
use walld_av::Nv12Layout;
use walld_base::rect::Rect;
use walld_scene::Sampling;

use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{BoundTexture, Gpu, PipelineKey, QUAD_VERTICES, QuadInstance, ShaderHandle, ShaderStage};

/// What the planes are drawn into.
#[derive(Clone, Copy)]
pub enum Nv12Target {
    /// The whole of an RGBA texture.
    Texture,
    /// A quad in an output's frame.
    Frame(TargetFormat),
}

/// The textures and the pipeline for frames of one layout.
pub struct Nv12Planes {
    layout: Nv12Layout,
    /// Luma, and then chroma.
    planes: [BoundTexture; 2],
    sampler: wgpu::BindGroup,
    pipeline: wgpu::RenderPipeline,
    _shader: ShaderHandle,
}

impl Nv12Planes {
    pub fn new(gpu: &Gpu, layout: Nv12Layout, quarter_turns: u8, target: Nv12Target) -> Self {
        let module = gpu.pipelines.create_module(wgpu::ShaderSource::Wgsl(source(layout, quarter_turns).into()));
        let texture_layout = Some(&gpu.bindings.texture_layout);
        let layouts = [texture_layout, texture_layout, Some(&gpu.bindings.sampler_layout)];
        let vertex = match target {
            Nv12Target::Texture => ShaderStage::new(&module, "vertex"),
            Nv12Target::Frame(_) => gpu.quad_shaders.vertex.clone(),
        };
        let shader = gpu.pipelines.add_shader(vertex, ShaderStage::new(&module, "convert"), &layouts);
        let key = match target {
            Nv12Target::Texture => PipelineKey::overwriting(&shader, TargetFormat::color_only(format::RGBA_IMAGE)),
            Nv12Target::Frame(format) => {
                PipelineKey { vertices: QuadInstance::VERTICES, ..PipelineKey::overwriting(&shader, format) }
            }
        };
        let create_plane = |index: usize| {
            BoundTexture::new(gpu, gpu.create_mipmapped(format::NV12_PLANES[index], layout.plane_size(index), 1))
        };
        Self {
            layout,
            planes: std::array::from_fn(create_plane),
            sampler: gpu.sampler(Sampling::LINEAR_CLAMP).bind_group.clone(),
            pipeline: gpu.pipelines.get_or_build(&key),
            _shader: shader,
        }
    }

    pub fn layout(&self) -> Nv12Layout {
        self.layout
    }

    pub fn write(&self, gpu: &Gpu, pixels: &[u8]) {
        for (index, bytes) in self.layout.planes(pixels).into_iter().enumerate() {
            gpu.write_texture(&self.planes[index].texture, 0, Rect::from_size(self.layout.plane_size(index)), bytes);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, instance: u32) {
        let [luma, chroma] = &self.planes;
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &luma.bind_group, &[]);
        pass.set_bind_group(1, &chroma.bind_group, &[]);
        pass.set_bind_group(2, &self.sampler, &[]);
        pass.draw(QUAD_VERTICES, instance..instance + 1);
    }
}

/// Returns `nv12.wgsl` with the constants that it needs.
fn source(layout: Nv12Layout, quarter_turns: u8) -> String {
    let list = |numbers: &[f32]| numbers.iter().map(|number| format!("{number:e}, ")).collect::<String>();
    let rotation = Mat2::from_angle(-f32::from(quarter_turns) * FRAC_PI_2);
    format!(
        "{}const TO_RGB = mat3x4f({});\nconst ROTATION = mat2x2f({});",
        include_str!("nv12.wgsl"),
        list(bytemuck::cast_slice(&layout.rgb_matrix())),
        list(&rotation.to_cols_array().map(f32::round)),
    )
}
