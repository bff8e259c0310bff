//! Text layers: their fields, and the picture that they make.

mod fonts;
mod layout;
#[path = "raster.rs"]
mod paint;
#[cfg(test)]
#[path = "../tests/text.rs"]
mod tests;

use std::sync::Arc;

pub use fonts::{Font, Fonts};
use glam::{Vec2, Vec3, Vec4Swizzles};
use image::RgbaImage;
use walld_base::limits;

use super::{DrawableKind, Field, Kind, SceneState, SlotId, SlotValue};

/// Points are at 300 dpi.
const UNITS_PER_POINT: f32 = 300.0 / 72.0;
const NUMBER: Kind = Kind::Numbers(1);
const PAIR: Kind = Kind::Numbers(2);
const COLOR: Kind = Kind::Numbers(3);

/// Their slots follow those that every layer has.
pub const TEXT_FIELDS: [(&str, Kind, f32); 27] = [
    ("text", Kind::Text, 0.0),
    ("font", Kind::Text, 0.0),
    ("pointsize", NUMBER, 32.0),
    ("horizontalalign", Kind::Text, 0.0),
    ("verticalalign", Kind::Text, 0.0),
    ("anchor", Kind::Text, 0.0),
    ("padding", PAIR, 32.0),
    ("spacing", PAIR, 0.0),
    ("limitwidth", Kind::Bool, 0.0),
    ("maxwidth", NUMBER, 500.0),
    ("limitrows", Kind::Bool, 0.0),
    ("maxrows", NUMBER, 1.0),
    ("limituseellipsis", Kind::Bool, 0.0),
    ("blockalign", Kind::Bool, 0.0),
    ("opaquebackground", Kind::Bool, 0.0),
    ("backgroundcolor", COLOR, 0.0),
    ("backgroundbrightness", NUMBER, 1.0),
    ("outline", Kind::Bool, 0.0),
    ("outlinethickness", NUMBER, 4.0),
    ("outlinecolor", COLOR, 0.0),
    ("blur", Kind::Bool, 0.0),
    ("blursize", NUMBER, 6.0),
    ("dropshadow", Kind::Bool, 0.0),
    ("dropshadowsize", NUMBER, 6.0),
    ("dropshadowopacity", NUMBER, 1.0),
    ("dropshadowoffset", PAIR, 4.0),
    ("dropshadowcolor", COLOR, 0.0),
];

#[derive(Debug, Clone)]
pub struct TextLayer {
    pub font: Font,
    pub first_slot: SlotId,
    /// It has effects or a blend mode.
    pub is_padded: bool,
}

/// All that decides the picture. Lengths are in scene units.
#[derive(Debug, Clone, PartialEq)]
struct Style {
    text: String,
    font: cosmic_text::fontdb::ID,
    em: f32,
    /// From -1, left or bottom, to 1.
    align: Vec2,
    spacing: Vec2,
    width: Option<f32>,
    rows: usize,
    ends_in_ellipsis: bool,
    justifies: bool,
    padding: Option<Vec2>,
    background: Option<Vec3>,
    outline: Option<(f32, Vec3)>,
    blur: f32,
    shadow: Option<Shadow>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Shadow {
    size: f32,
    offset: Vec2,
    color: glam::Vec4,
}

/// A rectangle around the layer's origin, with y up.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Area {
    pub top_left: Vec2,
    pub size: Vec2,
}

#[derive(Debug)]
pub struct TextImage {
    /// Premultiplied.
    pub picture: RgbaImage,
    /// Of the picture, which may reach past the box.
    pub area: Area,
    pub bounds: Area,
    /// The layer's colour, if the picture has it already. A picture that is all white takes it as a tint.
    pub color: Option<Vec3>,
    style: Style,
}

impl PartialEq for TextImage {
    fn eq(&self, other: &Self) -> bool {
        (&self.style, self.color) == (&other.style, other.color)
    }
}

impl TextLayer {
    fn slot(&self, key: &str) -> SlotId {
        self.first_slot + TEXT_FIELDS.iter().position(|(name, ..)| *name == key).expect("a key of TEXT_FIELDS")
    }
}

impl SceneState {
    /// Lays a text layer out again, if it has changed.
    pub fn set_text(&mut self, index: usize) {
        let layer = &self.scene.layers[index];
        let (Some(DrawableKind::Text(text)), Some(fonts)) = (layer.face(), &self.scene.fonts) else { return };
        let (style, color) = (self.style(text), self.drawn(layer.slot(Field::Color)).xyz());
        let is_current = |old: &Arc<TextImage>| old.style == style && old.color.is_none_or(|own| own == color);
        if self.layers[index].lettering.as_ref().is_some_and(is_current) {
            return;
        }
        let lettering = fonts.letter(&text.font, style, color, self.scene.text_pixels);
        let size = lettering.bounds.size;
        self.slots.set(layer.slot(Field::Size), SlotValue::Numbers([size.x, size.y, 0.0, 0.0]));
        self.layers[index].lettering = Some(lettering.into());
    }

    /// The edge of the screen that it keeps its distance from, from -1, left or bottom, to 1.
    pub(super) fn anchor(&self, text: &TextLayer) -> Vec2 {
        super::compose::side_of(self.slots.text(text.slot("anchor")))
    }

    fn style(&self, text: &TextLayer) -> Style {
        let value = |key| self.drawn(text.slot(key));
        let when = |switch, key| (value(switch).x != 0.0).then(|| value(key));
        let side = |key| super::compose::side_of(self.slots.text(text.slot(key)));
        let em = value("pointsize").x.clamp(1.0, 256.0) * UNITS_PER_POINT;
        // No effect reaches further than a few of these.
        let step = em / 32.0;
        let blur = when("blur", "blursize").map_or(0.0, |size| size.x.clamp(0.0, 6.0 * step));
        let background =
            when("opaquebackground", "backgroundcolor").map(|color| color.xyz() * value("backgroundbrightness").x);
        let outline = when("outline", "outlinethickness").map(|thickness| thickness.x.max(1.0).min(5.1 * step - blur));
        Style {
            text: self.slots.text(text.slot("text")).chars().take(limits::TEXT_CHARACTERS).collect(),
            font: text.font.id(),
            em,
            align: Vec2::new(side("horizontalalign").x, side("verticalalign").y),
            spacing: value("spacing").xy().clamp(Vec2::splat(-1e4), Vec2::splat(1e4)),
            width: when("limitwidth", "maxwidth").map(|width| width.x.max(1.0)),
            rows: when("limitrows", "maxrows").map_or(usize::MAX, |rows| (rows.x as usize).max(1)),
            ends_in_ellipsis: value("limituseellipsis").x != 0.0,
            justifies: value("blockalign").x != 0.0,
            padding: (text.is_padded || background.is_some())
                .then(|| value("padding").xy().clamp(Vec2::ZERO, Vec2::splat(512.0))),
            background,
            outline: outline
                .filter(|&thickness| thickness > 0.0)
                .map(|thickness| (thickness, value("outlinecolor").xyz())),
            blur,
            shadow: when("dropshadow", "dropshadowsize").map(|size| Shadow {
                size: size.x.clamp(0.0, 6.0 * step),
                offset: value("dropshadowoffset").xy().clamp(Vec2::splat(-6.0 * step), Vec2::splat(6.0 * step)),
                color: value("dropshadowcolor").with_w(value("dropshadowopacity").x),
            }),
        }
    }
}
