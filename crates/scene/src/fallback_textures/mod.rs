//! Painted stand-ins for the textures that packages name but do not contain.

mod particles;
mod patterns;

use glam::{UVec2, Vec2, Vec4};
use image::RgbaImage;

#[derive(Debug, Clone, Copy)]
pub struct FallbackTexture {
    /// Of one frame, in pixels.
    pub size: UVec2,
    /// Columns and rows of frames.
    pub grid: UVec2,
    pub tiles: bool,
    painter: Painter,
    /// The number at the end of the name, which tells siblings apart.
    variant: u32,
}

/// A place in a frame.
#[derive(Debug, Clone, Copy)]
struct Spot {
    /// From -1 to 1 across the frame, with y down.
    at: Vec2,
    frame: u32,
    /// How far through the sheet the frame is, from 0 to 1.
    time: f32,
    variant: u32,
}

#[derive(Debug, Clone, Copy)]
enum Painter {
    /// White, with this alpha.
    Shape(fn(Spot) -> f32),
    Color(fn(Spot) -> Vec4),
    /// Of a surface with this height, with x in alpha and y in green.
    Normals(fn(Spot) -> f32),
}

impl FallbackTexture {
    /// Also tells whether it is the one asked for, or only the nearest. `None` for a name that is not a stock one.
    pub fn named(name: &str) -> Option<(Self, bool)> {
        let name = name.to_ascii_lowercase().replace('\\', "/");
        let digits = name.len() - name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
        let variant = name[name.len() - digits..].parse::<u8>().unwrap_or(0).into();
        let (look, is_exact) = match name.split_once('/')? {
            ("particle", rest) => particles::nearest(rest),
            ("util" | "gradient" | "pattern", _) => patterns::nearest(&name),
            _ => return None,
        };
        Some((Self { variant, ..look }, is_exact))
    }

    const fn new([width, height]: [u32; 2], [columns, rows]: [u32; 2], painter: Painter) -> Self {
        Self { size: UVec2::new(width, height), grid: UVec2::new(columns, rows), tiles: false, painter, variant: 0 }
    }

    pub fn paint(&self) -> RgbaImage {
        let whole = self.size * self.grid;
        RgbaImage::from_fn(whole.x, whole.y, |x, y| {
            let (cell, inside) = (UVec2::new(x, y) / self.size, UVec2::new(x, y) % self.size);
            let frame = cell.y * self.grid.x + cell.x;
            let at = (inside.as_vec2() + 0.5) / self.size.as_vec2() * 2.0 - 1.0;
            let spot =
                Spot { at, frame, time: frame as f32 / self.grid.element_product() as f32, variant: self.variant };
            let color = match self.painter {
                Painter::Shape(alpha) => Vec4::ONE.with_w(alpha(spot)),
                Painter::Color(color) => color(spot),
                Painter::Normals(height) => {
                    let slope =
                        |step: Vec2| height(Spot { at: at - step, ..spot }) - height(Spot { at: at + step, ..spot });
                    let normal = glam::Vec3::new(slope(Vec2::X * 0.02), slope(Vec2::Y * 0.02), 0.16).normalize();
                    Vec4::new(1.0, 0.5 + normal.y / 2.0, 1.0, 0.5 + normal.x / 2.0)
                }
            };
            (color * 255.0).round().as_u8vec4().to_array().into()
        })
    }
}

/// 1 up to `from`, and smoothly down to 0 at `to`.
fn fade(from: f32, to: f32, value: f32) -> f32 {
    let share = ((to - value) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// 1 at 0, and 1/e at `width`.
fn bell(value: f32, width: f32) -> f32 {
    (-(value / width).powi(2)).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted(name: &str) -> RgbaImage {
        FallbackTexture::named(name).unwrap().0.paint()
    }

    #[test]
    fn a_name_finds_its_own_look_or_the_nearest() {
        let found = |name| FallbackTexture::named(name).map(|(look, is_exact)| (look.grid.to_array(), is_exact));
        assert_eq!(found("Particle/Nature/Leaves7"), Some(([6, 5], true)));
        assert_eq!(found("particle/fire/fire2"), Some(([8, 4], true)));
        assert_eq!(found("particle/nature/leaves_big"), Some(([6, 5], false)));
        assert_eq!(found("particle/xyzzy"), Some(([1, 1], false)));
        assert_eq!(found("masks/mine"), None);
    }

    #[test]
    fn the_halo_follows_its_formula() {
        let halo = painted("particle/halo");
        assert_eq!(
            [64, 96, 127].map(|x| halo[(x, 64)].0),
            [[255, 255, 255, 234], [255, 255, 255, 72], [255, 255, 255, 0]]
        );
    }

    #[test]
    fn noises_tile_and_have_their_mean_and_deviation() {
        for (name, deviation) in [("util/clouds_256", 0.2), ("util/perlin_256", 0.1), ("util/noise", 0.289)] {
            let image = painted(name);
            let levels = || image.pixels().map(|pixel| f32::from(pixel[0]) / 255.0);
            let mean = levels().sum::<f32>() / 65536.0;
            let spread = (levels().map(|level| (level - mean).powi(2)).sum::<f32>() / 65536.0).sqrt();
            assert!((mean - 0.5).abs() < 0.03 && (spread - deviation).abs() < 0.02, "{name}: {mean} ± {spread}");
            let step =
                |from, to| (0..256).map(|y| u32::from(image[(from, y)][0].abs_diff(image[(to, y)][0]))).sum::<u32>();
            assert!(step(255, 0) < 2 * step(100, 101), "{name}");
        }
    }
}
