//! Draws the shader layers of one output.

mod layer;
mod uniforms;

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{UVec2, Vec2, Vec4};
use layer::ShaderLayer;
use uniforms::Uniforms;
use walld_scene::{DrawItem, DrawableKind, Fill, ItemId, Scene};

use super::context::FrameContext;
use crate::resources::GpuShader;

#[derive(Default)]
pub struct ShaderRenderer {
    layers: BTreeMap<ItemId, ShaderLayer>,
    /// The user properties, which all layers share.
    properties: Option<wgpu::Buffer>,
    /// The memory that the buffers of all layers take.
    bytes: u64,
}

impl ShaderRenderer {
    /// Brings the uniforms and buffers of every shader layer in the list up to date.
    ///
    /// `effect_bytes` is the memory that the buffers of the output's effects take.
    pub fn prepare(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        context: FrameContext,
        effect_bytes: u64,
    ) -> Result<()> {
        let FrameContext { resources, list, viewport, .. } = context;
        if resources.shaders.is_empty() {
            return Ok(());
        }
        self.free_removed_layers(&resources.scene);
        let properties = self.upload_properties(context);
        for item in &list.items {
            let Fill::Shader(inputs) = &item.fill else { continue };
            let uniforms = Uniforms::new(item, inputs, list, viewport);
            let buffer_size = if resources.scene.shaders[inputs.shader].buffer_count() > 0 {
                Vec2::from(uniforms.resolution).round().as_uvec2().max(UVec2::ONE)
            } else {
                UVec2::ONE
            };
            let mut layer = match self.layers.remove(&item.id) {
                Some(layer) if layer.was_made_for(&resources.shaders[inputs.shader], buffer_size) => layer,
                outdated => {
                    self.bytes -= outdated.map_or(0, |layer| layer.bytes());
                    let layer = ShaderLayer::new(
                        resources,
                        inputs.shader,
                        buffer_size,
                        &properties,
                        self.bytes + effect_bytes,
                    )?;
                    self.bytes += layer.bytes();
                    layer
                }
            };
            layer.advance(encoder, resources, inputs, uniforms);
            self.layers.insert(item.id, layer);
        }
        Ok(())
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, shader: &GpuShader, item: &DrawItem) {
        if let Some(layer) = self.layers.get(&item.id) {
            layer.draw(pass, shader);
        }
    }

    /// Returns the memory that the buffers of all layers take.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Frees the layers that scripts have destroyed or moved. A hidden layer keeps its buffers, and goes on from them.
    fn free_removed_layers(&mut self, scene: &Scene) {
        self.layers.retain(|&id, layer| {
            let drawable = scene.draw_order.get(id).and_then(|&index| scene.layers[index].drawable.as_ref());
            drawable.is_some_and(
                |drawable| matches!(drawable.kind, DrawableKind::Shader(shader) if shader == layer.shader()),
            )
        });
        self.bytes = self.layers.values().map(ShaderLayer::bytes).sum();
    }

    fn upload_properties(&mut self, context: FrameContext) -> wgpu::Buffer {
        let gpu = &context.resources.gpu;
        let bytes = bytemuck::cast_slice(&context.list.properties);
        // A buffer that is bound must not be empty.
        let size = bytes.len().max(size_of::<Vec4>());
        // Every layer's bind groups refer to the buffer, so the layers go with it.
        if self.properties.as_ref().is_some_and(|buffer| buffer.size() != size as u64) {
            *self = Self::default();
        }
        let buffer = self.properties.get_or_insert_with(|| gpu.create_buffer(size, wgpu::BufferUsages::UNIFORM));
        gpu.queue.write_buffer(buffer, 0, bytes);
        buffer.clone()
    }
}
