//! The positions on a layer's texture at which a `layerimage` emitter may emit a particle.

use glam::{U8Vec4, UVec2, Vec2, Vec3};
use walld_base::noise::Random;
use walld_format::{ErrorKind, image};

use crate::texture::{Texture, TextureData};

/// Texels that are more transparent than this emit nothing.
const MIN_ALPHA: u8 = 127;
/// The distance between samples, in texels.
const SAMPLE_SPACING: f32 = 4.0;
const MAX_SAMPLES_PER_SIDE: u32 = 1024;

#[derive(Debug)]
pub struct EmissionMask {
    samples: Vec<Sample>,
    /// The size of the texture, in texels.
    pub(super) size: Vec2,
}

#[derive(Debug)]
pub(super) struct Sample {
    /// The position in the unit square of the texture's first frame.
    pub position: Vec2,
    color: U8Vec4,
}

impl EmissionMask {
    /// Decodes the texture, and samples its first frame on a grid.
    pub fn from_texture(texture: &Texture) -> Result<Self, ErrorKind> {
        let region = texture.frame_region(0);
        let page = match &texture.data {
            TextureData::Tex { tex, variants } => {
                tex.decode(&texture.blob, &tex.pages[region.page][0], variants)?.into_rgba()
            }
            TextureData::Fallback(fallback) => fallback.paint(),
            _ => image::decode(&texture.blob, texture.decoding)?,
        };
        let page_size = UVec2::from(page.dimensions()).as_vec2();
        let grid = grid_of(texture);

        let mut samples = Vec::new();
        for row in 0..grid.y {
            for column in 0..grid.x {
                let position = (UVec2::new(column, row).as_vec2() + 0.5) / grid.as_vec2();
                let texel = (region.uv.transform_point2(position) * page_size).as_uvec2();
                if let Some(pixel) = page.get_pixel_checked(texel.x, texel.y)
                    && pixel[3] >= MIN_ALPHA
                {
                    samples.push(Sample { position, color: pixel.0.into() });
                }
            }
        }
        Ok(Self { samples, size: texture.size })
    }

    /// Returns the memory that a mask takes if the whole texture is opaque.
    pub fn max_bytes(texture: &Texture) -> u64 {
        u64::from(grid_of(texture).element_product()) * size_of::<Sample>() as u64
    }

    /// Returns a random sample, or `None` if the whole texture is transparent.
    pub(super) fn pick(&self, rng: &mut Random) -> Option<&Sample> {
        self.samples.get((rng.next_u32() as usize).checked_rem(self.samples.len())?)
    }
}

impl Sample {
    pub fn color(&self) -> Vec3 {
        self.color.truncate().as_vec3() / 255.0
    }
}

fn grid_of(texture: &Texture) -> UVec2 {
    (texture.size / SAMPLE_SPACING).ceil().as_uvec2().min(UVec2::splat(MAX_SAMPLES_PER_SIDE))
}
