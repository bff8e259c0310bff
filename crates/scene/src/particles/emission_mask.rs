//! The places on a layer's picture where a `layerimage` emitter may put a particle.

use glam::{U8Vec4, UVec2, Vec2, Vec3};
use walld_base::noise::Random;
use walld_format::{ErrorKind, image as picture};

use crate::{Texture, TextureData};

const LEAST_ALPHA: u8 = 127;

/// Each with its place in the unit square, and its colour.
#[derive(Debug)]
pub struct Stencil(Vec<(Vec2, U8Vec4)>);

impl Stencil {
    /// From every fourth texel of the first frame.
    pub fn cut(texture: &Texture) -> Result<Self, ErrorKind> {
        let (page, region) = texture.region(0);
        let image = match &texture.data {
            TextureData::Tex { tex, variants } => tex.decode(&texture.blob, &tex.pages[page][0], variants)?.into_rgba(),
            TextureData::Fallback(look) => look.paint(),
            _ => picture::decode(&texture.blob)?,
        };
        let (grid, size) =
            ((texture.size / 4.0).ceil().as_uvec2().min(UVec2::splat(1024)), UVec2::from(image.dimensions()));
        let texel = |index| {
            let place = (UVec2::new(index % grid.x, index / grid.x).as_vec2() + 0.5) / grid.as_vec2();
            let at = (region.transform_point2(place) * size.as_vec2()).as_uvec2();
            Some((place, U8Vec4::from(image.get_pixel_checked(at.x, at.y)?.0)))
                .filter(|(_, color)| color.w >= LEAST_ALPHA)
        };
        Ok(Self((0..grid.element_product()).filter_map(texel).collect()))
    }

    pub(super) fn pick(&self, random: &mut Random) -> Option<(Vec2, Vec3)> {
        let (place, color) = self.0.get((random.bits() as usize).checked_rem(self.0.len())?)?;
        Some((*place, color.truncate().as_vec3() / 255.0))
    }
}
