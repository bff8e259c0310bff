//! Finds the space that a posed model takes, without skinning its vertices.
//!
//! A skinned vertex lies between the places to which its bones would each take it. So the boxes around the vertices of
//! each bone, moved with their bones, hold the whole mesh between them.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use walld_format::mdl::Mesh;

use super::Rig;
use crate::transform::Aabb;

/// A vertex belongs to the capsule of a bone that has at least this weight on it.
const MIN_CAPSULE_WEIGHT: f32 = 0.5;

#[derive(Debug)]
pub(super) struct MeshBounds {
    /// The box around the stored vertices that each bone moves. `None` stands for no bone.
    moved_by: BTreeMap<Option<usize>, Aabb>,
    /// The same for the vertices that mainly follow each bone.
    owned_by: BTreeMap<Option<usize>, Aabb>,
    /// How far each blend shape moves a vertex along an axis at most.
    shape_reach: Vec<f32>,
}

/// Every point within `radius` of the line between two ends.
#[derive(Debug, Clone, Copy)]
pub struct Capsule {
    pub ends: [Vec3; 2],
    pub radius: f32,
}

impl MeshBounds {
    pub fn new(mesh: &Mesh) -> Self {
        let boxes = |min_weight: f32| {
            let mut boxes = BTreeMap::new();
            for vertex in &mesh.vertices {
                let bones = vertex.bones.into_iter().zip(vertex.weights).filter(|&(_, weight)| weight >= min_weight);
                let no_bone = (vertex.weights == [0.0; 4]).then_some(None);
                for bone in bones.map(|(bone, _)| Some(usize::from(bone))).chain(no_bone) {
                    let bounds = boxes.entry(bone).or_insert(Aabb::EMPTY);
                    *bounds = bounds.including(vertex.position);
                }
            }
            boxes
        };
        let reach = |deltas: &[Vec3]| deltas.iter().map(|delta| delta.abs().max_element()).fold(0.0, f32::max);
        Self {
            moved_by: boxes(f32::MIN_POSITIVE),
            owned_by: boxes(MIN_CAPSULE_WEIGHT),
            shape_reach: mesh.shapes.list.iter().map(|shape| reach(&shape.positions)).collect(),
        }
    }
}

impl Rig {
    /// Returns a box in the model's space that holds all that it draws.
    pub(crate) fn bounds(&self) -> Aabb {
        let mut all = Aabb::EMPTY;
        for (mesh, bounds) in self.drawn_meshes() {
            let shapes = self.active_shapes(mesh).into_iter();
            let margin = shapes.map(|(shape, weight)| bounds.shape_reach[shape] * weight.abs()).sum();
            for (&bone, stored) in &bounds.moved_by {
                let skin = self.skin_or_identity(bone);
                all = stored
                    .grown(margin)
                    .corners()
                    .map(|corner| skin.transform_point3(corner))
                    .fold(all, Aabb::including);
            }
        }
        all
    }

    /// Returns a capsule around the vertices of each bone, for a model that is at `to_scene`.
    pub(crate) fn capsules(&self, to_scene: Affine3A) -> impl Iterator<Item = Capsule> {
        self.drawn_meshes().flat_map(|(_, bounds)| &bounds.owned_by).map(move |(&bone, stored)| {
            let transform = to_scene * self.skin_or_identity(bone);
            let half_size = (stored.max - stored.min) / 2.0;
            let mut half_axes = Vec3::AXES.map(|axis| transform.transform_vector3(axis * half_size));
            half_axes.sort_by(|a, b| a.length().total_cmp(&b.length()));
            let [_, across, along] = half_axes;
            let center = transform.transform_point3(stored.min + half_size);
            let reach = along - along.normalize_or_zero() * across.length();
            Capsule { ends: [center - reach, center + reach], radius: across.length() }
        })
    }

    /// A puppet draws only its first mesh into the scene.
    fn drawn_meshes(&self) -> impl Iterator<Item = (usize, &MeshBounds)> {
        let count = if self.model.is_puppet { 1 } else { usize::MAX };
        self.model.bounds.iter().enumerate().take(count).filter(|&(mesh, _)| !self.model.is_channel_mesh(mesh))
    }

    fn skin_or_identity(&self, bone: Option<usize>) -> Affine3A {
        bone.map_or(Affine3A::IDENTITY, |bone| self.skin_of(bone))
    }
}
