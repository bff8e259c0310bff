//! Reads one mesh of a `.mdl` file, with the parts and the clipping masks that a puppet has.

use std::ops::Range;

use walld_base::limits;

use super::reader::{MdlReader, integers};
use super::shapes::BlendShapes;
use super::vertex::{Vertex, VertexFormat};
use crate::ErrorKind;

// The flags of a mesh.
const WIDE_INDICES: u32 = 0x1;
const TEXTURE_CHANNELS: u32 = 0x2;
const BONE_OPACITY: u32 = 0x4;
const ANIMATED_ORDER: u32 = 0x8;

// The flags of a clipping mask.
const ADDITIVE: u32 = 0x1;
const INVERTED: u32 = 0x2;
const HIDES_MASKING_PARTS: u32 = 0x4;
const KEEPS_ORDER: u32 = 0x8;

// The first version that has each field.
const FLAGS_SINCE: u32 = 4;
const FORMAT_SINCE: u32 = 15;
const BOUNDS_SINCE: u32 = 17;
const PARTS_SINCE: u32 = 21;
const MASKS_SINCE: u32 = 23;

const BOUNDS_BYTES: u64 = 24;
const PART_BYTES: usize = 16;

#[derive(Debug, Default)]
pub struct Mesh {
    /// The path of a material for each skin.
    pub materials: Vec<String>,
    pub vertices: Vec<Vertex>,
    /// Three for each triangle. Each is in range.
    pub indices: Vec<u32>,
    /// On a puppet, the delta of a blend shape that each vertex uses, counted from 1. It may be empty.
    pub shape_numbers: Vec<u32>,
    pub has_normals: bool,
    pub has_dropped_attributes: bool,
    pub parts: Vec<Part>,
    pub masks: Vec<ClippingMask>,
    pub shapes: BlendShapes,
    pub(super) flags: u32,
}

/// The triangles that a puppet reorders and clips together.
#[derive(Debug, Clone)]
pub struct Part {
    pub bone: usize,
    pub depth_offset: i32,
    /// This lies within the mesh's indices.
    pub indices: Range<u32>,
}

/// Shows some parts of a puppet only where other parts are.
#[derive(Debug, Clone)]
pub struct ClippingMask {
    pub texture: String,
    /// Both lists are sorted, and hold only parts that exist.
    pub clipped_parts: Vec<usize>,
    pub masking_parts: Vec<usize>,
    pub is_additive: bool,
    pub is_inverted: bool,
    pub hides_masking_parts: bool,
    /// Otherwise the clipped parts are drawn directly after the last masking part.
    pub keeps_order: bool,
}

impl Mesh {
    pub(super) fn read(
        reader: &mut MdlReader,
        version: u32,
        default_format: u32,
        skin_count: usize,
    ) -> Result<Self, ErrorKind> {
        let mut mesh = Self { materials: reader.repeat(skin_count, MdlReader::text)?, ..Self::default() };
        if version >= FLAGS_SINCE {
            mesh.flags = reader.binary.u32()?;
        }
        if mesh.has_texture_channels() {
            let _channel_rows = reader.binary.u32()?;
        }
        if version >= BOUNDS_SINCE {
            reader.binary.skip(BOUNDS_BYTES)?;
        }
        let format = VertexFormat::new(if version >= FORMAT_SINCE { reader.binary.u32()? } else { default_format })?;
        mesh.read_triangles(reader, &format)?;
        if version >= PARTS_SINCE {
            mesh.read_parts(reader)?;
        }
        if version >= MASKS_SINCE {
            let count = reader.count("clipping masks", limits::CLIPPING_MASKS)?;
            mesh.masks = reader.repeat(count, |reader| ClippingMask::read(reader, mesh.parts.len()))?;
        }
        Ok(mesh)
    }

    /// Returns whether the mesh paints other pictures over a puppet's image.
    pub fn has_texture_channels(&self) -> bool {
        self.flags & TEXTURE_CHANNELS != 0
    }

    pub fn has_bone_opacity(&self) -> bool {
        self.flags & BONE_OPACITY != 0
    }

    pub fn has_animated_order(&self) -> bool {
        self.flags & ANIMATED_ORDER != 0
    }

    fn read_triangles(&mut self, reader: &mut MdlReader, format: &VertexFormat) -> Result<(), ErrorKind> {
        self.has_normals = format.has_normals();
        self.has_dropped_attributes = format.has_dropped_attributes();
        self.vertices = reader.records(format.vertex_bytes(), ("vertices", limits::MESH_VERTICES), |bytes| {
            let (vertex, shape_number) = format.decode(bytes);
            self.shape_numbers.extend(shape_number.map(|number| number.round() as u32));
            vertex
        })?;
        reader.charge::<u32>(self.shape_numbers.capacity())?;
        let index_bytes = if self.flags & WIDE_INDICES == 0 { 2 } else { 4 };
        self.indices = reader.records(index_bytes, ("indices", limits::MESH_INDICES), |bytes| match *bytes {
            [low, high] => u16::from_le_bytes([low, high]).into(),
            _ => integers::<1>(bytes)[0],
        })?;
        if self.indices.iter().any(|&index| index as usize >= self.vertices.len()) {
            return Err(ErrorKind::invalid("a triangle in it names a vertex that does not exist"));
        }
        Ok(())
    }

    fn read_parts(&mut self, reader: &mut MdlReader) -> Result<(), ErrorKind> {
        // Only the editor needs the positions of the loose parts.
        if reader.is_present()? {
            reader.binary.u32()?;
            reader.skip_list(1)?;
        }
        if reader.is_present()? {
            self.parts = reader.records(PART_BYTES, ("parts", limits::MESH_PARTS), |bytes| {
                let [bone, depth_offset, first, count] = integers(bytes);
                Part {
                    bone: bone as usize,
                    depth_offset: depth_offset as i32,
                    indices: first..first.saturating_add(count),
                }
            })?;
        }
        let index_count = self.indices.len();
        // Parts that overlap could make a small file draw its triangles thousands of times.
        if self.parts.iter().any(|part| part.indices.end as usize > index_count)
            || self.parts.iter().map(|part| part.indices.len()).sum::<usize>() > index_count
        {
            return Err(ErrorKind::invalid("its parts have more triangles than its mesh"));
        }
        Ok(())
    }
}

impl ClippingMask {
    fn read(reader: &mut MdlReader, part_count: usize) -> Result<Self, ErrorKind> {
        let _id = reader.binary.u64()?;
        let texture = reader.text()?;
        let flags = reader.binary.u32()?;
        let mut read_parts = || -> Result<_, ErrorKind> {
            let count = reader.count("parts", limits::MESH_PARTS)?;
            let mut parts = reader.repeat(count, MdlReader::index)?;
            parts.retain(|&part| part < part_count);
            parts.sort_unstable();
            parts.dedup();
            Ok(parts)
        };
        Ok(Self {
            texture,
            clipped_parts: read_parts()?,
            masking_parts: read_parts()?,
            is_additive: flags & ADDITIVE != 0,
            is_inverted: flags & INVERTED != 0,
            hides_masking_parts: flags & HIDES_MASKING_PARTS != 0,
            keeps_order: flags & KEEPS_ORDER != 0,
        })
    }
}
