//! Reads the bones of a `.mdl` file, and the points on them that other layers attach to.

use glam::Affine3A;
use walld_base::limits;

use super::reader::{MdlReader, within_limit};
use crate::ErrorKind;

// The first version of the section that has each field.
const CONSTRAINTS_SINCE: u32 = 2;
const DEPTHS_SINCE: u32 = 3;
const RULE_FLAGS_SINCE: u32 = 4;

/// The flag of a blend rule that adds a range to it.
const RULE_HAS_RANGE: u32 = 0x2;
const MATRIX_BYTES: u64 = 64;
/// The half extents and the matrix of the box around a bone.
const BONE_BOX_BYTES: u64 = 12 + MATRIX_BYTES;

#[derive(Debug, Default)]
pub struct Skeleton {
    pub bones: Vec<Bone>,
    /// The number of targets for inverse kinematics.
    pub controller_count: usize,
    pub blend_rule_count: usize,
    pub has_inverse_kinematics: bool,
}

#[derive(Debug)]
pub struct Bone {
    pub name: String,
    /// A parent comes before its children.
    pub parent: Option<usize>,
    /// The pose in which the vertices are stored, relative to the parent.
    pub bind: Affine3A,
    /// The pose without any clip, if that is not `bind`.
    pub rest: Option<Affine3A>,
    /// JSON that describes the bone's physics. It is often empty.
    pub settings: String,
    pub depth: i32,
}

#[derive(Debug)]
pub struct Attachment {
    pub name: String,
    pub bone: usize,
    /// The place relative to the bone.
    pub transform: Affine3A,
}

impl Skeleton {
    pub(super) fn read(reader: &mut MdlReader, version: u32) -> Result<Self, ErrorKind> {
        let count = reader.count("bones", limits::BONES)?;
        let mut skeleton = Self { bones: reader.repeat(count, Bone::read)?, ..Self::default() };
        if skeleton.bones.iter().enumerate().any(|(index, bone)| bone.parent.is_some_and(|parent| parent >= index)) {
            return Err(ErrorKind::invalid("a bone in it comes before its parent"));
        }
        if version >= CONSTRAINTS_SINCE {
            skeleton.read_rest_pose(reader)?;
            skeleton.blend_rule_count = skip_blend_rules(reader, version)?;
            skeleton.has_inverse_kinematics = skip_inverse_kinematics(reader)?;
            // The boxes around the bones, and then the bones in the order of their depth.
            for record_bytes in [BONE_BOX_BYTES, 4] {
                if reader.is_present()? {
                    reader.binary.skip(count as u64 * record_bytes)?;
                }
            }
        }
        if version >= DEPTHS_SINCE && reader.is_present()? {
            for bone in &mut skeleton.bones {
                bone.depth = reader.binary.i32()?;
            }
        }
        Ok(skeleton)
    }

    fn read_rest_pose(&mut self, reader: &mut MdlReader) -> Result<(), ErrorKind> {
        self.controller_count = reader.short_count()?;
        for _ in 0..self.controller_count {
            reader.text()?;
            reader.binary.skip(8 + MATRIX_BYTES)?;
        }
        if reader.is_present()? {
            for bone in &mut self.bones {
                bone.rest = Some(reader.matrix()?);
            }
            reader.binary.skip(self.controller_count as u64 * MATRIX_BYTES)?;
        }
        Ok(())
    }
}

impl Bone {
    fn read(reader: &mut MdlReader) -> Result<Self, ErrorKind> {
        let name = reader.text()?;
        let _flags = reader.binary.u32()?;
        let parent = usize::try_from(reader.binary.i32()?).ok();
        if u64::from(reader.binary.u32()?) != MATRIX_BYTES {
            return Err(ErrorKind::invalid("a bone in it has no matrix"));
        }
        Ok(Self { name, parent, bind: reader.matrix()?, settings: reader.text()?, rest: None, depth: 0 })
    }
}

/// Returns how many there are.
fn skip_blend_rules(reader: &mut MdlReader, version: u32) -> Result<usize, ErrorKind> {
    let count = reader.binary.count(12)?;
    for _ in 0..count {
        reader.binary.skip(12)?;
        if version >= RULE_FLAGS_SINCE && reader.binary.u32()? & RULE_HAS_RANGE != 0 {
            reader.binary.skip(8)?;
        }
    }
    Ok(count as usize)
}

/// Returns whether there is any chain of bones.
fn skip_inverse_kinematics(reader: &mut MdlReader) -> Result<bool, ErrorKind> {
    let skip_short_list = |reader: &mut MdlReader, record_bytes: u64| {
        let count = reader.short_count()?;
        reader.binary.skip(count as u64 * record_bytes).map(|_| count)
    };
    for _ in 0..skip_short_list(reader, 4)? {
        skip_short_list(reader, 16)?;
    }
    let chain_count = reader.short_count()?;
    for _ in 0..chain_count {
        reader.binary.skip(4)?;
        reader.skip_list(4)?;
        for _ in 0..reader.short_count()? {
            reader.binary.skip(4)?;
            for _ in 0..reader.short_count()? {
                reader.binary.skip(16)?;
                skip_short_list(reader, 4)?;
            }
        }
    }
    Ok(chain_count > 0)
}

pub(super) fn read_attachments(reader: &mut MdlReader) -> Result<Vec<Attachment>, ErrorKind> {
    let count = within_limit(reader.short_count()?, "attachments", limits::CLIPS)?;
    reader.repeat(count, |reader| {
        Ok(Attachment { bone: reader.short_count()?, name: reader.text()?, transform: reader.matrix()? })
    })
}
