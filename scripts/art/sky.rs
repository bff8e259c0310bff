//! Glows, clouds and stars, which several scenes use.

use std::path::Path;

use anyhow::Result;
use glam::Vec2;

use crate::color::{smoothstep, white};
use crate::noise::{fbm, random};
use crate::output::write_png;

/// Writes a round white light, for layers to tint.
pub fn write_glow(path: &Path) -> Result<()> {
    write_png(path, [256, 256], |p| {
        let radius = (p / 128.0 - 1.0).length();
        white((1.0 - radius).max(0.0).powi(2) * (0.45 + 0.55 * (-9.0 * radius * radius).exp()))
    })
}

/// Writes a long, thin white cloud.
pub fn write_cloud(path: &Path, seed: f32) -> Result<()> {
    write_png(path, [768, 160], |p| {
        let body = 1.0 - (p / Vec2::new(384.0, 80.0) - 1.0).length_squared();
        let warp = fbm(p / 160.0 + seed) * 1.2;
        white(
            smoothstep(0.0, 0.35, body)
                * smoothstep(0.45, 1.15, body * 0.45 + fbm(p / Vec2::new(230.0, 26.0) + warp + seed) * 0.85),
        )
    })
}

/// Returns the alpha of a star field. About half of the cells, which are `spacing` pixels wide, hold a star.
pub fn stars(p: Vec2, spacing: f32) -> f32 {
    let cell = (p / spacing).floor();
    let position = (cell + 0.12 + 0.76 * Vec2::new(random(cell, 2), random(cell, 3))) * spacing;
    let strength = random(cell, 4).powi(3);
    let radius = 0.8 + 1.1 * strength;
    f32::from(random(cell, 5) < 0.55)
        * (0.25 + 0.75 * strength)
        * (-p.distance_squared(position) / (radius * radius)).exp()
}
