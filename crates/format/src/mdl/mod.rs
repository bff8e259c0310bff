//! Reads `.mdl` files, which hold the meshes, the skeleton and the clips of a puppet or a 3D model.
//!
//! The meshes come first. Sections follow, each with a tag and the offset of its end, so unknown ones can be skipped.

mod clip;
mod mesh;
mod reader;
mod shapes;
mod skeleton;
#[cfg(test)]
mod tests;
mod vertex;

pub use clip::{BoneSample, Clip, ClipEvent, Cut};
pub use mesh::{ClippingMask, Mesh, Part};
use reader::MdlReader;
pub use shapes::{BlendShape, BlendShapes};
pub use skeleton::{Attachment, Bone, Skeleton};
pub use vertex::Vertex;
use walld_base::limits;
use walld_base::memory::MemoryBudget;

use crate::{Blob, ErrorKind};

/// The newest version whose layout is known.
const LAST_VERSION: u32 = 23;
/// A tag is four letters, four digits and a NUL.
const TAG_BYTES: usize = 9;
/// A section starts with its tag and the offset of its end.
const SECTION_HEADER_BYTES: u64 = TAG_BYTES as u64 + 4;

#[derive(Debug, Default)]
pub struct Mdl {
    pub meshes: Vec<Mesh>,
    pub skeleton: Skeleton,
    pub attachments: Vec<Attachment>,
    pub clips: Vec<Clip>,
}

impl Mdl {
    /// Counts all that it keeps against `memory`, before that is allocated.
    pub fn read(blob: &Blob, memory: &MemoryBudget) -> Result<Self, ErrorKind> {
        let mut reader = MdlReader::new(blob, memory);
        let version = match parse_tag(reader.binary.array()?) {
            Some((name, version)) if &name == b"MDLV" => version,
            _ => return Err(ErrorKind::invalid("this is not a model: it does not start with MDLV")),
        };
        if version > LAST_VERSION {
            return Err(ErrorKind::Unsupported(format!("a model of version {version}")));
        }
        let default_format = reader.binary.u32()?;
        let skin_count = reader.count("skins", limits::MESHES)?;
        let mesh_count = reader.count("meshes", limits::MESHES)?;
        let meshes = reader.repeat(mesh_count, |reader| Mesh::read(reader, version, default_format, skin_count))?;
        let mut model = Self { meshes, ..Self::default() };
        model.read_sections(&mut reader)?;
        Ok(model)
    }

    /// Old files end in padding, or in a tag without a valid offset. Either ends the sections, and is no error.
    fn read_sections(&mut self, reader: &mut MdlReader) -> Result<(), ErrorKind> {
        while reader.binary.remaining() >= SECTION_HEADER_BYTES {
            let Some((name, version)) = parse_tag(reader.binary.array()?) else { break };
            let length = u64::from(reader.binary.u32()?).checked_sub(reader.binary.position());
            let is_needed = matches!(&name, b"MDLS" | b"MDAT" | b"MDLA" | b"MDMP");
            let end = match length {
                Some(length) if length <= reader.binary.remaining() => reader.binary.position() + length,
                Some(_) if is_needed => return Err(ErrorKind::truncated()),
                _ => break,
            };
            match &name {
                b"MDLS" => self.skeleton = Skeleton::read(reader, version)?,
                b"MDAT" => self.attachments = skeleton::read_attachments(reader)?,
                b"MDLA" => {
                    let count = reader.count("clips", limits::CLIPS)?;
                    let read_clip =
                        |reader: &mut MdlReader| Clip::read(reader, version, &self.skeleton, self.meshes.len());
                    self.clips = reader.repeat(count, read_clip)?;
                }
                b"MDMP" => shapes::read_all(reader, &mut self.meshes)?,
                _ => {}
            }
            let rest = end.checked_sub(reader.binary.position());
            reader.binary.skip(rest.ok_or(ErrorKind::invalid("a section in it runs past its own end"))?)?;
        }
        Ok(())
    }
}

/// Splits a tag such as `MDLV0023` into its name and its version.
fn parse_tag(tag: [u8; TAG_BYTES]) -> Option<([u8; 4], u32)> {
    let (name, rest) = tag.split_first_chunk()?;
    Some((*name, str::from_utf8(rest.strip_suffix(&[0])?).ok()?.parse().ok()?))
}
