//! Issues the draw calls of a pass, and keeps the vertices that differ from layer to layer and from frame to frame.

use std::collections::HashMap;
use std::sync::Arc;

use walld_scene::{PassShape, SceneSprite, StepGeometry};

use crate::gpu::{QUAD_VERTICES, VertexBuffer};
use crate::resources::GpuResources;

#[derive(Default)]
pub struct GeometryBuffers {
    /// The vertices that blend shapes have moved, keyed by mesh.
    shaped: HashMap<usize, Uploaded<Vec<(usize, f32)>>>,
    /// Keyed by particle definition.
    sprites: HashMap<usize, Uploaded<Arc<Vec<SceneSprite>>>>,
}

#[derive(Default)]
struct Uploaded<T> {
    /// What the buffer was filled from.
    source: T,
    buffer: VertexBuffer,
}

impl GeometryBuffers {
    pub fn upload(&mut self, resources: &GpuResources, shape: PassShape, geometry: &StepGeometry) {
        match (shape, geometry) {
            (PassShape::Mesh { model, mesh, .. }, StepGeometry::Mesh { shapes, .. }) if !shapes.is_empty() => {
                let uploaded = self.shaped.entry(mesh).or_default();
                if uploaded.source != *shapes {
                    uploaded.source.clone_from(shapes);
                    let vertices = resources.scene.models[model].shaped_vertices(mesh, shapes);
                    uploaded.buffer.write(&resources.gpu, bytemuck::cast_slice(&vertices));
                }
            }
            (PassShape::Sprites { definition }, StepGeometry::Sprites(sprites)) => {
                let uploaded = self.sprites.entry(definition).or_default();
                if uploaded.source != *sprites {
                    uploaded.source = sprites.clone();
                    uploaded.buffer.write(&resources.gpu, bytemuck::cast_slice(sprites));
                }
            }
            _ => {}
        }
    }

    /// The pipeline and its bindings must be set, and the geometry uploaded.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        resources: &GpuResources,
        shape: PassShape,
        geometry: &StepGeometry,
    ) {
        match (shape, geometry) {
            (PassShape::Mesh { model, mesh, .. }, StepGeometry::Mesh { indices, shapes }) => {
                let Some(stored) = &resources.meshes[model][mesh] else { return };
                stored.bind(pass);
                if !shapes.is_empty() {
                    self.shaped[&mesh].buffer.bind(pass);
                }
                for range in indices {
                    pass.draw_indexed(range.clone(), 0, 0..1);
                }
            }
            (PassShape::Sprites { definition }, StepGeometry::Sprites(sprites)) => {
                self.sprites[&definition].buffer.bind(pass);
                pass.draw(QUAD_VERTICES, 0..sprites.len() as u32);
            }
            _ => pass.draw(QUAD_VERTICES, 0..1),
        }
    }
}
