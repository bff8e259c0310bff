//! The fields of a text layer, and the style that their values amount to.

use glam::{Vec2, Vec4Swizzles};
use walld_base::limits;

use super::slots::{BuiltInField, SlotId};
use super::values::SceneValues;
use crate::text::{Font, Outline, Shadow, TextStyle, UNITS_PER_POINT};
use crate::transform::parse_alignment;

const MAX_POINT_SIZE: f32 = 256.0;
/// The limit on the spacing between letters and between lines, in scene units.
const MAX_SPACING: f32 = 1e4;
const MAX_PADDING: f32 = 512.0;
/// The limit on the size of a blur or a shadow, and on the offset of a shadow, in 32nds of an em.
const MAX_BLUR: f32 = 6.0;
/// The limit on the sum of an outline's thickness and the blur, in 32nds of an em.
const MAX_OUTLINE: f32 = 5.1;

/// The slots of these fields follow those that every layer has.
pub(crate) const TEXT_FIELDS: [BuiltInField; 27] = [
    BuiltInField::text("text"),
    BuiltInField::text("font"),
    BuiltInField::number("pointsize", 32.0),
    BuiltInField::text("horizontalalign"),
    BuiltInField::text("verticalalign"),
    BuiltInField::text("anchor"),
    BuiltInField::vec2("padding", 32.0),
    BuiltInField::vec2("spacing", 0.0),
    BuiltInField::flag("limitwidth", false),
    BuiltInField::number("maxwidth", 500.0),
    BuiltInField::flag("limitrows", false),
    BuiltInField::number("maxrows", 1.0),
    BuiltInField::flag("limituseellipsis", false),
    BuiltInField::flag("blockalign", false),
    BuiltInField::flag("opaquebackground", false),
    BuiltInField::vec3("backgroundcolor", 0.0),
    BuiltInField::number("backgroundbrightness", 1.0),
    BuiltInField::flag("outline", false),
    BuiltInField::number("outlinethickness", 4.0),
    BuiltInField::vec3("outlinecolor", 0.0),
    BuiltInField::flag("blur", false),
    BuiltInField::number("blursize", 6.0),
    BuiltInField::flag("dropshadow", false),
    BuiltInField::number("dropshadowsize", 6.0),
    BuiltInField::number("dropshadowopacity", 1.0),
    BuiltInField::vec2("dropshadowoffset", 4.0),
    BuiltInField::vec3("dropshadowcolor", 0.0),
];

#[derive(Debug, Clone)]
pub struct TextLayer {
    pub font: Font,
    /// The slot of the first of the text's own fields.
    pub first_slot: SlotId,
    /// Whether the layer has effects or a blend mode, which get the padded image to work on.
    pub is_padded: bool,
}

impl TextLayer {
    fn slot(&self, key: &str) -> SlotId {
        self.first_slot + TEXT_FIELDS.iter().position(|field| field.key == key).expect("a key of TEXT_FIELDS")
    }

    /// Returns the edge of the output that the text keeps its distance from: -1 is left or bottom, and 1 right or top.
    pub(crate) fn anchor(&self, values: SceneValues) -> Vec2 {
        parse_alignment(values.slots.text(self.slot("anchor")))
    }

    pub(crate) fn style(&self, values: SceneValues) -> TextStyle {
        let vector = |key| values.vector(self.slot(key));
        let number = |key| vector(key).x;
        let is_on = |key| number(key) != 0.0;
        let text = |key| values.slots.text(self.slot(key));

        let em = number("pointsize").clamp(1.0, MAX_POINT_SIZE) * UNITS_PER_POINT;
        let em_32nd = em / 32.0;
        let max_blur = MAX_BLUR * em_32nd;
        let blur = if is_on("blur") { number("blursize").clamp(0.0, max_blur) } else { 0.0 };
        let background =
            is_on("opaquebackground").then(|| vector("backgroundcolor").xyz() * number("backgroundbrightness"));
        let outline = is_on("outline").then(|| Outline {
            thickness: number("outlinethickness").max(1.0).min(MAX_OUTLINE * em_32nd - blur),
            color: vector("outlinecolor").xyz(),
        });
        let shadow = is_on("dropshadow").then(|| Shadow {
            size: number("dropshadowsize").clamp(0.0, max_blur),
            offset: vector("dropshadowoffset").xy().clamp(Vec2::splat(-max_blur), Vec2::splat(max_blur)),
            color: vector("dropshadowcolor").with_w(number("dropshadowopacity")),
        });
        let is_padded = self.is_padded || background.is_some();
        TextStyle {
            text: text("text").chars().take(limits::TEXT_CHARACTERS).collect(),
            font: self.font.id(),
            em,
            align: Vec2::new(parse_alignment(text("horizontalalign")).x, parse_alignment(text("verticalalign")).y),
            spacing: vector("spacing").xy().clamp(Vec2::splat(-MAX_SPACING), Vec2::splat(MAX_SPACING)),
            max_width: is_on("limitwidth").then(|| number("maxwidth").max(1.0)),
            max_rows: if is_on("limitrows") { (number("maxrows") as usize).max(1) } else { usize::MAX },
            ends_in_ellipsis: is_on("limituseellipsis"),
            is_justified: is_on("blockalign"),
            padding: is_padded.then(|| vector("padding").xy().clamp(Vec2::ZERO, Vec2::splat(MAX_PADDING))),
            background,
            outline: outline.filter(|outline| outline.thickness > 0.0),
            blur,
            shadow,
        }
    }
}
