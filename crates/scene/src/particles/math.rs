//! Interpolation, as the particle elements use it.

use glam::Vec3;

/// The axes along which things move in a 2D scene.
pub const XY: Vec3 = Vec3::new(1.0, 1.0, 0.0);

#[inline]
pub fn lerp(from: f32, to: f32, fraction: f32) -> f32 {
    from + (to - from) * fraction
}

#[inline]
pub fn lerp_range([min, max]: [f32; 2], fraction: f32) -> f32 {
    lerp(min, max, fraction)
}

/// Returns how far `value` lies from `start` to `end`, clamped to 0..=1. If the two are equal, this is a step function.
#[inline]
pub fn inverse_lerp(value: f32, [start, end]: [f32; 2]) -> f32 {
    if end == start { f32::from(value > start) } else { ((value - start) * (end - start).recip()).clamp(0.0, 1.0) }
}

/// Returns how far along a line segment the projection of `position` lies, clamped to 0..=1.
#[inline]
pub fn fraction_along(position: Vec3, [start, end]: [Vec3; 2]) -> f32 {
    inverse_lerp((position - start).dot(end - start), [0.0, start.distance_squared(end)])
}

/// Gives each component of `vector` the sign of that in `signs`. Where `signs` is 0, the component keeps its own sign.
#[inline]
pub fn with_signs(vector: Vec3, signs: Vec3) -> Vec3 {
    Vec3::select(signs.cmpeq(Vec3::ZERO), vector, vector.copysign(signs))
}
