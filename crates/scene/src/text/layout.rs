//! Where each glyph goes. The library shapes and wraps; the metrics are Wallpaper Engine's.

use cosmic_text::fontdb::ID;
use cosmic_text::skrifa::instance::{LocationRef, Size};
use cosmic_text::skrifa::raw::TableProvider;
use cosmic_text::skrifa::{FontRef, GlyphId, MetadataProvider};
use cosmic_text::{Align, AttrsList, FontSystem, Hinting, LayoutGlyph, ShapeLine, Shaping, Wrap};
use glam::Vec2;

use super::{Area, Font, Style};

/// In ems. A larger glyph would take any amount of memory to draw.
const LARGEST_GLYPH: f32 = 8.0;

pub struct Block {
    /// Each with where its pen lies from the layer's origin, with y up.
    pub glyphs: Vec<(LayoutGlyph, Vec2)>,
    pub bounds: Area,
    /// The least and the greatest corner of all that is drawn.
    pub ink: [Vec2; 2],
}

#[derive(Debug, PartialEq)]
pub struct Metrics {
    pub ascent: f32,
    /// Negative.
    pub descent: f32,
    pub line: f32,
}

impl Metrics {
    /// From the ascender, descender and line gap of `hhea`.
    pub fn new([ascender, descender, gap]: [i16; 3], units_per_em: u16, em: f32) -> Self {
        let [ascender, descender, gap] =
            [ascender, descender, gap].map(|units| f32::from(units) * em / f32::from(units_per_em.max(16)));
        Self { ascent: ascender.ceil(), descent: descender.floor(), line: (ascender - descender + gap).round() }
    }
}

pub fn lay_out(system: &mut FontSystem, font: &Font, style: &Style) -> Option<Block> {
    let Metrics { ascent, descent, line } = with_font(system, font.id(), |face| {
        let header = face.hhea().ok()?;
        let units = [header.ascender(), header.descender(), header.line_gap()].map(|units| units.to_i16());
        Some(Metrics::new(units, face.head().ok()?.units_per_em(), style.em))
    })?;
    let lines = break_lines(system, font, style);
    let (line, rest) = (line + style.spacing.y, (lines.len() - 1) as f32 * (line + style.spacing.y));
    let first_baseline = match style.align.y {
        1.0 => -ascent,
        -1.0 => rest - descent,
        _ => (rest - ascent) / 2.0,
    };

    let (mut glyphs, mut ink) = (Vec::new(), [Vec2::ZERO.with_y(first_baseline); 2]);
    for (row, mut shaped) in lines.into_iter().enumerate() {
        shaped.sort_by(|a, b| a.x.total_cmp(&b.x));
        let (first, mut pen, mut least, mut greatest) = (glyphs.len(), 0.0, Vec2::ZERO, Vec2::ZERO);
        for glyph in shaped {
            let at = Vec2::new(pen, 0.0) + Vec2::new(glyph.x_offset, glyph.y_offset) * style.em;
            pen += (glyph.w + 1e-3).floor();
            if let Some([low, high]) = ink_of(system, &glyph) {
                (least, greatest) = (least.min(at + low), greatest.max(at + high));
                glyphs.push((glyph, at));
            }
        }
        let shift = -least.x - (greatest.x - least.x) * (style.align.x + 1.0) / 2.0;
        let shift = Vec2::new(shift, first_baseline - row as f32 * line);
        glyphs[first..].iter_mut().for_each(|(_, at)| *at += shift);
        ink = [ink[0].min(least + shift), ink[1].max(greatest + shift)];
    }
    let bounds = Area {
        top_left: Vec2::new(ink[0].x, first_baseline + ascent),
        size: Vec2::new(ink[1].x - ink[0].x, ascent + rest - descent),
    };
    Some(Block { glyphs, bounds, ink })
}

/// There is always at least one.
fn break_lines(system: &mut FontSystem, font: &Font, style: &Style) -> Vec<Vec<LayoutGlyph>> {
    let attrs = AttrsList::new(&font.attrs().letter_spacing(style.spacing.x / style.em));
    let align = if style.justifies { Align::Justified } else { Align::Left };
    let mut shape = |text: &str, width| {
        let shaped = ShapeLine::new(system, text, &attrs, Shaping::Advanced, 4);
        shaped.layout(style.em, width, Wrap::WordOrGlyph, Some(align), None, Hinting::Disabled)
    };
    let (mut lines, mut last_text) = (Vec::new(), String::new());
    for paragraph in style.text.split('\n') {
        // Only a line feed breaks a line.
        let paragraph =
            paragraph.replace(|letter: char| (letter.is_control() && letter != '\t') || letter == '\u{2029}', " ");
        for line in shape(&paragraph, style.width) {
            if lines.len() == style.rows {
                if style.ends_in_ellipsis {
                    lines.pop();
                    lines
                        .extend(shape(&format!("{}…", last_text.trim_end()), None).into_iter().map(|line| line.glyphs));
                }
                return lines;
            }
            let start = line.glyphs.iter().map(|glyph| glyph.start).min().unwrap_or(0);
            last_text = paragraph[start..line.glyphs.iter().map(|glyph| glyph.end).max().unwrap_or(0)].into();
            lines.push(line.glyphs);
        }
    }
    lines
}

/// The least and the greatest corner, from the pen. `None` for a blank.
fn ink_of(system: &FontSystem, glyph: &LayoutGlyph) -> Option<[Vec2; 2]> {
    with_font(system, glyph.font_id, |face| {
        let (id, em) = (GlyphId::from(glyph.glyph_id), glyph.font_size);
        let outline = face
            .glyph_metrics(Size::new(em), LocationRef::default())
            .bounds(id)
            .filter(|bounds| bounds.x_max > bounds.x_min);
        let is_picture =
            face.color_glyphs().get(id).is_some() || face.bitmap_strikes().glyph_for_size(Size::new(em), id).is_some();
        let picture = is_picture.then_some([Vec2::new(0.0, -0.25 * em), Vec2::new(glyph.w, em)]);
        let ink = outline
            .map(|bounds| [Vec2::new(bounds.x_min, bounds.y_min), Vec2::new(bounds.x_max, bounds.y_max)])
            .or(picture);
        ink.filter(|[low, high]| (*high - *low).max_element() <= LARGEST_GLYPH * em)
    })
}

fn with_font<T>(system: &FontSystem, id: ID, read: impl FnOnce(FontRef) -> Option<T>) -> Option<T> {
    system.db().with_face_data(id, |data, index| read(FontRef::from_index(data, index).ok()?))?
}
