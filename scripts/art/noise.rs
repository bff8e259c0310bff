//! Deterministic noise.

use glam::{FloatExt, Vec2};

use crate::color::smoothstep;

/// Returns a number from 0 to 1, which is the same for all points in one cell of the unit grid.
pub fn random(cell: Vec2, salt: u32) -> f32 {
    let [x, y] = cell.floor().as_ivec2().as_uvec2().to_array();
    let mut bits = x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca77) ^ salt.wrapping_mul(0xc2b2_ae3d);
    for _ in 0..2 {
        bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Returns value noise from 0 to 1.
pub fn noise(p: Vec2) -> f32 {
    let t = (p - p.floor()).map(|t| smoothstep(0.0, 1.0, t));
    let row = |y| random(p + Vec2::new(0.0, y), 1).lerp(random(p + Vec2::new(1.0, y), 1), t.x);
    row(0.0).lerp(row(1.0), t.y)
}

/// Sums six octaves of noise. The result is from 0 to 1.
pub fn fbm(p: Vec2) -> f32 {
    (0..6).map(|octave| noise(p * 2.03_f32.powi(octave) + 17.3 * octave as f32) * 0.5_f32.powi(octave + 1)).sum()
}
