//! Draws placed glyphs into an image.

use cosmic_text::{CacheKey, CacheKeyFlags, FontSystem, SwashCache, SwashContent, SwashImage};
use glam::{IVec2, U8Vec4, UVec2, Vec2, Vec3};
use image::RgbaImage;
use walld_base::memory::{MemoryBudget, Reservation};

use super::decoration::{decorate, over, premultiply};
use super::layout::{PlacedGlyph, TextLayout};
use super::style::TextStyle;
use crate::transform::LocalRect;

/// The limit on the width and the height of an image, in pixels.
const MAX_IMAGE_SIDE: f32 = 8192.0;
/// Each pixel of a text is stored once on the CPU, and once with its mip levels on the GPU.
pub const BYTES_PER_TEXT_PIXEL: u64 = 10;

#[derive(Debug)]
pub struct TextImage {
    /// The pixels, with premultiplied alpha.
    pub image: RgbaImage,
    /// The rectangle that the image covers. It may reach past `bounds`.
    pub(crate) rect: LocalRect,
    /// The text's box, which is the size of the layer for scripts and for the pointer.
    pub(crate) bounds: LocalRect,
    /// The layer's colour, if it has been drawn into the image. Otherwise the image is white, and is tinted when drawn.
    pub baked_color: Option<Vec3>,
    style: TextStyle,
    _memory: Option<Reservation>,
}

/// Two images are equal if they were made from the same inputs, which is much cheaper to check than their pixels.
impl PartialEq for TextImage {
    fn eq(&self, other: &Self) -> bool {
        self.style == other.style && self.baked_color == other.baked_color
    }
}

impl TextImage {
    pub(super) fn blank(style: TextStyle) -> Self {
        let empty = LocalRect::default();
        Self { image: RgbaImage::new(1, 1), rect: empty, bounds: empty, baked_color: None, style, _memory: None }
    }

    /// Returns whether the image can be used for a text with this style and colour.
    pub(crate) fn matches(&self, style: &TextStyle, color: Vec3) -> bool {
        self.style == *style && self.baked_color.is_none_or(|baked| baked == color)
    }
}

/// A glyph in the pixels of the image.
struct ScaledGlyph {
    key: CacheKey,
    pen: IVec2,
}

/// Draws one pixel for each scene unit, or fewer if the image would be too large.
pub fn rasterize(
    system: &mut FontSystem,
    layout: &TextLayout,
    style: TextStyle,
    color: Vec3,
    max_pixels: f32,
    budget: &MemoryBudget,
) -> TextImage {
    // Taking only half of what is left leaves room for the image that will replace this one.
    let max_pixels = max_pixels.min((budget.available() / 2 / BYTES_PER_TEXT_PIXEL).max(1) as f32);
    let rect = image_rect(layout, &style);
    let bounds = if style.padding.is_some() { rect } else { layout.bounds };
    let scale =
        (max_pixels / rect.size.element_product()).sqrt().min(MAX_IMAGE_SIDE / rect.size.max_element()).min(1.0);
    let size = (rect.size * scale).ceil().as_uvec2().max(UVec2::ONE);
    let memory = budget.empty_reservation();
    memory.record(size.as_u64vec2().element_product() * BYTES_PER_TEXT_PIXEL + style.text.len() as u64);

    let scale_glyph = |PlacedGlyph { glyph, position }: &PlacedGlyph| {
        let pen = (*position - rect.top_left) * Vec2::new(scale, -scale);
        let flags = glyph.cache_key_flags | CacheKeyFlags::DISABLE_HINTING;
        let em = style.em * scale;
        let (key, x, y) =
            CacheKey::new(glyph.font_id, glyph.glyph_id, em, (pen.x, pen.y.round()), glyph.font_weight, flags);
        ScaledGlyph { key, pen: IVec2::new(x, y) }
    };
    let glyphs: Vec<_> = layout.glyphs.iter().map(scale_glyph).collect();

    // A tint would also recolour decorations and colour glyphs, so with either of those the colour is drawn in.
    let mut cache = SwashCache::new();
    let is_colored = |glyph: &ScaledGlyph| {
        cache.get_image(system, glyph.key).as_ref().is_some_and(|bitmap| bitmap.content == SwashContent::Color)
    };
    let is_decorated = style.background.is_some() || style.outline.is_some() || style.shadow.is_some();
    let baked_color = (is_decorated || glyphs.iter().any(is_colored)).then_some(color);

    let mut image = RgbaImage::new(size.x, size.y);
    for glyph in glyphs {
        if let Some(bitmap) = cache.get_image(system, glyph.key) {
            draw_glyph(&mut image, bitmap, glyph.pen, baked_color.unwrap_or(Vec3::ONE));
        }
    }
    decorate(&mut image, &style, scale);
    TextImage { image, rect, bounds, baked_color, style, _memory: Some(memory) }
}

/// Returns the rectangle that the image covers: the padded box, or else all that the glyphs and decorations draw.
fn image_rect(layout: &TextLayout, style: &TextStyle) -> LocalRect {
    let (min, max) = match style.padding {
        Some(padding) => {
            let LocalRect { top_left, size } = layout.bounds;
            (top_left - size.with_x(0.0) - padding, top_left + size.with_y(0.0) + padding)
        }
        None => {
            let shadow = style.shadow.map_or(0.0, |shadow| shadow.size + shadow.offset.abs().max_element());
            let outline = style.outline.map_or(0.0, |outline| outline.thickness);
            let margin = 1.0 + style.blur + shadow + outline;
            (layout.glyph_bounds.min - margin, layout.glyph_bounds.max + margin)
        }
    };
    let min = min.floor();
    let max = max.ceil();
    LocalRect { top_left: Vec2::new(min.x, max.y), size: (max - min).max(Vec2::ONE) }
}

/// `color` applies to a bitmap that holds only coverage.
fn draw_glyph(image: &mut RgbaImage, bitmap: &SwashImage, pen: IVec2, color: Vec3) {
    let top_left = pen + IVec2::new(bitmap.placement.left, -bitmap.placement.top);
    let width = bitmap.placement.width.max(1) as i32;
    let bytes_per_texel = if bitmap.content == SwashContent::Mask { 1 } else { 4 };
    for (texel_index, texel) in (0..).zip(bitmap.data.chunks_exact(bytes_per_texel)) {
        let straight = match *texel {
            [0] => continue,
            [coverage] => color.extend(f32::from(coverage) / 255.0),
            _ => U8Vec4::from_slice(texel).as_vec4() / 255.0,
        };
        // A negative coordinate wraps around to one that is outside the image.
        let position = (top_left + IVec2::new(texel_index % width, texel_index / width)).as_uvec2();
        if let Some(pixel) = image.get_pixel_mut_checked(position.x, position.y) {
            pixel.0 = over(premultiply(straight), pixel.0);
        }
    }
}
