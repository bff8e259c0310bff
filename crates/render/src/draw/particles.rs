//! Draws the sprites of particle layers, with one instanced call for each batch.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec4};
use walld_scene::{DrawItem, ItemId, ParticleMaterial, Sampling, SpriteBatch};

use super::context::FrameContext;
use crate::gpu::{ChannelLayout, PassBindings, QUAD_VERTICES, SlotInput, VertexBuffer, range_flag};
use crate::resources::GpuResources;
use crate::viewport::pixels_to_clip;

/// The cutout of a material that has none. Its last number switches it off.
const NO_CUTOUT: Vec4 = Vec4::new(0.0, 1.0, 0.0, 0.0);
/// A vertex buffer for no more sprites than this is kept, however few it holds.
const MIN_SHRUNK_SPRITES: usize = 4096;

#[derive(Default)]
pub struct ParticleRenderer {
    layers: HashMap<ItemId, ParticleLayer>,
}

#[derive(Default)]
struct ParticleLayer {
    /// The sprites that the vertex buffers hold.
    uploaded: Arc<Vec<SpriteBatch>>,
    batches: Vec<GpuBatch>,
}

#[derive(Default)]
struct GpuBatch {
    sprites: VertexBuffer,
    /// The most sprites that the buffer has held.
    peak_count: usize,
    bindings: PassBindings,
}

impl ParticleRenderer {
    /// Frees the layers that have left the draw list.
    pub fn begin_frame(&mut self, context: FrameContext) {
        self.layers.retain(|&id, _| context.contains_item(id));
    }

    /// Uploads the sprites and the uniforms of an item. Does nothing for an item without sprites.
    pub fn prepare(&mut self, context: FrameContext, item: &DrawItem) {
        let resources = context.resources;
        let gpu = &*resources.gpu;
        let Some(pipelines) = &resources.particles else { return };
        let Some(batches) = item.geometry.sprites() else { return };
        let layer = self.layers.entry(item.id).or_default();
        let has_changed = layer.uploaded != *batches;
        layer.uploaded = batches.clone();
        layer.batches.resize_with(batches.len(), GpuBatch::default);
        for (SpriteBatch { material, sprites }, batch) in batches.iter().zip(&mut layer.batches) {
            if has_changed {
                // Otherwise layers that burst in turn would each keep their largest buffer.
                if batch.peak_count > MIN_SHRUNK_SPRITES.max(8 * sprites.len()) {
                    batch.sprites = VertexBuffer::default();
                    batch.peak_count = 0;
                }
                batch.peak_count = batch.peak_count.max(sprites.len());
                batch.sprites.write(gpu, bytemuck::cast_slice(sprites));
            }
            let first_page = |texture: usize| &resources.textures[texture].page(0).texture;
            let normal_map = material.refraction.and_then(|(normal_map, _)| normal_map).map(first_page);
            let scene = material.refraction.and(context.scene_texture()).map(|scene| &scene.texture);
            let inputs = [
                SlotInput { slot: 0, texture: first_page(material.texture), sampling: material.sampling },
                SlotInput { slot: 1, texture: normal_map.unwrap_or(gpu.black_texture()), sampling: material.sampling },
                SlotInput { slot: 2, texture: scene.unwrap_or(gpu.black_texture()), sampling: Sampling::LINEAR_CLAMP },
            ];
            batch.bindings.update(gpu, &pipelines.layout, &uniforms(context, material), &inputs);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, resources: &GpuResources, item: &DrawItem) {
        let Some(pipelines) = &resources.particles else { return };
        let Some(layer) = self.layers.get(&item.id) else { return };
        let Some(batches) = item.geometry.sprites() else { return };
        for (SpriteBatch { material, sprites }, batch) in batches.iter().zip(&layer.batches) {
            batch.sprites.bind(pass);
            batch.bindings.bind(pass, pipelines.get(material, &resources.scene));
            pass.draw(QUAD_VERTICES, 0..sprites.len() as u32);
        }
    }
}

/// Returns the value of `Batch` in `particle.wgsl`.
fn uniforms(FrameContext { resources, viewport, .. }: FrameContext, material: &ParticleMaterial) -> [Vec4; 5] {
    let to_clip = pixels_to_clip(viewport.size) * viewport.to_pixels();
    let (_, first_frame) = resources.scene.textures[material.texture].region(0);
    let frame_size = first_frame.matrix2.diagonal();
    // The small addend keeps rounding from losing a column.
    let columns = (frame_size.x.recip() + 0.01).floor().max(1.0);
    let channels = resources.textures[material.texture].channels();

    let (normal_map, refraction) = material.refraction.unwrap_or_default();
    let refraction = if normal_map.is_some() { refraction } else { 0.0 };
    // A normal map has x and y in green and red if it has two channels, and in alpha and green otherwise.
    let normal_channels = match normal_map.map(|texture| resources.textures[texture].channels()) {
        Some(ChannelLayout::GreyAndAlpha) => Vec2::new(1.0, 0.0),
        _ => Vec2::new(3.0, 1.0),
    };
    [
        (to_clip.matrix2.diagonal(), to_clip.translation).into(),
        (first_frame.translation, frame_size).into(),
        Vec4::new(
            columns,
            material.overbright,
            (material.blend as u32 + range_flag(&resources.scene)) as f32,
            (channels as u8).into(),
        ),
        material.cutout.map_or(NO_CUTOUT, |cutout| cutout.extend(1.0)),
        (normal_channels, refraction, 0.0).into(),
    ]
}
