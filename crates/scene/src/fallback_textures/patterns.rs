//! The constants, noises and ramps that effects read.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, Vec4};
use walld_base::noise::{Random, fractal, hash};

use super::{FallbackTexture, Painter, Spot, fade};

pub fn nearest(name: &str) -> (FallbackTexture, bool) {
    let (side, color, is_exact): (_, fn(Spot) -> Vec4, _) = match name {
        "util/white" => (4, |_| Vec4::ONE, true),
        "util/black" => (4, |_| Vec4::W, true),
        "util/noflow" => (4, |_| Vec4::new(0.498, 0.498, 0.0, 1.0), true),
        "util/flatnormal" => (4, |_| Vec4::new(0.5, 0.5, 1.0, 0.5), true),
        "util/noise" | "util/uniform_256" => (256, uniform, true),
        "util/perlin_256" => (256, |spot| [0, 1, 2, 3].map(|seed| 0.5 + 0.4 * tiling(spot.at, 8.0, seed)).into(), true),
        _ if name.starts_with("gradient/") => (64, |spot| ramp(spot.at.x / 2.0 + 0.5), true),
        _ if name.starts_with("pattern/") => (256, cells, name.starts_with("pattern/voronoi")),
        _ => (256, clouds, name == "util/clouds_256"),
    };
    let look = FallbackTexture::new([side; 2], [1; 2], Painter::Color(color));
    (FallbackTexture { tiles: !name.starts_with("gradient/"), ..look }, is_exact)
}

fn uniform(spot: Spot) -> Vec4 {
    hash((spot.at * 256.0).as_ivec2().extend(0)).to_le_bytes().map(|level| f32::from(level) / 255.0).into()
}

fn clouds(spot: Spot) -> Vec4 {
    Vec3::splat(0.5 + 1.65 * fractal(5, |zoom| tiling(spot.at, 4.0 * zoom, 9))).extend(1.0)
}

/// Gradient noise that repeats after `cells`, which span the frame.
fn tiling(at: Vec2, cells: f32, seed: i32) -> f32 {
    let point = (at + 1.0) / 2.0 * cells;
    let corner = |step: Vec2| {
        let bits = hash(((point.floor() + step) % cells).as_ivec2().extend(seed + 16 * cells as i32));
        let offset = point.fract() - step;
        Vec2::from_angle(TAU * (bits % 256) as f32 / 256.0).dot(offset)
            * fade(0.0, 1.0, offset.x.abs())
            * fade(0.0, 1.0, offset.y.abs())
    };
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner).iter().sum()
}

/// The distance to the nearest of scattered points.
fn cells(spot: Spot) -> Vec4 {
    let point = (spot.at + 1.0) * 4.0;
    let distance = |index: i32| {
        let cell = point.floor().as_ivec2() + IVec2::new(index % 3 - 1, index / 3 - 1);
        point
            .distance(cell.as_vec2() + Random::new(hash(cell.rem_euclid(IVec2::splat(8)).extend(0))).units().truncate())
    };
    Vec3::splat((0..9).map(distance).fold(1.0, f32::min)).extend(1.0)
}

/// From black through red and yellow to white.
fn ramp(share: f32) -> Vec4 {
    (3.0 * share - Vec3::new(0.0, 1.0, 2.0)).extend(1.0)
}
