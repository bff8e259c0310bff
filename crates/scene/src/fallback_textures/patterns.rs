//! The flat colours, noises and gradients that effects sample.

use std::f32::consts::{SQRT_2, TAU};

use glam::{IVec2, Vec2, Vec3, Vec4};
use walld_base::noise::{Random, fractal, hash_cell};

use super::{FallbackMatch, FallbackTexture, Painter, Pixel, falloff, gaussian};

// The width and height of each kind of texture, in pixels.
pub const FLAT_SIDE: u32 = 4;
const GRADIENT_SIDE: u32 = 64;
const NOISE_SIDE: u32 = 256;

/// The number of Voronoi cells across a texture.
const VORONOI_CELLS: i32 = 8;

/// `name` includes its folder. Any name that is not known gets clouds.
pub fn find(name: &str) -> FallbackMatch {
    let tiling = |side, color: fn(Pixel) -> Vec4, is_exact| {
        let texture = FallbackTexture { tiles: true, ..FallbackTexture::new([side; 2], [1; 2], Painter::Color(color)) };
        FallbackMatch { texture, is_exact }
    };
    let clamped = |side, color: fn(Pixel) -> Vec4, is_exact| FallbackMatch {
        texture: FallbackTexture::new([side; 2], [1; 2], Painter::Color(color)),
        is_exact,
    };
    let exact = |side, color| tiling(side, color, true);
    match name {
        "util/white" => exact(FLAT_SIDE, |_| Vec4::ONE),
        "util/black" => exact(FLAT_SIDE, |_| Vec4::W),
        "util/noflow" => exact(FLAT_SIDE, |_| Vec4::new(0.498, 0.498, 0.0, 1.0)),
        "util/flatnormal" => exact(FLAT_SIDE, |_| Vec4::new(0.5, 0.5, 1.0, 0.5)),
        "util/noise" | "util/uniform_256" => exact(NOISE_SIDE, white_noise),
        "util/perlin_256" => exact(NOISE_SIDE, perlin_noise),
        "util/clouds_256" => exact(NOISE_SIDE, clouds),
        "gradient/gradient_toon_smooth" => clamped(GRADIENT_SIDE, toon_ramp, true),
        "gradient/blend_gradient" => clamped(NOISE_SIDE, |pixel| grey(radial_gradient(pixel)), true),
        "gradient/blend_gradient_reverse" => clamped(NOISE_SIDE, |pixel| grey(1.0 - radial_gradient(pixel)), true),
        _ if name.starts_with("cookie/") => clamped(NOISE_SIDE, flashlight, name.starts_with("cookie/flashlight")),
        _ if name.starts_with("gradient/") => clamped(GRADIENT_SIDE, heat_gradient, true),
        _ if name.starts_with("pattern/") => tiling(NOISE_SIDE, voronoi, name.starts_with("pattern/voronoi")),
        _ => tiling(NOISE_SIDE, clouds, false),
    }
}

fn white_noise(pixel: Pixel) -> Vec4 {
    let bits = hash_cell((pixel.position * NOISE_SIDE as f32).as_ivec2().extend(0));
    bits.to_le_bytes().map(|level| f32::from(level) / 255.0).into()
}

/// Each channel has a noise of its own.
fn perlin_noise(pixel: Pixel) -> Vec4 {
    [0, 1, 2, 3].map(|seed| 0.5 + 0.4 * tiling_noise(pixel.position, 8.0, seed)).into()
}

fn clouds(pixel: Pixel) -> Vec4 {
    let noise = fractal(5, |frequency| tiling_noise(pixel.position, 4.0 * frequency, 9));
    grey(0.5 + 1.65 * noise)
}

/// Gradient noise with `cell_count` cells across the frame, after which it repeats.
fn tiling_noise(position: Vec2, cell_count: f32, seed: i32) -> f32 {
    let point = (position + 1.0) / 2.0 * cell_count;
    let contribution = |corner: Vec2| {
        let bits = hash_cell(((point.floor() + corner) % cell_count).as_ivec2().extend(seed + 16 * cell_count as i32));
        let gradient = Vec2::from_angle(TAU * (bits % 256) as f32 / 256.0);
        let offset = point.fract() - corner;
        gradient.dot(offset) * falloff(0.0, 1.0, offset.x.abs()) * falloff(0.0, 1.0, offset.y.abs())
    };
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(contribution).iter().sum()
}

/// The distance to the nearest of the points that are scattered one to a cell.
fn voronoi(pixel: Pixel) -> Vec4 {
    let point = (pixel.position + 1.0) * (VORONOI_CELLS as f32 / 2.0);
    let mut nearest = 1.0_f32;
    for y in -1..=1 {
        for x in -1..=1 {
            let cell = point.floor().as_ivec2() + IVec2::new(x, y);
            let mut rng = Random::new(hash_cell(cell.rem_euclid(IVec2::splat(VORONOI_CELLS)).extend(0)));
            nearest = nearest.min(point.distance(cell.as_vec2() + rng.next_vec3().truncate()));
        }
    }
    grey(nearest)
}

/// Rises from 0 in the centre to 1 in the corners.
fn radial_gradient(pixel: Pixel) -> f32 {
    let fraction = pixel.position.length() / SQRT_2;
    0.4 * fraction + 0.6 * (1.0 - falloff(0.0, 1.0, fraction))
}

fn grey(level: f32) -> Vec4 {
    Vec3::splat(level).extend(1.0)
}

/// Runs from black on the left, through red and yellow, to white on the right.
fn heat_gradient(pixel: Pixel) -> Vec4 {
    let fraction = pixel.position.x / 2.0 + 0.5;
    (3.0 * fraction - Vec3::new(0.0, 1.0, 2.0)).extend(1.0)
}

/// Stays dark on the side that is turned from the light, and jumps to bright a little past the middle.
fn toon_ramp(pixel: Pixel) -> Vec4 {
    let fraction = pixel.position.x / 2.0 + 0.5;
    let rise = |from: f32, to: f32| ((fraction - from) / (to - from)).clamp(0.0, 1.0);
    grey(0.13 * rise(0.25, 0.6) + 0.52 * rise(0.6, 0.63) + 0.35 * rise(0.63, 1.0))
}

/// A bright spot inside a dimmer disc with a faint rim.
fn flashlight(pixel: Pixel) -> Vec4 {
    let radius = pixel.position.length();
    grey(falloff(0.75, 0.95, radius) * (0.4 + 0.6 * gaussian(radius, 0.35) + 0.15 * gaussian(radius - 0.65, 0.08)))
}
