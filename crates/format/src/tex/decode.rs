//! Turns the stored bytes of a mip level into pixels, or into a video file.

use std::ops::Range;

use image::RgbaImage;
use walld_base::limits;

use super::{MipLevel, Tex, Variant};
use crate::image::decode_embedded;
use crate::pixels::Pixels;
use crate::{Blob, ErrorKind};

// The values of a variant's `blend`. With 0, a patch replaces its rectangle.
const BLEND_BY_ALPHA: u32 = 1;
const REPLACE_LEVEL: u32 = 2;

impl Tex {
    /// Returns the MP4 file inside a video texture.
    pub fn video(&self, blob: &Blob) -> Result<Blob, ErrorKind> {
        let level = &self.pages[0][0];
        let stored = slice(blob, &level.byte_range)?;
        match level.decompressed_len.map(u64::from) {
            None => Ok(stored),
            Some(len) if len > limits::PACKED_VIDEO_BYTES => Err(ErrorKind::limit(
                "the size of its LZ4 video",
                format!("{} MiB", limits::PACKED_VIDEO_BYTES / limits::MIB),
            )),
            Some(len) => Ok(Blob::from_bytes(blob.name(), &decompress(&stored.bytes()?, len as usize)?)),
        }
    }

    /// Decodes a level with the patches of the `active` variants applied. For a volume, it returns the first slice.
    pub fn decode(&self, blob: &Blob, level: &MipLevel, active: &[Variant]) -> Result<Pixels, ErrorKind> {
        let mut bytes = slice(blob, &level.byte_range)?.bytes()?;
        if let Some(len) = level.decompressed_len {
            bytes = decompress(&bytes, len as usize)?;
        }
        let pixels = self.to_pixels(bytes, [level.width, level.height], self.is_image_file)?;
        if active.is_empty() {
            return Ok(pixels);
        }

        let mut image = pixels.into_rgba();
        for patch in &level.patches {
            let variant = active.iter().find(|variant| (variant.group, variant.id) == (patch.group, patch.variant));
            let Some(&Variant { blend, .. }) = variant else { continue };
            let [width, height] = patch.size;
            if width > level.width || height > level.height {
                return Err(ErrorKind::invalid("a patch in it is larger than its picture"));
            }
            let mut bytes = slice(blob, &patch.byte_range)?.bytes()?;
            let raw_len = self.format.byte_len(width, height) as usize;
            // A patch has no LZ4 flag of its own, so it counts as compressed unless it has the raw length.
            if level.decompressed_len.is_some() && !patch.is_image_file && bytes.len() != raw_len {
                bytes = decompress(&bytes, raw_len)?;
            }
            let corner = if blend & REPLACE_LEVEL == 0 { patch.corner } else { [0, 0] };
            let pixels = self.to_pixels(bytes, patch.size, patch.is_image_file)?.into_rgba();
            apply_patch(&mut image, &pixels, corner, blend == BLEND_BY_ALPHA);
        }
        Ok(image.into())
    }

    fn to_pixels(
        &self,
        mut bytes: Vec<u8>,
        [width, height]: [u32; 2],
        is_image_file: bool,
    ) -> Result<Pixels, ErrorKind> {
        if is_image_file {
            return Ok(decode_embedded(&bytes, width, height)?.into());
        }
        let len = self.format.byte_len(width, height) as usize;
        if bytes.len() < len {
            return Err(ErrorKind::invalid(format!("a {width}×{height} level has {} bytes, not {len}", bytes.len())));
        }
        bytes.truncate(len);
        Ok(Pixels { format: self.format, width, height, bytes })
    }
}

fn slice(blob: &Blob, range: &Range<u64>) -> Result<Blob, ErrorKind> {
    blob.slice(range.start, range.end - range.start)
}

fn decompress(block: &[u8], len: usize) -> Result<Vec<u8>, ErrorKind> {
    lz4_flex::block::decompress(block, len).map_err(|error| ErrorKind::invalid(format!("bad LZ4 data: {error}")))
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
