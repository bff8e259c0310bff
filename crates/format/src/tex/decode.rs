//! Turns the stored bytes of a mip level into pixels, or into a video file.

use std::ops::Range;

use image::RgbaImage;
use walld_base::limits;
use walld_base::memory::{MemoryBudget, Reservation};

use super::{MipLevel, Tex, Variant};
use crate::image::decode_embedded;
use crate::pixels::Pixels;
use crate::{Blob, ErrorKind};

// The values of a variant's `blend`. With 0, a patch replaces its rectangle.
const BLEND_BY_ALPHA: u32 = 1;
const REPLACE_LEVEL: u32 = 2;

/// The most that a pixel takes in any format, raw or in an image file.
const MAX_PIXEL_BYTES: u64 = 8;
/// What an LZ4 block may hold beyond its pixels, such as padding or the headers of an image file.
const MAX_EXTRA_BYTES: u64 = limits::MIB;

impl Tex {
    /// Returns the MP4 file inside a video texture, with the memory that it takes if it had to be decompressed.
    pub fn video(&self, blob: &Blob, memory: &MemoryBudget) -> Result<(Blob, Reservation), ErrorKind> {
        let level = &self.pages[0][0];
        let stored = slice(blob, &level.byte_range)?;
        let Some(len) = level.decompressed_len.map(u64::from) else { return Ok((stored, memory.empty_reservation())) };
        if len > limits::PACKED_VIDEO_BYTES {
            let limit = format!("{} MiB", limits::PACKED_VIDEO_BYTES / limits::MIB);
            return Err(ErrorKind::limit("the size of its LZ4 video", limit));
        }
        // The decompressed bytes lie first beside the block, and then beside their copy in the memfd.
        let reservation = memory.reserve(len + len.max(stored.len()))?;
        let bytes = decompress(&stored.bytes()?, len as usize)?;
        let video = Blob::in_memfd(blob.name(), &bytes)?;
        reservation.record(len);
        Ok((video, reservation))
    }

    /// Returns the most that [`decode`](Self::decode) reads and decompresses for one level, with one of its patches.
    pub fn read_bytes(&self) -> u64 {
        let bytes_of = |level: &MipLevel| {
            let patch_lens = level.patches.iter().map(|patch| patch.byte_range.end - patch.byte_range.start);
            level.stored_len() + level.decompressed_len.map_or(0, u64::from) + patch_lens.max().unwrap_or(0)
        };
        self.pages.iter().flatten().map(bytes_of).max().unwrap_or(0)
    }

    /// Rejects a level whose LZ4 block claims far more than its pixels can take.
    pub(super) fn check_decompressed_lens(&self) -> Result<(), ErrorKind> {
        for MipLevel { width, height, depth, decompressed_len, .. } in self.pages.iter().flatten() {
            let slice_bytes = u64::from(*width) * u64::from(*height) * MAX_PIXEL_BYTES;
            if let Some(len) = *decompressed_len
                && u64::from(len) > slice_bytes * u64::from(*depth) + MAX_EXTRA_BYTES
            {
                return Err(ErrorKind::invalid(format!("a {width}×{height} level cannot have {len} bytes")));
            }
        }
        Ok(())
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
