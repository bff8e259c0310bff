//! Reads the blend shapes of a `.mdl` file, which move single vertices before the bones do.

use glam::Vec3;
use walld_base::limits;

use super::mesh::Mesh;
use super::reader::{MdlReader, within_limit};
use crate::ErrorKind;

// The flags of a mesh that add to each of its shapes.
const HAS_NORMALS: u32 = 0x400;
const HAS_TANGENTS: u32 = 0x800;
const HAS_OPACITY: u32 = 0x1000;
const HAS_BONE_RULE: u32 = 0x2000;

const BONE_RULE_BYTES: u64 = 16;
/// The length of the longest difference of two normals that a file can store.
const NORMAL_SCALE: f32 = 3.465;
const DELTA_LIMIT: (&str, usize) = ("deltas", limits::MESH_VERTICES);

#[derive(Debug, Default)]
pub struct BlendShapes {
    pub list: Vec<BlendShape>,
    /// Whether a shape's weight is meant to fade with the distance from a bone.
    pub has_bone_rules: bool,
}

/// Any of the lists may be shorter than the mesh needs, or empty.
#[derive(Debug, Default)]
pub struct BlendShape {
    pub name: String,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub opacities: Vec<f32>,
}

pub(super) fn read_all(reader: &mut MdlReader, meshes: &mut [Mesh]) -> Result<(), ErrorKind> {
    let mut total = 0;
    for mesh in meshes {
        let count = reader.short_count()?;
        total = within_limit(total + count, "blend shapes", limits::BLEND_SHAPES)?;
        if count > 0 {
            let scale = reader.number()?;
            let _vertex_count = reader.binary.u32()?;
            let list = reader.repeat(count, |reader| read_shape(reader, mesh.flags, scale))?;
            mesh.shapes = BlendShapes { list, has_bone_rules: mesh.flags & HAS_BONE_RULE != 0 };
        }
    }
    Ok(())
}

fn read_shape(reader: &mut MdlReader, flags: u32, scale: f32) -> Result<BlendShape, ErrorKind> {
    let _id = reader.binary.u64()?;
    let mut shape =
        BlendShape { name: reader.text()?, positions: read_deltas(reader, scale)?, ..BlendShape::default() };
    if flags & HAS_NORMALS != 0 {
        shape.normals = read_deltas(reader, NORMAL_SCALE)?;
    }
    if flags & HAS_TANGENTS != 0 {
        reader.skip_list(1)?;
    }
    if flags & HAS_OPACITY != 0 {
        shape.opacities = reader.records(2, DELTA_LIMIT, fraction)?;
    }
    if flags & HAS_BONE_RULE != 0 {
        reader.binary.skip(BONE_RULE_BYTES)?;
    }
    Ok(shape)
}

fn read_deltas(reader: &mut MdlReader, scale: f32) -> Result<Vec<Vec3>, ErrorKind> {
    reader.records(6, DELTA_LIMIT, |bytes| Vec3::from([0, 2, 4].map(|start| fraction(&bytes[start..]))) * scale)
}

fn fraction(bytes: &[u8]) -> f32 {
    f32::from(i16::from_le_bytes([bytes[0], bytes[1]])) / f32::from(i16::MAX)
}
