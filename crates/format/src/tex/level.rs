//! Mip levels: where their bytes lie, and how to get pixels from them.

use std::ops::Range;

use image::RgbaImage;
use walld_base::limits;

use super::{Tex, Variant};
use crate::binary::Fields;
use crate::pixels::Pixels;
use crate::{Blob, ErrorKind, image as picture};

#[derive(Debug, Clone)]
pub struct Level {
    pub width: u32,
    pub height: u32,
    /// The size that the LZ4 block expands to, if it is one.
    unpacked: Option<u32>,
    stored: Range<u64>,
    patches: Vec<Patch>,
}

#[derive(Debug, Clone)]
struct Patch {
    group: u32,
    variant: u32,
    corner: [u32; 2],
    size: [u32; 2],
    encoded: bool,
    stored: Range<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub version: u32,
    pub volume: bool,
    pub patched: bool,
}

const BLEND_BY_ALPHA: u32 = 1;
const REPLACE_LEVEL: u32 = 2;
/// No LZ4 block expands further.
const LZ4_MAX_RATIO: u64 = 255;

pub(super) fn read_page(fields: &mut Fields, layout: Layout) -> Result<Vec<Level>, ErrorKind> {
    match fields.count(12)? {
        count @ 1..=32 => (0..count).map(|_| read_level(fields, layout)).collect(),
        count => Err(ErrorKind::broken(format!("a page in it has {count} mip levels"))),
    }
}

fn read_level(fields: &mut Fields, layout: Layout) -> Result<Level, ErrorKind> {
    let (width, height) = (fields.u32()?, fields.u32()?);
    picture::check_size(width, height)?;
    fields.skip(if layout.volume { 4 } else { 0 })?;
    let (packed, unpacked) = if layout.version >= 2 { (fields.u32()? != 0, fields.u32()?) } else { (false, 0) };
    let len = u64::from(fields.u32()?);
    if packed && u64::from(unpacked) > len * LZ4_MAX_RATIO {
        return Err(ErrorKind::broken(format!("{len} bytes of LZ4 cannot hold {unpacked}")));
    }
    let stored = fields.skip(len)?;
    let mut patches = Vec::new();
    for _ in 0..if layout.patched { fields.count(4)? } else { 0 } {
        for _ in 0..fields.count(32)? {
            let (group, variant) = (fields.u32()?, fields.u32()?);
            let (corner, size) = ([fields.u32()?, fields.u32()?], [fields.u32()?, fields.u32()?]);
            let (encoded, len) = (fields.i32()? >= 0, fields.u32()?);
            patches.push(Patch { group, variant, corner, size, encoded, stored: fields.skip(len.into())? });
        }
    }
    Ok(Level { width, height, unpacked: packed.then_some(unpacked), stored, patches })
}

impl Tex {
    /// The file in a video texture.
    pub fn video(&self, blob: &Blob) -> Result<Blob, ErrorKind> {
        let Level { stored, unpacked, .. } = &self.pages[0][0];
        let stored = blob.slice(stored.start, stored.end - stored.start)?;
        match unpacked.map(u64::from) {
            None => Ok(stored),
            Some(len) if len > limits::PACKED_VIDEO_BYTES => Err(ErrorKind::limit(
                "the size of its LZ4 video",
                format!("{} MiB", limits::PACKED_VIDEO_BYTES / limits::MIB),
            )),
            Some(len) => Ok(Blob::from_bytes(blob.name(), &unpack(&stored.bytes()?, len as usize)?)),
        }
    }

    /// Decodes a level with the `active` variants applied. Of a volume it gives the first slice.
    pub fn decode(&self, blob: &Blob, level: &Level, active: &[Variant]) -> Result<Pixels, ErrorKind> {
        let read = |range: &Range<u64>| blob.slice(range.start, range.end - range.start)?.bytes();
        let mut bytes = read(&level.stored)?;
        if let Some(len) = level.unpacked {
            bytes = unpack(&bytes, len as usize)?;
        }
        let pixels = self.pixels(bytes, [level.width, level.height], self.encoded)?;
        if active.is_empty() {
            return Ok(pixels);
        }

        let mut image = pixels.into_rgba();
        for patch in &level.patches {
            let variant = active.iter().find(|variant| (variant.group, variant.id) == (patch.group, patch.variant));
            let Some(&Variant { blend, .. }) = variant else { continue };
            let [width, height] = patch.size;
            if width > level.width || height > level.height {
                return Err(ErrorKind::broken("a patch in it is larger than its picture"));
            }
            let (mut bytes, raw_len) = (read(&patch.stored)?, self.format.byte_len(width, height) as usize);
            if level.unpacked.is_some() && !patch.encoded && bytes.len() != raw_len {
                bytes = unpack(&bytes, raw_len)?;
            }
            let corner = if blend & REPLACE_LEVEL == 0 { patch.corner } else { [0, 0] };
            let pixels = self.pixels(bytes, patch.size, patch.encoded)?.into_rgba();
            apply_patch(&mut image, &pixels, corner, blend == BLEND_BY_ALPHA);
        }
        Ok(image.into())
    }

    fn pixels(&self, mut bytes: Vec<u8>, [width, height]: [u32; 2], encoded: bool) -> Result<Pixels, ErrorKind> {
        if encoded {
            return Ok(picture::decode_embedded(&bytes, width, height)?.into());
        }
        let len = self.format.byte_len(width, height) as usize;
        if bytes.len() < len {
            return Err(ErrorKind::broken(format!("a {width}×{height} level has {} bytes, not {len}", bytes.len())));
        }
        bytes.truncate(len);
        Ok(Pixels { format: self.format, width, height, bytes })
    }
}

fn unpack(block: &[u8], len: usize) -> Result<Vec<u8>, ErrorKind> {
    lz4_flex::block::decompress(block, len).map_err(|error| ErrorKind::broken(format!("bad LZ4 data: {error}")))
}

fn apply_patch(image: &mut RgbaImage, patch: &RgbaImage, [left, top]: [u32; 2], by_alpha: bool) {
    for (x, y, new) in patch.enumerate_pixels() {
        let Some(old) = image.get_pixel_mut_checked(left.saturating_add(x), top.saturating_add(y)) else { continue };
        let alpha = u32::from(new[3]);
        let mix =
            |channel: usize| ((u32::from(new[channel]) * alpha + u32::from(old[channel]) * (255 - alpha)) / 255) as u8;
        old.0 = if by_alpha { [mix(0), mix(1), mix(2), old[3].max(new[3])] } else { new.0 };
    }
}
