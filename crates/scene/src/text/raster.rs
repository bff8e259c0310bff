//! From placed glyphs to a picture, with its outline, blur, shadow and background.

use std::f32::consts::TAU;

use cosmic_text::{CacheKey, CacheKeyFlags, FontSystem, SwashCache, SwashContent};
use glam::{IVec2, U8Vec4, Vec2, Vec3, Vec4};
use image::imageops::fast_blur;
use image::{GrayImage, RgbaImage};

use super::layout::Block;
use super::{Area, Style, TextImage};

const LONGEST_SIDE: f32 = 8192.0;

pub fn paint(system: &mut FontSystem, block: &Block, style: Style, color: Vec3, most_pixels: f32) -> TextImage {
    let (bounds, area) = areas(block, &style);
    let scale = (most_pixels / area.size.element_product()).sqrt().min(LONGEST_SIDE / area.size.max_element()).min(1.0);
    let size = (area.size * scale).ceil().as_uvec2().max(glam::UVec2::ONE);

    let (mut cache, mut placed) = (SwashCache::new(), Vec::new());
    for (glyph, at) in &block.glyphs {
        let pen = (*at - area.top_left) * Vec2::new(scale, -scale);
        let (em, flags) = (style.em * scale, glyph.cache_key_flags | CacheKeyFlags::DISABLE_HINTING);
        placed.push(CacheKey::new(glyph.font_id, glyph.glyph_id, em, (pen.x, pen.y.round()), glyph.font_weight, flags));
    }
    let mut is_colored =
        |key| cache.get_image(system, key).as_ref().is_some_and(|image| image.content == SwashContent::Color);
    let is_decorated = style.background.is_some() || style.outline.is_some() || style.shadow.is_some();
    let color = (is_decorated || placed.iter().any(|&(key, ..)| is_colored(key))).then_some(color);

    let mut picture = RgbaImage::new(size.x, size.y);
    for (key, x, y) in placed {
        let Some(image) = cache.get_image(system, key) else { continue };
        let (corner, width) =
            (IVec2::new(x + image.placement.left, y - image.placement.top), image.placement.width.max(1) as i32);
        for (index, texel) in
            (0..).zip(image.data.chunks_exact(if image.content == SwashContent::Mask { 1 } else { 4 }))
        {
            let straight = match *texel {
                [0] => continue,
                [alpha] => color.unwrap_or(Vec3::ONE).extend(f32::from(alpha) / 255.0),
                _ => U8Vec4::from_slice(texel).as_vec4() / 255.0,
            };
            let at = (corner + IVec2::new(index % width, index / width)).as_uvec2();
            if let Some(pixel) = picture.get_pixel_mut_checked(at.x, at.y) {
                pixel.0 = over(premultiplied(straight), pixel.0);
            }
        }
    }
    decorate(&mut picture, &style, scale);
    TextImage { picture, area, bounds, color, style }
}

/// The box, and what the picture covers. Without padding, that is all the ink and all its effects.
fn areas(block: &Block, style: &Style) -> (Area, Area) {
    let Area { top_left, size } = block.bounds;
    let (least, greatest) = (top_left - size.with_x(0.0), top_left + size.with_y(0.0));
    let between = |least: Vec2, greatest: Vec2| Area {
        top_left: least.with_y(greatest.y),
        size: (greatest - least).max(Vec2::ONE),
    };
    if let Some(padding) = style.padding {
        let padded = between((least - padding).floor(), (greatest + padding).ceil());
        return (padded, padded);
    }
    let shadow = style.shadow.map_or(0.0, |shadow| shadow.size + shadow.offset.abs().max_element());
    let reach = 1.0 + style.blur + shadow + style.outline.map_or(0.0, |(thickness, _)| thickness);
    (block.bounds, between((block.ink[0] - reach).floor(), (block.ink[1] + reach).ceil()))
}

fn decorate(picture: &mut RgbaImage, style: &Style, scale: f32) {
    if let Some((thickness, color)) = style.outline {
        let ring =
            |radius: f32| (0..16_u8).map(move |step| Vec2::from_angle(TAU * f32::from(step) / 16.0) * radius * scale);
        let mask = silhouette(picture, ring(thickness).chain(ring(thickness / 2.0)));
        underlay(picture, &mask, color.extend(1.0));
    }
    if style.blur > 0.0 {
        *picture = fast_blur(picture, style.blur * scale / 2.0);
    }
    if let Some(shadow) = style.shadow {
        let mask = silhouette(picture, [shadow.offset * scale]);
        underlay(
            picture,
            &if shadow.size > 0.0 { fast_blur(&mask, shadow.size * scale / 2.0) } else { mask },
            shadow.color,
        );
    }
    if let Some(background) = style.background.map(|color| premultiplied(color.extend(1.0))) {
        picture.pixels_mut().for_each(|pixel| pixel.0 = over(pixel.0, background));
    }
}

/// The greatest alpha of copies of the picture, moved by each offset.
fn silhouette(picture: &RgbaImage, offsets: impl IntoIterator<Item = Vec2>) -> GrayImage {
    let offsets: Vec<_> = offsets.into_iter().map(|offset| offset.round().as_ivec2()).collect();
    let mut mask = GrayImage::new(picture.width(), picture.height());
    for (x, y, pixel) in picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
        for offset in &offsets {
            if let Some(level) =
                mask.get_pixel_mut_checked(x.wrapping_add_signed(offset.x), y.wrapping_add_signed(offset.y))
            {
                level[0] = level[0].max(pixel[3]);
            }
        }
    }
    mask
}

fn underlay(picture: &mut RgbaImage, mask: &GrayImage, color: Vec4) {
    for (pixel, &level) in picture.pixels_mut().zip(mask.iter()).filter(|(_, level)| **level > 0) {
        pixel.0 = over(pixel.0, premultiplied(color.with_w(color.w * f32::from(level) / 255.0)));
    }
}

fn premultiplied(straight: Vec4) -> [u8; 4] {
    let straight = straight.clamp(Vec4::ZERO, Vec4::ONE);
    (straight.with_w(1.0) * straight.w * 255.0).round().as_u8vec4().into()
}

fn over(front: [u8; 4], back: [u8; 4]) -> [u8; 4] {
    std::array::from_fn(|channel| {
        front[channel].saturating_add(((u16::from(back[channel]) * u16::from(255 - front[3]) + 127) / 255) as u8)
    })
}
