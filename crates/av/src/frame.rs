//! A decoded frame, and how its pixels lie in memory.

use glam::{UVec2, Vec4};
use image::RgbaImage;
use serde::{Deserialize, Serialize};
use walld_base::rect::Rect;
use walld_format::color::ColorConversion;

use crate::nv12_to_rgb::ChannelOrder;

/// A frame as a source delivers it. The pixels are borrowed for the length of the call.
#[derive(Debug, Clone, Copy)]
pub struct SourceFrame<'a> {
    pub layout: FrameLayout,
    /// The part that differs from the previous frame, which may be empty. It is the whole frame for a source's first
    /// frame, after a change of layout, and for every NV12 frame.
    pub damage: Rect,
    /// The pixels of `damage` only.
    pub pixels: &'a [u8],
}

/// The size and pixel format of a frame. A video may change it at any frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FrameLayout {
    /// Premultiplied 8-bit RGBA, in rows without padding.
    Rgba {
        size: UVec2,
    },
    Nv12(Nv12Layout),
}

/// The layout of a YUV frame. Plane 0 holds luma. Plane 1 follows it directly, and holds pairs of blue and red
/// chroma at half the width and height. If there is alpha, that follows as plane 2, which is laid out like plane 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Nv12Layout {
    pub size: [u32; 2],
    /// The bytes from one row to the next, indexed by plane.
    pub strides: [u32; 2],
    /// Kr and Kb, the weights of red and blue in luma, which define the colour matrix.
    pub luma_weights: [f32; 2],
    pub is_full_range: bool,
    /// Whether each sample is a 16-bit float from 0 to 1, in place of a byte from 0 to 255.
    pub is_deep: bool,
    pub has_alpha: bool,
    /// What brings the colours to sRGB, if they are in another space.
    pub conversion: Option<ColorConversion>,
}

impl SourceFrame<'_> {
    /// Updates `image`, which holds the source's previous frame as premultiplied RGBA, to this frame. An image of
    /// another size is replaced, so a consumer can start with an empty one.
    pub fn copy_to(&self, image: &mut RgbaImage) {
        let size = self.layout.size();
        if UVec2::from(image.dimensions()) != size {
            *image = RgbaImage::new(size.x, size.y);
        }
        match &self.layout {
            FrameLayout::Rgba { .. } => {
                let row_len = 4 * self.damage.size().x.max(1) as usize;
                for (range, row) in self.damage.row_byte_ranges(size.x).zip(self.pixels.chunks(row_len)) {
                    (**image)[range].copy_from_slice(row);
                }
            }
            FrameLayout::Nv12(layout) => layout.convert(self.pixels, self.damage, ChannelOrder::Rgba, image),
        }
    }
}

impl FrameLayout {
    pub fn size(&self) -> UVec2 {
        match self {
            Self::Rgba { size } => *size,
            Self::Nv12(layout) => layout.size.into(),
        }
    }
}

impl Nv12Layout {
    pub fn plane_count(&self) -> usize {
        2 + usize::from(self.has_alpha)
    }

    pub(crate) fn stride(&self, plane: usize) -> u32 {
        self.strides[plane % 2]
    }

    /// Returns the size of a plane in texels. A texel of plane 1 is a pair of samples.
    pub fn plane_size(&self, plane: usize) -> UVec2 {
        UVec2::from(self.size).map(|side| if plane == 1 { side.div_ceil(2) } else { side })
    }

    /// Returns the length of a plane in bytes, with the padding of its rows.
    pub fn plane_len(&self, plane: usize) -> usize {
        self.stride(plane) as usize * self.plane_size(plane).y as usize
    }

    /// Returns the length of a row in bytes, without its padding.
    pub(crate) fn row_len(&self, plane: usize) -> u32 {
        self.plane_size(plane).x * if plane == 1 { 2 } else { 1 } * if self.is_deep { 2 } else { 1 }
    }

    /// Splits a frame's pixels into luma, chroma and alpha. The last may be empty.
    pub fn planes<'a>(&self, pixels: &'a [u8]) -> [&'a [u8]; 3] {
        let (luma, rest) = pixels.split_at(self.plane_len(0));
        let (chroma, alpha) = rest.split_at(self.plane_len(1));
        [luma, chroma, alpha]
    }

    /// Returns the rows of the matrix that takes `(Y, Cb, Cr, 1)`, as stored and scaled to 0..1, to red, green and blue.
    pub fn rgb_matrix(&self) -> [Vec4; 3] {
        let [kr, kb] = self.luma_weights;
        let (black, luma_levels, chroma_levels) =
            if self.is_full_range { (0.0, 255.0, 255.0) } else { (16.0, 219.0, 224.0) };
        let luma = (Vec4::X * 255.0 - Vec4::W * black) / luma_levels;
        let chroma = |axis: Vec4| (axis * 255.0 - Vec4::W * 128.0) / chroma_levels;
        let red = luma + chroma(Vec4::Z) * 2.0 * (1.0 - kr);
        let blue = luma + chroma(Vec4::Y) * 2.0 * (1.0 - kb);
        let green = (luma - red * kr - blue * kb) / (1.0 - kr - kb);
        [red, green, blue]
    }
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn an_rgba_frame_changes_only_its_damage() {
        let mut image = RgbaImage::from_pixel(3, 2, Rgba([9; 4]));
        let layout = FrameLayout::Rgba { size: UVec2::new(3, 2) };
        let damage = Rect { min: UVec2::new(1, 0), max: UVec2::new(2, 2) };
        SourceFrame { layout, damage, pixels: &[1, 1, 1, 1, 2, 2, 2, 2] }.copy_to(&mut image);
        SourceFrame { layout, damage: Rect::default(), pixels: &[] }.copy_to(&mut image);
        assert_eq!(Vec::from_iter(image.pixels().map(|pixel| pixel[0])), [9, 1, 9, 9, 2, 9]);
    }

    #[test]
    fn a_padded_nv12_frame_of_odd_width_converts_to_rgba() {
        let bt709 = Nv12Layout {
            size: [3, 2],
            strides: [4, 6],
            luma_weights: [0.2126, 0.0722],
            is_full_range: false,
            is_deep: false,
            has_alpha: false,
            conversion: None,
        };
        let luma = [16, 235, 63, 0, 235, 16, 63, 0];
        let chroma = [128, 128, 128, 128, 0, 0];
        let layout = FrameLayout::Nv12(bt709);
        let pixels = [&luma[..], &chroma].concat();
        let mut image = RgbaImage::default();
        SourceFrame { layout, damage: Rect::from_size(layout.size()), pixels: &pixels }.copy_to(&mut image);

        let [black, white, grey] = [[0, 0, 0, 255], [255; 4], [55, 55, 55, 255]];
        assert_eq!(Vec::from_iter(image.pixels().map(|pixel| pixel.0)), [black, white, grey, white, black, grey]);
    }
}
