//! What a texture's alpha says about the pixels that its layer can change.

use glam::{Affine2, UVec2, Vec2};
use image::RgbaImage;
use walld_base::rect::Rect;

/// In texels of the picture that was looked at: filtering spreads ink by one, and a mip level may hide a little.
const MARGIN: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ink {
    /// From 0 to 1 across the page. Outside them it is clear.
    pub bounds: [Vec2; 2],
    pub is_opaque: bool,
}

impl Ink {
    pub const UNKNOWN: Self = Self { bounds: [Vec2::ZERO, Vec2::ONE], is_opaque: false };
    pub const OPAQUE: Self = Self { is_opaque: true, ..Self::UNKNOWN };

    /// `region` maps the unit square to the part of the page that is no padding.
    pub fn of(page: &RgbaImage, region: Affine2) -> Self {
        let size = UVec2::from(page.dimensions());
        let used = (region.transform_point2(Vec2::ONE) * size.as_vec2()).as_uvec2().clamp(UVec2::ONE, size);
        let (mut inked, mut is_opaque) = (Rect::default(), true);
        for (y, row) in (0..).zip(page.as_chunks::<4>().0.chunks(size.x as usize)) {
            is_opaque &=
                y >= used.y || row[..used.x as usize].iter().fold(u8::MAX, |all, texel| all & texel[3]) == u8::MAX;
            let shows = |texel: &[u8; 4]| texel[3] > 0;
            if let Some((first, last)) =
                row.iter().position(shows).and_then(|first| Some((first, row.iter().rposition(shows)?)))
            {
                inked = inked.union(Rect { min: UVec2::new(first as u32, y), max: UVec2::new(last as u32, y) + 1 });
            }
        }
        let bounds = [inked.min.saturating_sub(UVec2::splat(MARGIN)), (inked.max + MARGIN).min(size)];
        Self { bounds: bounds.map(|corner| corner.as_vec2() / size.as_vec2()), is_opaque }
    }
}
