//! Applies blend shapes to the vertices of a mesh.

use std::ops::Range;

use walld_format::mdl::Vertex;

use super::{Model, Rig};

/// Wallpaper Engine applies only the first so many shapes that have a weight.
const MAX_ACTIVE_SHAPES: usize = 11;

impl Rig {
    /// Returns the blend shapes of a mesh that apply, each with its weight.
    pub(crate) fn active_shapes(&self, mesh: usize) -> Vec<(usize, f32)> {
        let weights = self.pose.shape_weights[self.model.shapes_of(mesh)].iter().copied().enumerate();
        weights.filter(|&(_, weight)| weight != 0.0 && weight.is_finite()).take(MAX_ACTIVE_SHAPES).collect()
    }
}

impl Model {
    /// Returns the positions of a mesh's blend shapes among those of all meshes.
    pub(super) fn shapes_of(&self, mesh: usize) -> Range<usize> {
        self.first_shapes[mesh]..self.first_shapes[mesh + 1]
    }

    /// Returns the vertices of a mesh after the given blend shapes, each with its weight, have moved them.
    pub fn shaped_vertices(&self, mesh: usize, shapes: &[(usize, f32)]) -> Vec<Vertex> {
        let mesh = &self.meshes[mesh];
        let mut vertices = mesh.vertices.clone();
        for (index, vertex) in vertices.iter_mut().enumerate() {
            let delta = match mesh.shape_numbers.get(index) {
                Some(0) if self.is_puppet => continue,
                Some(&number) if self.is_puppet => number as usize - 1,
                _ => index,
            };
            for &(shape, weight) in shapes {
                let shape = &mesh.shapes.list[shape];
                vertex.position += shape.positions.get(delta).copied().unwrap_or_default() * weight;
                vertex.normal += shape.normals.get(delta).copied().unwrap_or_default() * weight;
                vertex.opacity *= shape.opacities.get(delta).map_or(1.0, |opacity| 1.0 + (opacity - 1.0) * weight);
            }
        }
        vertices
    }
}
