//! Decides where each glyph goes. cosmic-text shapes and wraps the text, and the metrics are Wallpaper Engine's.

use cosmic_text::fontdb::ID;
use cosmic_text::skrifa::instance::{LocationRef, Size};
use cosmic_text::skrifa::raw::TableProvider;
use cosmic_text::skrifa::{FontRef, GlyphId, MetadataProvider};
use cosmic_text::{Align, AttrsList, FontSystem, Hinting, LayoutGlyph, ShapeLine, Shaping, Wrap};
use glam::Vec2;

use super::fonts::Font;
use super::style::TextStyle;
use crate::transform::LocalRect;

/// Glyphs larger than this many ems are left out, since a font could make one take any amount of memory to draw.
const MAX_GLYPH_EMS: f32 = 8.0;
/// The least that the OpenType specification allows.
const MIN_UNITS_PER_EM: u16 = 16;
/// Keeps rounding error from flooring a whole-numbered advance to the number below.
const ADVANCE_TOLERANCE: f32 = 1e-3;
/// The distance between tab stops, in spaces.
const TAB_WIDTH: u16 = 4;
const PARAGRAPH_SEPARATOR: char = '\u{2029}';

pub struct TextLayout {
    pub glyphs: Vec<PlacedGlyph>,
    /// The text's box, which reaches from the first line's ascent to the last line's descent.
    pub bounds: LocalRect,
    /// The box around all that the glyphs draw.
    pub glyph_bounds: Bounds,
}

pub struct PlacedGlyph {
    pub glyph: LayoutGlyph,
    /// The position of the pen, relative to the layer's origin.
    pub position: Vec2,
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: Vec2,
    pub max: Vec2,
}

impl Bounds {
    fn at(point: Vec2) -> Self {
        Self { min: point, max: point }
    }

    /// Grows to include `other` after that has been moved by `offset`.
    fn include(&mut self, other: Self, offset: Vec2) {
        self.min = self.min.min(other.min + offset);
        self.max = self.max.max(other.max + offset);
    }
}

/// A font's vertical metrics, rounded to whole units.
#[derive(Debug, PartialEq)]
struct Metrics {
    ascent: f32,
    /// The descent is negative.
    descent: f32,
    line_height: f32,
}

impl Metrics {
    /// Scales the ascender, descender and line gap of a font's `hhea` table.
    fn new(hhea: [i16; 3], units_per_em: u16, em: f32) -> Self {
        let [ascender, descender, line_gap] =
            hhea.map(|units| f32::from(units) * em / f32::from(units_per_em.max(MIN_UNITS_PER_EM)));
        Self {
            ascent: ascender.ceil(),
            descent: descender.floor(),
            line_height: (ascender - descender + line_gap).round(),
        }
    }

    fn read(face: FontRef, em: f32) -> Option<Self> {
        let hhea = face.hhea().ok()?;
        let units = [hhea.ascender(), hhea.descender(), hhea.line_gap()].map(|units| units.to_i16());
        Some(Self::new(units, face.head().ok()?.units_per_em(), em))
    }
}

/// Returns `None` if the font's metrics cannot be read.
pub fn lay_out(system: &mut FontSystem, font: &Font, style: &TextStyle) -> Option<TextLayout> {
    let Metrics { ascent, descent, line_height } = with_face(system, font.id(), |face| Metrics::read(face, style.em))?;
    let lines = break_lines(system, font, style);
    let line_advance = line_height + style.spacing.y;
    let first_to_last_baseline = (lines.len() - 1) as f32 * line_advance;
    let first_baseline = match style.align.y {
        1.0 => -ascent,
        -1.0 => first_to_last_baseline - descent,
        _ => (first_to_last_baseline - ascent) / 2.0,
    };

    let mut glyphs = Vec::new();
    let mut glyph_bounds = Bounds::at(Vec2::new(0.0, first_baseline));
    for (row, line) in lines.into_iter().enumerate() {
        let first_glyph = glyphs.len();
        let line_bounds = place_line(system, line, style.em, &mut glyphs);
        let width = line_bounds.max.x - line_bounds.min.x;
        let offset = Vec2::new(
            -line_bounds.min.x - width * (style.align.x + 1.0) / 2.0,
            first_baseline - row as f32 * line_advance,
        );
        for glyph in &mut glyphs[first_glyph..] {
            glyph.position += offset;
        }
        glyph_bounds.include(line_bounds, offset);
    }
    let bounds = LocalRect {
        top_left: Vec2::new(glyph_bounds.min.x, first_baseline + ascent),
        size: Vec2::new(glyph_bounds.max.x - glyph_bounds.min.x, ascent + first_to_last_baseline - descent),
    };
    Some(TextLayout { glyphs, bounds, glyph_bounds })
}

/// Appends the visible glyphs of a line that starts at the origin, and returns the box around them and the origin.
fn place_line(system: &FontSystem, mut line: Vec<LayoutGlyph>, em: f32, glyphs: &mut Vec<PlacedGlyph>) -> Bounds {
    line.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut line_bounds = Bounds::at(Vec2::ZERO);
    let mut pen = 0.0;
    for glyph in line {
        let position = Vec2::new(pen, 0.0) + Vec2::new(glyph.x_offset, glyph.y_offset) * em;
        // Wallpaper Engine floors every advance.
        pen += (glyph.w + ADVANCE_TOLERANCE).floor();
        if let Some(bounds) = glyph_bounds(system, &glyph) {
            line_bounds.include(bounds, position);
            glyphs.push(PlacedGlyph { glyph, position });
        }
    }
    line_bounds
}

/// Shapes and wraps the text. There is always at least one line.
fn break_lines(system: &mut FontSystem, font: &Font, style: &TextStyle) -> Vec<Vec<LayoutGlyph>> {
    let attrs = AttrsList::new(&font.attrs().letter_spacing(style.spacing.x / style.em));
    let align = if style.is_justified { Align::Justified } else { Align::Left };
    let mut shape = |text: &str, max_width| {
        let shaped = ShapeLine::new(system, text, &attrs, Shaping::Advanced, TAB_WIDTH);
        shaped.layout(style.em, max_width, Wrap::WordOrGlyph, Some(align), None, Hinting::Disabled)
    };
    // Only a line feed starts a paragraph, so other characters that could do so become spaces.
    let is_unwanted =
        |character: char| (character.is_control() && character != '\t') || character == PARAGRAPH_SEPARATOR;

    let mut lines = Vec::new();
    let mut last_line_text = String::new();
    for paragraph in style.text.split('\n') {
        let paragraph = paragraph.replace(is_unwanted, " ");
        for line in shape(&paragraph, style.max_width) {
            if lines.len() == style.max_rows {
                if style.ends_in_ellipsis {
                    let with_ellipsis = shape(&format!("{}…", last_line_text.trim_end()), None);
                    lines.pop();
                    lines.extend(with_ellipsis.into_iter().map(|line| line.glyphs));
                }
                return lines;
            }
            let start = line.glyphs.iter().map(|glyph| glyph.start).min().unwrap_or(0);
            let end = line.glyphs.iter().map(|glyph| glyph.end).max().unwrap_or(0);
            last_line_text = paragraph[start..end].into();
            lines.push(line.glyphs);
        }
    }
    lines
}

/// Returns the box around what a glyph draws, relative to the pen. Returns `None` if it is blank or too large.
fn glyph_bounds(system: &FontSystem, glyph: &LayoutGlyph) -> Option<Bounds> {
    with_face(system, glyph.font_id, |face| {
        let id = GlyphId::from(glyph.glyph_id);
        let em = glyph.font_size;
        let outline = face.glyph_metrics(Size::new(em), LocationRef::default()).bounds(id);
        let is_color_or_bitmap =
            face.color_glyphs().get(id).is_some() || face.bitmap_strikes().glyph_for_size(Size::new(em), id).is_some();
        let bounds = match outline {
            Some(outline) if outline.x_max > outline.x_min => {
                Bounds { min: Vec2::new(outline.x_min, outline.y_min), max: Vec2::new(outline.x_max, outline.y_max) }
            }
            // An emoji may have no outline to measure, so its box is estimated.
            _ if is_color_or_bitmap => Bounds { min: Vec2::new(0.0, -0.25 * em), max: Vec2::new(glyph.w, em) },
            _ => return None,
        };
        ((bounds.max - bounds.min).max_element() <= MAX_GLYPH_EMS * em).then_some(bounds)
    })
}

fn with_face<T>(system: &FontSystem, id: ID, read: impl FnOnce(FontRef) -> Option<T>) -> Option<T> {
    system.db().with_face_data(id, |data, face_index| read(FontRef::from_index(data, face_index).ok()?))?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::UNITS_PER_POINT;

    #[test]
    fn noto_sans_at_64_points_has_the_measured_metrics() {
        assert_eq!(
            Metrics::new([1069, -293, 0], 1000, 64.0 * UNITS_PER_POINT),
            Metrics { ascent: 286.0, descent: -79.0, line_height: 363.0 }
        );
    }
}
