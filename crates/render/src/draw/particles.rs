//! Draws the sprites of particle layers, one instanced call to a batch.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use walld_scene::{DrawItem, DrawList, Material, Sampling, Scene, Sprite, SpriteBatch};

use super::binding::{self, Binding};
use super::paint::Frame;
use super::pipeline::{FRAME_TARGET, to_clip, write_growing};
use super::textures::Reading;
use super::{Gpu, GpuResources};

pub struct ParticlePipelines {
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    /// Those that the scene needs.
    by_shading: HashMap<&'static str, wgpu::RenderPipeline>,
}

/// Of one output.
#[derive(Default)]
pub struct Particles {
    /// By the id of the quad.
    layers: HashMap<usize, Layer>,
}

#[derive(Default)]
struct Layer {
    drawn: Arc<Vec<SpriteBatch>>,
    /// Each batch's sprites, and its uniforms and textures.
    batches: Vec<(Option<wgpu::Buffer>, Binding)>,
}

impl ParticlePipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let source = wgpu::ShaderSource::Wgsl(
            concat!(include_str!("../gpu/color.wgsl"), include_str!("../resources/particle.wgsl")).into(),
        );
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Self { module, layout: binding::layout(gpu, &[0, 1, 2]), by_shading: HashMap::new() }
    }

    pub fn add(&mut self, gpu: &Gpu, material: &Material, scene: &Scene) {
        let sprites = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Sprite>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x3],
        })];
        self.by_shading.entry(shading(material, scene)).or_insert_with_key(|name| {
            let stages = [(&self.module, "place"), (&self.module, name)];
            gpu.pipeline.build(stages, &sprites, &[Some(&self.layout)], FRAME_TARGET)
        });
    }
}

/// A fragment function of `particle.wgsl`.
fn shading(material: &Material, scene: &Scene) -> &'static str {
    match material.refraction {
        Some(_) => "refracting",
        None if scene.textures[material.texture].is_animated() => "animated",
        None => "still",
    }
}

impl Particles {
    pub fn forget_all_but(&mut self, list: &DrawList) {
        self.layers.retain(|id, _| list.items.binary_search_by_key(id, |quad| quad.id).is_ok());
    }

    pub fn prepare(&mut self, frame @ Frame { art, .. }: Frame, quad: &DrawItem) {
        let (Some(pipelines), Some(batches)) = (&art.particles, quad.geometry.sprites()) else { return };
        let layer = self.layers.entry(quad.id).or_default();
        let has_moved = std::mem::replace(&mut layer.drawn, batches.clone()) != *batches;
        layer.batches.resize_with(batches.len(), Default::default);
        for (batch, (buffer, binding)) in batches.iter().zip(&mut layer.batches) {
            if has_moved {
                write_growing(&art.gpu, buffer, bytemuck::cast_slice(&batch.sprites));
            }
            let (material, blank) = (&batch.material, art.gpu.blank());
            let normals = material
                .refraction
                .and_then(|(normals, _)| normals)
                .map(|normals| art.textures[normals].page_texture(0));
            let framebuffer = frame.below.map(|(sheet, _)| &sheet.texture).filter(|_| material.refraction.is_some());
            let inputs = [
                (0, art.textures[material.texture].page_texture(0), material.sampling),
                (1, normals.unwrap_or(blank), material.sampling),
                (2, framebuffer.unwrap_or(blank), Sampling::SMOOTH),
            ];
            binding.update(&art.gpu, &pipelines.layout, &uniforms(frame, material), &inputs);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, art: &GpuResources, quad: &DrawItem) {
        let (Some(pipelines), Some(layer), Some(batches)) =
            (&art.particles, self.layers.get(&quad.id), quad.geometry.sprites())
        else {
            return;
        };
        for (batch, (buffer, binding)) in batches.iter().zip(&layer.batches) {
            buffer.iter().for_each(|buffer| pass.set_vertex_buffer(0, buffer.slice(..)));
            binding.draw(
                pass,
                &pipelines.by_shading[shading(&batch.material, &art.scene)],
                0..batch.sprites.len() as u32,
            );
        }
    }
}

/// `SpriteBatch` in `particle.wgsl`.
fn uniforms(Frame { art, view, .. }: Frame, material: &Material) -> [Vec4; 5] {
    let to_clip = to_clip(view.size) * view.to_pixels();
    let first_frame = art.scene.textures[material.texture].region(0).1;
    let (frame_size, reading) = (first_frame.matrix2.diagonal(), art.textures[material.texture].reading());
    let (normals, refraction) = material.refraction.unwrap_or_default();
    let channels = match normals.map(|normals| art.textures[normals].reading()) {
        Some(Reading::GreyAndAlpha) => Vec2::new(1.0, 0.0),
        _ => Vec2::new(3.0, 1.0),
    };
    [
        (to_clip.matrix2.diagonal(), to_clip.translation).into(),
        (first_frame.translation, frame_size).into(),
        Vec4::new(
            (frame_size.x.recip() + 0.01).floor().max(1.0),
            material.overbright,
            (material.blend as u8).into(),
            (reading as u8).into(),
        ),
        material.cutout.map_or(Vec3::Y.extend(0.0), |cutout| cutout.extend(1.0)),
        (channels, if normals.is_some() { refraction } else { 0.0 }, 0.0).into(),
    ]
}
