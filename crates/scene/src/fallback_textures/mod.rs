//! Procedural substitutes for Wallpaper Engine's stock textures, which packages name but do not contain.

mod particles;
mod patterns;
mod shapes;

use glam::{UVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;

/// How far to each side of a pixel a height field is sampled to find its slope.
const NORMAL_SAMPLE_DISTANCE: f32 = 0.02;
/// The z of a normal before it is normalized. A larger value makes the surface flatter.
const NORMAL_FLATNESS: f32 = 0.16;

/// The recipe for a texture. It has no pixels until it is painted.
#[derive(Debug, Clone, Copy)]
pub struct FallbackTexture {
    /// The size of one frame, in pixels.
    pub size: UVec2,
    /// The number of columns and rows of frames.
    pub grid: UVec2,
    /// Whether the texture repeats without a seam.
    pub tiles: bool,
    painter: Painter,
    /// The number at the end of the name, which makes the textures of one family differ.
    variant: u32,
}

/// The result of looking up a name.
pub(crate) struct FallbackMatch {
    pub texture: FallbackTexture,
    /// False if the name is unknown, and the texture is only the closest guess.
    pub is_exact: bool,
}

/// The inputs from which a painter computes one pixel.
#[derive(Debug, Clone, Copy)]
struct Pixel {
    /// The position from -1 to 1 across the frame, with y pointing down.
    position: Vec2,
    frame: u32,
    /// How far through the sprite sheet the frame is, from 0 to 1.
    time: f32,
    variant: u32,
}

#[derive(Debug, Clone, Copy)]
enum Painter {
    /// Paints white with this alpha.
    Alpha(fn(Pixel) -> f32),
    Color(fn(Pixel) -> Vec4),
    /// Paints the normal map of this height field, with x in the alpha channel and y in the green channel.
    Normals(fn(Pixel) -> f32),
}

impl FallbackTexture {
    /// Returns `None` if the name is not in one of the folders of stock textures.
    pub(crate) fn find(name: &str) -> Option<FallbackMatch> {
        let name = name.to_ascii_lowercase().replace('\\', "/");
        let mut found = match name.split_once('/')? {
            ("particle", path) => particles::find(path),
            ("util" | "gradient" | "pattern" | "cookie", _) => patterns::find(&name),
            _ => return None,
        };
        let number = &name[without_number(&name).len()..];
        found.texture.variant = number.parse::<u8>().unwrap_or(0).into();
        Some(found)
    }

    const fn new([width, height]: [u32; 2], [columns, rows]: [u32; 2], painter: Painter) -> Self {
        Self { size: UVec2::new(width, height), grid: UVec2::new(columns, rows), tiles: false, painter, variant: 0 }
    }

    /// Returns whether the texture is one colour, and so the same as the original.
    pub(crate) fn is_flat_color(&self) -> bool {
        self.size.x == patterns::FLAT_SIDE
    }

    /// Paints all frames into one image. Its alpha is not premultiplied.
    pub fn paint(&self) -> RgbaImage {
        let image_size = self.size * self.grid;
        RgbaImage::from_fn(image_size.x, image_size.y, |x, y| {
            let cell = UVec2::new(x, y) / self.size;
            let in_cell = UVec2::new(x, y) % self.size;
            let frame = cell.y * self.grid.x + cell.x;
            let color = self.painter.color(Pixel {
                position: (in_cell.as_vec2() + 0.5) / self.size.as_vec2() * 2.0 - 1.0,
                frame,
                time: frame as f32 / self.grid.element_product() as f32,
                variant: self.variant,
            });
            (color * 255.0).round().as_u8vec4().to_array().into()
        })
    }
}

impl Painter {
    fn color(self, pixel: Pixel) -> Vec4 {
        match self {
            Self::Alpha(alpha) => Vec4::ONE.with_w(alpha(pixel)),
            Self::Color(color) => color(pixel),
            Self::Normals(height) => {
                let height_at = |position| height(Pixel { position, ..pixel });
                let descent = |axis: Vec2| {
                    let step = axis * NORMAL_SAMPLE_DISTANCE;
                    height_at(pixel.position - step) - height_at(pixel.position + step)
                };
                let normal = Vec3::new(descent(Vec2::X), descent(Vec2::Y), NORMAL_FLATNESS).normalize();
                Vec4::new(1.0, 0.5 + normal.y / 2.0, 1.0, 0.5 + normal.x / 2.0)
            }
        }
    }
}

fn without_number(name: &str) -> &str {
    name.trim_end_matches(|character: char| character.is_ascii_digit())
}

/// Returns 1 for a value up to `from`, and falls smoothly to 0 at `to`.
fn falloff(from: f32, to: f32, value: f32) -> f32 {
    let fraction = ((to - value) / (to - from)).clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}

/// Returns 1 for a value of 0, and 1/e for a value of `width`.
fn gaussian(value: f32, width: f32) -> f32 {
    (-(value / width).powi(2)).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paint(name: &str) -> RgbaImage {
        FallbackTexture::find(name).unwrap().texture.paint()
    }

    #[test]
    fn a_name_finds_its_own_texture_or_the_closest_one() {
        let find = |name| FallbackTexture::find(name).map(|found| (found.texture.grid.to_array(), found.is_exact));
        assert_eq!(find("Particle/Nature/Leaves7"), Some(([6, 5], true)));
        assert_eq!(find("particle/fire/fire2"), Some(([8, 4], true)));
        assert_eq!(find("particle/nature/leaves_big"), Some(([6, 5], false)));
        assert_eq!(find("particle/xyzzy"), Some(([1, 1], false)));
        assert_eq!(find("masks/mine"), None);
    }

    #[test]
    fn the_halo_follows_its_formula() {
        let halo = paint("particle/halo");
        assert_eq!(
            [64, 96, 127].map(|x| halo[(x, 64)].0),
            [[255, 255, 255, 234], [255, 255, 255, 72], [255, 255, 255, 0]]
        );
    }

    #[test]
    fn noise_textures_tile_and_have_the_expected_mean_and_deviation() {
        for (name, expected) in [("util/clouds_256", 0.2), ("util/perlin_256", 0.1), ("util/noise", 0.289)] {
            let image = paint(name);
            let levels = || image.pixels().map(|pixel| f32::from(pixel[0]) / 255.0);
            let mean = levels().sum::<f32>() / 65536.0;
            let deviation = (levels().map(|level| (level - mean).powi(2)).sum::<f32>() / 65536.0).sqrt();
            assert!((mean - 0.5).abs() < 0.03 && (deviation - expected).abs() < 0.02, "{name}: {mean} ± {deviation}");

            let column_difference =
                |a, b| (0..256).map(|y| u32::from(image[(a, y)][0].abs_diff(image[(b, y)][0]))).sum::<u32>();
            assert!(column_difference(255, 0) < 2 * column_difference(100, 101), "{name}");
        }
    }
}
