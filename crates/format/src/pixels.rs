//! Pixel formats, and their conversion to RGBA8.

use half::f16;
use image::RgbaImage;

/// The length of one row of a 4×4 block that has been decoded to RGBA8.
const BLOCK_ROW_BYTES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PixelFormat {
    Rgba8,
    Rgb8,
    Rgb565,
    Rg8,
    R8,
    Rgb10A2,
    /// Half floats, with this many channels.
    Half(usize),
    Bc1,
    Bc2,
    Bc3,
    Bc7,
    Etc1,
    Etc2Rgba,
}

impl PixelFormat {
    /// Returns the width and height of a block in pixels. An uncompressed format has blocks of one pixel.
    pub(crate) fn block_side(self) -> u32 {
        match self {
            Self::R8 | Self::Rg8 | Self::Rgb565 | Self::Rgb8 | Self::Rgba8 | Self::Rgb10A2 | Self::Half(_) => 1,
            Self::Bc1 | Self::Bc2 | Self::Bc3 | Self::Bc7 | Self::Etc1 | Self::Etc2Rgba => 4,
        }
    }

    pub(crate) fn block_bytes(self) -> usize {
        match self {
            Self::R8 => 1,
            Self::Rg8 | Self::Rgb565 => 2,
            Self::Rgb8 => 3,
            Self::Rgba8 | Self::Rgb10A2 => 4,
            Self::Half(channels) => 2 * channels,
            Self::Bc1 | Self::Etc1 => 8,
            Self::Bc2 | Self::Bc3 | Self::Bc7 | Self::Etc2Rgba => 16,
        }
    }

    /// Returns the size in bytes of a tightly packed image.
    pub fn byte_len(self, width: u32, height: u32) -> u64 {
        let side = self.block_side();
        u64::from(width.div_ceil(side)) * u64::from(height.div_ceil(side)) * self.block_bytes() as u64
    }

    /// Writes one block as RGBA rows. As on a GPU, a missing colour channel reads as 0 and a missing alpha as opaque.
    fn decode_block(self, block: &[u8], rgba: &mut [u8; 64]) {
        let mut set_pixel = |channels: [u8; 4]| rgba[..4].copy_from_slice(&channels);
        let widen = |bits: u32, shift: u32, max: u32| (((bits >> shift & max) * 255 + max / 2) / max) as u8;
        match self {
            Self::Rgba8 | Self::Rgb8 | Self::Rg8 | Self::R8 => {
                set_pixel([0, 0, 0, 255]);
                rgba[..block.len()].copy_from_slice(block);
            }
            Self::Rgb565 => {
                let bits = u16::from_le_bytes([block[0], block[1]]).into();
                set_pixel([widen(bits, 11, 31), widen(bits, 5, 63), widen(bits, 0, 31), 255]);
            }
            Self::Rgb10A2 => {
                let bits = u32::from_le_bytes([block[0], block[1], block[2], block[3]]);
                set_pixel([widen(bits, 0, 1023), widen(bits, 10, 1023), widen(bits, 20, 1023), widen(bits, 30, 3)]);
            }
            Self::Half(_) => {
                set_pixel([0, 0, 0, 255]);
                for (channel, bytes) in rgba.iter_mut().zip(block.as_chunks().0) {
                    *channel = (f16::from_le_bytes(*bytes).to_f32() * 255.0 + 0.5) as u8;
                }
            }
            Self::Bc1 => bcdec_rs::bc1(block, rgba, BLOCK_ROW_BYTES),
            Self::Bc2 => bcdec_rs::bc2(block, rgba, BLOCK_ROW_BYTES),
            Self::Bc3 => bcdec_rs::bc3(block, rgba, BLOCK_ROW_BYTES),
            Self::Bc7 => bcdec_rs::bc7(block, rgba, BLOCK_ROW_BYTES),
            Self::Etc1 => decode_etc(texture2ddecoder::decode_etc1_block, block, rgba),
            Self::Etc2Rgba => decode_etc(texture2ddecoder::decode_etc2_rgba8_block, block, rgba),
        }
    }
}

fn decode_etc(decode: fn(&[u8], &mut [u32]), block: &[u8], rgba: &mut [u8; 64]) {
    let mut pixels = [0; 16];
    decode(block, &mut pixels);
    for (target, pixel) in rgba.as_chunks_mut().0.iter_mut().zip(pixels) {
        let [blue, green, red, alpha] = pixel.to_le_bytes();
        *target = [red, green, blue, alpha];
    }
}

/// Multiplies the colours of RGBA8 pixels by their alpha, which is the same as compositing them over black.
pub fn premultiply(rgba: &mut [u8]) {
    for [red, green, blue, alpha] in rgba.as_chunks_mut().0.iter_mut().filter(|pixel| pixel[3] != 255) {
        for channel in [red, green, blue] {
            *channel = ((u16::from(*channel) * u16::from(*alpha) + 127) / 255) as u8;
        }
    }
}

/// Lays premultiplied pixels over a colour, which makes them opaque.
pub fn flatten(rgba: &mut [u8], backdrop: [u8; 3]) {
    for [color @ .., alpha] in rgba.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] != 255) {
        let shown = u16::from(!std::mem::replace(alpha, u8::MAX));
        for (channel, below) in color.iter_mut().zip(backdrop) {
            *channel = channel.saturating_add(((u16::from(below) * shown + 127) / 255) as u8);
        }
    }
}

pub fn has_transparency(rgba: &[u8]) -> bool {
    // With no early exit inside a block, the compiler can use vector instructions.
    rgba.chunks(4096).any(|block| block.as_chunks::<4>().0.iter().fold(u8::MAX, |all, pixel| all & pixel[3]) != u8::MAX)
}

/// An image in any [`PixelFormat`], as tightly packed rows from the top.
///
/// `bytes` has exactly the length that the other fields imply.
#[derive(Debug, Clone)]
pub struct Pixels {
    pub format: PixelFormat,
    pub width: u32,
    pub height: u32,
    pub bytes: Vec<u8>,
}

impl Pixels {
    pub fn into_rgba(self) -> RgbaImage {
        if self.format == PixelFormat::Rgba8 {
            return RgbaImage::from_raw(self.width, self.height, self.bytes).expect("the length matches the size");
        }
        let mut image = RgbaImage::new(self.width, self.height);
        let side = self.format.block_side();
        let columns = self.width.div_ceil(side);
        let mut rgba = [0; 64];
        for (index, block) in (0..).zip(self.bytes.chunks_exact(self.format.block_bytes())) {
            self.format.decode_block(block, &mut rgba);
            let left = index % columns * side;
            let top = index / columns * side;
            for (offset, pixel) in (0..side * side).zip(rgba.as_chunks().0) {
                if let Some(target) = image.get_pixel_mut_checked(left + offset % side, top + offset / side) {
                    target.0 = *pixel;
                }
            }
        }
        image
    }
}

impl From<RgbaImage> for Pixels {
    fn from(image: RgbaImage) -> Self {
        Self { format: PixelFormat::Rgba8, width: image.width(), height: image.height(), bytes: image.into_raw() }
    }
}

#[cfg(test)]
mod tests {
    use super::PixelFormat::*;
    use super::*;

    #[test]
    fn every_format_decodes_a_known_block() {
        const RED: [u8; 8] = [0x00, 0xf8, 0, 0, 0, 0, 0, 0];
        // Both halves have the base colour f00, and the smallest modifier adds 2.
        const ETC_RED: [u8; 8] = [0xff, 0, 0, 0, 0, 0, 0, 0];
        let cases = [
            (Rgb8, vec![1, 2, 3], [1, 2, 3, 255]),
            (Rg8, vec![1, 2], [1, 2, 0, 255]),
            (R8, vec![9], [9, 0, 0, 255]),
            (Rgb565, vec![0xe0, 0x07], [0, 255, 0, 255]),
            (Rgb10A2, vec![0xff, 0x03, 0, 0x40], [255, 0, 0, 85]),
            (Half(2), vec![0x00, 0x3c, 0x00, 0x38], [255, 128, 0, 255]),
            (Bc1, RED.to_vec(), [255, 0, 0, 255]),
            (Bc2, [[0x88; 8], RED].concat(), [255, 0, 0, 0x88]),
            (Bc3, [[77, 0, 0, 0, 0, 0, 0, 0], RED].concat(), [255, 0, 0, 77]),
            (Bc7, [[0xc0], [0xff], [0xff], [0xff], [0xff], [0xff], [0xff], [0xff]].concat().repeat(2), [255; 4]),
            (Etc1, ETC_RED.to_vec(), [255, 2, 2, 255]),
            (Etc2Rgba, [[100, 0, 0, 0, 0, 0, 0, 0], ETC_RED].concat(), [255, 2, 2, 100]),
        ];
        for (format, bytes, expected) in cases {
            assert_eq!(format.byte_len(1, 1), bytes.len() as u64);
            let image = Pixels { format, width: 1, height: 1, bytes }.into_rgba();
            assert_eq!(image.get_pixel(0, 0).0, expected, "{format:?}");
        }
    }
}
