//! Finds out from a texture's alpha which pixels its layer can change.

use glam::{Affine2, UVec2, Vec2};
use image::RgbaImage;
use walld_base::rect::Rect;

use super::resize::image_size;

/// The texels that are added on each side. Filtering spreads a texel by one, and a mip level may hide a little more.
const MARGIN: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AlphaBounds {
    /// The corners, in texture coordinates, outside which the texture is transparent.
    pub corners: [Vec2; 2],
    /// Whether every texel is opaque, apart from the padding.
    pub is_opaque: bool,
}

impl AlphaBounds {
    pub const UNKNOWN: Self = Self { corners: [Vec2::ZERO, Vec2::ONE], is_opaque: false };
    pub const OPAQUE: Self = Self { is_opaque: true, ..Self::UNKNOWN };

    /// Scans one page of a texture. `region` maps the unit square to the part of the page that is not padding.
    pub fn scan(page: &RgbaImage, region: Affine2) -> Self {
        let size = image_size(page);
        let unpadded = (region.transform_point2(Vec2::ONE) * size.as_vec2()).as_uvec2().clamp(UVec2::ONE, size);
        let is_visible = |texel: &[u8; 4]| texel[3] > 0;
        let mut visible = Rect::default();
        let mut is_opaque = true;
        for (y, row) in (0..).zip(page.as_chunks::<4>().0.chunks(size.x as usize)) {
            if y < unpadded.y {
                is_opaque &= row[..unpadded.x as usize].iter().fold(u8::MAX, |all, texel| all & texel[3]) == u8::MAX;
            }
            if let Some(first) = row.iter().position(is_visible)
                && let Some(last) = row.iter().rposition(is_visible)
            {
                visible = visible.union(Rect { min: UVec2::new(first as u32, y), max: UVec2::new(last as u32, y) + 1 });
            }
        }
        let corners = [visible.min.saturating_sub(UVec2::splat(MARGIN)), (visible.max + MARGIN).min(size)];
        Self { corners: corners.map(|corner| corner.as_vec2() / size.as_vec2()), is_opaque }
    }
}
