//! Converts opaque 8-bit NV12 frames to RGB on the CPU. Chroma is interpolated just as a GPU's bilinear filter does it.

use fearless_simd::{Level, dispatch};
use glam::{IVec4, Vec4};
use walld_base::rect::Rect;

use crate::frame::Nv12Layout;

/// The matrix is applied in fixed-point numbers with this many bits after the point.
const FRACTION_BITS: u32 = 16;
/// Interpolated chroma is this many times a stored level, since the weights along each axis are 3 and 1.
const CHROMA_SCALE: f32 = 16.0;
/// No real matrix has larger factors and offsets than these, and with them no sum overflows.
const MATRIX_LIMIT: Vec4 = Vec4::new(8.0, 8.0, 8.0, 2048.0);

#[derive(Clone, Copy, PartialEq)]
pub enum ChannelOrder {
    Rgba,
    Bgra,
}

impl Nv12Layout {
    /// Returns whether [`Self::convert`] gives the right colours.
    pub fn converts_on_cpu(&self) -> bool {
        !self.is_deep && !self.has_alpha && self.conversion.is_none()
    }

    /// Writes the pixels of `area` to `out`, in rows without padding.
    pub fn convert(&self, pixels: &[u8], area: Rect, order: ChannelOrder, out: &mut [u8]) {
        let mut matrix = self.rgb_matrix().map(to_fixed_point);
        if order == ChannelOrder::Bgra {
            matrix.reverse();
        }
        let [luma, chroma, _] = self.planes(pixels);
        let [chroma_width, chroma_height] = self.plane_size(1).to_array();
        let chroma_row = |y: u32| &chroma[(y * self.strides[1]) as usize..][..2 * chroma_width as usize];
        let columns = area.min.x as usize..area.max.x as usize;
        let mut blended = vec![0; chroma_width as usize + 2];
        let mut widened = vec![[0; 2]; chroma_width as usize];

        // The loops are compiled once for each set of vector instructions.
        dispatch!(Level::new(), _ => {
            for (y, out) in (area.min.y..area.max.y).zip(out.chunks_exact_mut(4 * columns.len().max(1))) {
                let far = if y % 2 == 0 { (y / 2).saturating_sub(1) } else { (y / 2 + 1).min(chroma_height - 1) };
                blend_rows(chroma_row(y / 2), chroma_row(far), &mut blended);
                widen_row(&blended, &mut widened);
                let luma = &luma[(y * self.strides[0]) as usize..][columns.clone()];
                apply_matrix(matrix, luma, &widened.as_flattened()[columns.clone()], out);
            }
        });
    }
}

/// The last number of the result is an offset, which also rounds.
fn to_fixed_point(row: Vec4) -> IVec4 {
    let in_levels = (row * Vec4::ONE.with_w(255.0) + Vec4::W * 0.5).clamp(-MATRIX_LIMIT, MATRIX_LIMIT);
    (in_levels / Vec4::new(1.0, CHROMA_SCALE, CHROMA_SCALE, 1.0) * (1 << FRACTION_BITS) as f32).round().as_ivec4()
}

/// Each number of `blended` gets blue chroma in its low half and red chroma in its high half. Both ends are repeated.
#[inline(always)]
fn blend_rows(near: &[u8], far: &[u8], blended: &mut [u32]) {
    let pair = |[blue, red]: [u8; 2]| u32::from(blue) | u32::from(red) << 16;
    for ((blended, &near), &far) in blended[1..].iter_mut().zip(near.as_chunks().0).zip(far.as_chunks().0) {
        *blended = 3 * pair(near) + pair(far);
    }
    blended[0] = blended[1];
    blended[blended.len() - 1] = blended[blended.len() - 2];
}

#[inline(always)]
fn widen_row(blended: &[u32], widened: &mut [[u32; 2]]) {
    for (((widened, left), own), right) in widened.iter_mut().zip(blended).zip(&blended[1..]).zip(&blended[2..]) {
        *widened = [3 * own + left, 3 * own + right];
    }
}

#[inline(always)]
fn apply_matrix([first, second, third]: [IVec4; 3], luma: &[u8], chroma: &[u32], out: &mut [u8]) {
    for ((out, &luma), &chroma) in out.as_chunks_mut().0.iter_mut().zip(luma).zip(chroma) {
        let (luma, blue, red) = (i32::from(luma), (chroma & 0xffff) as i32, (chroma >> 16) as i32);
        let level = |row: IVec4| ((row.x * luma + row.y * blue + row.z * red + row.w) >> FRACTION_BITS).clamp(0, 255);
        *out = (level(first) | level(second) << 8 | level(third) << 16 | 255 << 24).to_le_bytes();
    }
}
