//! Reads the table of a page's mip levels, which says where their bytes are.

use std::ops::Range;

use crate::ErrorKind;
use crate::binary::BinaryReader;
use crate::image::check_size;

const MAX_LEVELS: u32 = 32;
/// No LZ4 block expands by more than this factor.
const LZ4_MAX_RATIO: u64 = 255;
// The smallest size of each kind of record, which bounds how many a file can hold.
const MIN_LEVEL_BYTES: u64 = 12;
const MIN_PATCH_GROUP_BYTES: u64 = 4;
const MIN_PATCH_BYTES: u64 = 32;

#[derive(Debug, Clone)]
pub struct MipLevel {
    pub width: u32,
    pub height: u32,
    /// The number of slices, which is 1 except in a volume.
    pub(super) depth: u32,
    /// The size after decompression, if the level is an LZ4 block.
    pub(super) decompressed_len: Option<u32>,
    /// The range of the level's bytes in the file.
    pub(super) byte_range: Range<u64>,
    pub(super) patches: Vec<Patch>,
}

/// A rectangle of pixels that a variant draws over a level.
#[derive(Debug, Clone)]
pub(super) struct Patch {
    pub group: u32,
    /// The id of the variant within its group.
    pub variant: u32,
    pub corner: [u32; 2],
    pub size: [u32; 2],
    /// Whether the bytes are an image file and not raw pixels.
    pub is_image_file: bool,
    pub byte_range: Range<u64>,
}

/// Says which optional fields a level has.
#[derive(Clone, Copy)]
pub(super) struct LevelLayout {
    /// The version in the `TEXB` tag.
    pub version: u32,
    pub has_depth: bool,
    pub has_patches: bool,
}

impl MipLevel {
    pub(super) fn stored_len(&self) -> u64 {
        self.byte_range.end - self.byte_range.start
    }
}

pub(super) fn read_page(reader: &mut BinaryReader, layout: LevelLayout) -> Result<Vec<MipLevel>, ErrorKind> {
    match reader.count(MIN_LEVEL_BYTES)? {
        count @ 1..=MAX_LEVELS => (0..count).map(|_| read_level(reader, layout)).collect(),
        count => Err(ErrorKind::invalid(format!("a page in it has {count} mip levels"))),
    }
}

fn read_level(reader: &mut BinaryReader, layout: LevelLayout) -> Result<MipLevel, ErrorKind> {
    let width = reader.u32()?;
    let height = reader.u32()?;
    check_size(width, height)?;
    let depth = if layout.has_depth { reader.u32()?.max(1) } else { 1 };
    let mut decompressed_len = None;
    if layout.version >= 2 {
        let is_lz4 = reader.u32()? != 0;
        let len = reader.u32()?;
        decompressed_len = is_lz4.then_some(len);
    }
    let len = u64::from(reader.u32()?);
    if let Some(decompressed_len) = decompressed_len
        && u64::from(decompressed_len) > len * LZ4_MAX_RATIO
    {
        return Err(ErrorKind::invalid(format!("{len} bytes of LZ4 cannot hold {decompressed_len}")));
    }
    let byte_range = reader.skip(len)?;
    let mut patches = Vec::new();
    if layout.has_patches {
        for _ in 0..reader.count(MIN_PATCH_GROUP_BYTES)? {
            for _ in 0..reader.count(MIN_PATCH_BYTES)? {
                patches.push(read_patch(reader)?);
            }
        }
    }
    Ok(MipLevel { width, height, depth, decompressed_len, byte_range, patches })
}

fn read_patch(reader: &mut BinaryReader) -> Result<Patch, ErrorKind> {
    let group = reader.u32()?;
    let variant = reader.u32()?;
    let corner = [reader.u32()?, reader.u32()?];
    let size = [reader.u32()?, reader.u32()?];
    let codec = reader.i32()?;
    let len = reader.u32()?;
    Ok(Patch { group, variant, corner, size, is_image_file: codec >= 0, byte_range: reader.skip(len.into())? })
}
