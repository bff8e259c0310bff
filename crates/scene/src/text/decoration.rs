//! Adds the outline, the blur, the shadow and the background to an image of glyphs.

use std::f32::consts::TAU;

use glam::{Vec2, Vec4};
use image::imageops::fast_blur;
use image::{GrayImage, RgbaImage};

use super::style::{Outline, TextStyle};

/// An outline is made of copies of the glyphs, which are moved in this many directions.
const OUTLINE_DIRECTIONS: u8 = 16;

/// `scale` is the number of pixels per scene unit.
pub fn decorate(image: &mut RgbaImage, style: &TextStyle, scale: f32) {
    if let Some(Outline { thickness, color }) = style.outline {
        let direction = |step| Vec2::from_angle(TAU * f32::from(step) / f32::from(OUTLINE_DIRECTIONS));
        let ring = |radius: f32| (0..OUTLINE_DIRECTIONS).map(move |step| direction(step) * radius * scale);
        // The inner ring fills the holes that the outer one leaves beside thin strokes.
        let mask = silhouette(image, ring(thickness).chain(ring(thickness / 2.0)));
        draw_under(image, &mask, color.extend(1.0));
    }
    if style.blur > 0.0 {
        *image = fast_blur(image, style.blur * scale / 2.0);
    }
    if let Some(shadow) = style.shadow {
        let mut mask = silhouette(image, [shadow.offset * scale]);
        if shadow.size > 0.0 {
            mask = fast_blur(&mask, shadow.size * scale / 2.0);
        }
        draw_under(image, &mask, shadow.color);
    }
    if let Some(color) = style.background {
        let background = premultiply(color.extend(1.0));
        for pixel in image.pixels_mut() {
            pixel.0 = over(pixel.0, background);
        }
    }
}

/// Returns the maximum alpha of copies of the image, each moved by one of the offsets.
fn silhouette(image: &RgbaImage, offsets: impl IntoIterator<Item = Vec2>) -> GrayImage {
    let offsets: Vec<_> = offsets.into_iter().map(|offset| offset.round().as_ivec2()).collect();
    let mut mask = GrayImage::new(image.width(), image.height());
    for (x, y, pixel) in image.enumerate_pixels() {
        let alpha = pixel[3];
        if alpha == 0 {
            continue;
        }
        for offset in &offsets {
            let moved = mask.get_pixel_mut_checked(x.wrapping_add_signed(offset.x), y.wrapping_add_signed(offset.y));
            if let Some(level) = moved {
                level[0] = level[0].max(alpha);
            }
        }
    }
    mask
}

/// Fills the mask with a colour, underneath what the image already holds.
fn draw_under(image: &mut RgbaImage, mask: &GrayImage, color: Vec4) {
    for (pixel, &level) in image.pixels_mut().zip(mask.iter()) {
        if level > 0 {
            pixel.0 = over(pixel.0, premultiply(color.with_w(color.w * f32::from(level) / 255.0)));
        }
    }
}

pub fn premultiply(straight: Vec4) -> [u8; 4] {
    let straight = straight.clamp(Vec4::ZERO, Vec4::ONE);
    (straight.with_w(1.0) * straight.w * 255.0).round().as_u8vec4().into()
}

/// Composites one premultiplied pixel over another.
pub fn over(front: [u8; 4], back: [u8; 4]) -> [u8; 4] {
    let transparency = u16::from(255 - front[3]);
    std::array::from_fn(|channel| {
        let from_back = (u16::from(back[channel]) * transparency + 127) / 255;
        front[channel].saturating_add(from_back as u8)
    })
}
