//! Conversions between RGB and HSV. Every component runs from 0 to 1, the hue included.

use glam::Vec3;

#[inline]
pub fn to_hsv(rgb: Vec3) -> Vec3 {
    let value = rgb.max_element();
    let chroma = value - rgb.min_element();
    if chroma <= 0.0 {
        return Vec3::new(0.0, 0.0, value);
    }
    let strongest = rgb.max_position();
    let hue_sixths = 2.0 * strongest as f32 + (rgb[(strongest + 1) % 3] - rgb[(strongest + 2) % 3]) / chroma;
    Vec3::new((hue_sixths / 6.0).rem_euclid(1.0), chroma / value, value)
}

/// The hue wraps around, and the saturation and value are clamped.
#[inline]
pub fn from_hsv(hsv: Vec3) -> Vec3 {
    let hue_offsets = hsv.x - Vec3::new(0.0, 1.0, 2.0) / 3.0;
    let saturated = (2.0 - 6.0 * (hue_offsets - hue_offsets.round()).abs()).clamp(Vec3::ZERO, Vec3::ONE);
    hsv.z.clamp(0.0, 1.0) * Vec3::ONE.lerp(saturated, hsv.y.clamp(0.0, 1.0))
}

/// Adds `shift` to a colour's hue, saturation and value.
#[inline]
pub fn shift_hsv(rgb: Vec3, shift: Option<Vec3>) -> Vec3 {
    shift.map_or(rgb, |shift| from_hsv(to_hsv(rgb) + shift))
}

/// Converts pixels from RGBA to BGRA, or back.
pub fn swap_red_and_blue(pixels: &mut [u8]) {
    for pixel in pixels.as_chunks_mut().0 {
        *pixel = u32::from_be_bytes(*pixel).rotate_right(8).to_le_bytes();
    }
}
