//! Puppets and 3D models: meshes that bones move.
//!
//! A [`Model`] is a `.mdl` file, prepared for playback. A [`Rig`] is one running instance of it, which blends its
//! animation layers into a pose. The GPU does the skinning, so a tick costs the same however fine the mesh is.

mod animation_layer;
mod bounds;
mod clip;
mod parts;
mod physics;
mod pose;
mod rig;
mod shapes;

pub use animation_layer::{AnimationControls, AnimationLayer, AnimationLayerId, AnimationOptions};
pub(crate) use bounds::Capsule;
use bounds::MeshBounds;
pub use clip::Clip;
use glam::{Affine3A, Vec3};
pub(crate) use parts::{all_indices, enclosing_mask};
use physics::BonePhysics;
pub use rig::Rig;
use walld_base::limits;
use walld_format::mdl::{self, Attachment, BoneSample, Mdl, Mesh};

#[derive(Debug)]
pub struct Model {
    pub meshes: Vec<Mesh>,
    pub bones: Vec<Bone>,
    /// Each is on a bone that exists.
    pub attachments: Vec<Attachment>,
    pub clips: Vec<Clip>,
    pub(crate) is_puppet: bool,
    /// The samples of the clips. Several clips may be cut from one of these.
    recordings: Vec<mdl::Clip>,
    /// Indexed by mesh.
    bounds: Vec<MeshBounds>,
    /// The position of each mesh's first blend shape among those of all meshes, and last their total.
    first_shapes: Vec<usize>,
    /// The number of a puppet's texture channels.
    channel_count: usize,
}

#[derive(Debug)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// The transform from the stored vertices to the bone's own space.
    inverse_bind: Affine3A,
    rest: BoneSample,
    depth: i32,
    physics: Option<BonePhysics>,
}

impl Model {
    pub(crate) fn new(Mdl { mut meshes, skeleton, mut attachments, clips }: Mdl, is_puppet: bool) -> Self {
        let bones = prepare_bones(skeleton.bones, is_puppet);
        attachments.retain(|attachment| attachment.bone < bones.len());
        let mut channel_count = 0;
        let mut first_shapes = vec![0];
        for mesh in &mut meshes {
            if is_puppet && mesh.has_texture_channels() {
                channel_count = channel_count.max(prepare_channels(mesh));
            } else {
                prepare_vertices(mesh, bones.len(), is_puppet);
            }
            first_shapes.push(first_shapes[first_shapes.len() - 1] + mesh.shapes.list.len());
        }
        Self {
            bounds: meshes.iter().map(MeshBounds::new).collect(),
            clips: (0..clips.len()).filter_map(|clip| Clip::new(&clips, clip, is_puppet)).collect(),
            recordings: clips,
            meshes,
            bones,
            attachments,
            is_puppet,
            first_shapes,
            channel_count,
        }
    }

    pub(crate) fn has_physics(&self) -> bool {
        self.bones.iter().any(|bone| bone.physics.is_some())
    }

    /// Returns whether a mesh paints over a puppet's image, and so has channels in place of bones.
    pub(crate) fn is_channel_mesh(&self, mesh: usize) -> bool {
        self.is_puppet && self.meshes[mesh].has_texture_channels()
    }

    /// Returns the number of bones or channels that the vertices of a mesh can name.
    pub(crate) fn bone_count_of(&self, mesh: usize) -> usize {
        if self.is_channel_mesh(mesh) { self.channel_count } else { self.bones.len() }
    }

    /// Returns the names of the blend shapes of all meshes, in the order of a rig's weights.
    pub fn shape_names(&self) -> impl Iterator<Item = &str> {
        self.meshes.iter().flat_map(|mesh| &mesh.shapes.list).map(|shape| shape.name.as_str())
    }
}

fn prepare_bones(stored: Vec<mdl::Bone>, is_puppet: bool) -> Vec<Bone> {
    let mut bones: Vec<Bone> = Vec::new();
    for bone in stored {
        let from_parent = Some(bone.bind.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
        let rest = bone.rest.filter(|_| is_puppet).unwrap_or(bone.bind);
        let (scale, rotation, translation) = rest.to_scale_rotation_translation();
        let rotation = Some(rotation.normalize()).filter(|rotation| rotation.is_finite()).unwrap_or_default();
        bones.push(Bone {
            inverse_bind: bone.parent.map_or(from_parent, |parent| from_parent * bones[parent].inverse_bind),
            rest: BoneSample { translation: translation.into(), rotation, scale: scale.into() },
            physics: BonePhysics::read(&bone.settings),
            name: bone.name,
            parent: bone.parent,
            depth: bone.depth,
        });
    }
    bones
}

/// Leaves each vertex with weights that sum to 1 or to 0, on bones that exist. The bounds rely on that.
fn prepare_vertices(mesh: &mut Mesh, bone_count: usize, is_puppet: bool) {
    for vertex in &mut mesh.vertices {
        for (bone, weight) in vertex.bones.iter_mut().zip(&mut vertex.weights) {
            if usize::from(*bone) >= bone_count || *weight <= 0.0 {
                *bone = 0;
                *weight = 0.0;
            }
        }
        let sum: f32 = vertex.weights.iter().sum();
        vertex.weights = vertex.weights.map(|weight| weight / sum.max(f32::MIN_POSITIVE));
        if is_puppet && !mesh.has_normals {
            vertex.normal = Vec3::Z;
            vertex.tangent = [1.0, 0.0, 0.0, 1.0];
        }
    }
}

/// Lets each channel stand in for a bone that never moves, and whose opacity is the channel's weight. Returns the
/// number of channels.
fn prepare_channels(mesh: &mut Mesh) -> usize {
    let mut count = 0;
    for vertex in &mut mesh.vertices {
        let channel = vertex.bones[0].min(limits::BONES as u8 - 1);
        vertex.bones = [channel, 0, 0, 0];
        vertex.weights = [1.0, 0.0, 0.0, 0.0];
        count = count.max(usize::from(channel) + 1);
    }
    count
}
