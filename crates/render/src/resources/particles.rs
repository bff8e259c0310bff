//! Builds the pipelines that draw a scene's particles.

use std::collections::HashMap;

use walld_scene::{ParticleMaterial, Scene, Sprite};

use crate::gpu::format::TargetFormat;
use crate::gpu::{COLOR_WGSL, Gpu, PassBindings, PipelineKey, ShaderHandle, ShaderStage, VertexLayout};

/// `Sprite` in `particle.wgsl` has the same layout.
const SPRITE_VERTICES: VertexLayout = VertexLayout {
    buffers: &[Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Sprite>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x3
        ],
    })],
    topology: wgpu::PrimitiveTopology::TriangleStrip,
};

pub struct ParticlePipelines {
    module: wgpu::ShaderModule,
    /// Its slots are the sprites' texture, their normal map and the scene below them.
    pub layout: wgpu::BindGroupLayout,
    /// Holds only those that the scene needs.
    by_entry_point: HashMap<&'static str, (wgpu::RenderPipeline, ShaderHandle)>,
}

impl ParticlePipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let source = [COLOR_WGSL, include_str!("particle.wgsl")].concat();
        Self {
            module: gpu.pipelines.create_module(wgpu::ShaderSource::Wgsl(source.into())),
            layout: PassBindings::layout(gpu, &[0, 1, 2]),
            by_entry_point: HashMap::new(),
        }
    }

    /// Builds the pipeline that `material` needs, unless it exists.
    pub fn build(&mut self, gpu: &Gpu, material: &ParticleMaterial, scene: &Scene, frame_format: TargetFormat) {
        self.by_entry_point.entry(entry_point(material, scene)).or_insert_with_key(|&fragment| {
            let shader = gpu.pipelines.add_shader(
                ShaderStage::new(&self.module, "vertex"),
                ShaderStage::new(&self.module, fragment),
                &[Some(&self.layout)],
            );
            let key = PipelineKey { vertices: SPRITE_VERTICES, ..PipelineKey::blending(&shader, frame_format) };
            (gpu.pipelines.get_or_build(&key), shader)
        });
    }

    /// Returns the pipeline of a material that was passed to `build`.
    pub fn get(&self, material: &ParticleMaterial, scene: &Scene) -> &wgpu::RenderPipeline {
        let (pipeline, _) = &self.by_entry_point[entry_point(material, scene)];
        pipeline
    }
}

/// Returns the fragment function of `particle.wgsl` that draws a material.
fn entry_point(material: &ParticleMaterial, scene: &Scene) -> &'static str {
    match material.refraction {
        Some(_) => "refracting",
        None if scene.textures[material.texture].is_animated() => "animated",
        None => "still",
    }
}
