//! A scene's fonts: its own, and the system's as stand-ins and for missing glyphs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cosmic_text::fontdb::{Database, FaceInfo, Family, ID, Query};
use cosmic_text::{Attrs, FontSystem};
use glam::Vec3;
use image::RgbaImage;

use super::{Area, Style, TextImage, layout, paint};

const SANS: &str = "Arial,Liberation Sans,Arimo,Noto Sans,DejaVu Sans";
const MONOSPACE: &str = "Consolas,Inconsolata,Liberation Mono,Noto Sans Mono,DejaVu Sans Mono";

/// The starts of names without their folder, and families to try in turn. [`SANS`] follows each.
const STAND_INS: [(&str, &str); 14] = [
    ("systemfont_calibri", "Calibri,Carlito"),
    ("systemfont_cambria", "Cambria,Caladea,Liberation Serif,Noto Serif,DejaVu Serif"),
    ("systemfont_segoe", "Segoe UI,Noto Sans"),
    ("systemfont_verdana", "Verdana,DejaVu Sans"),
    ("systemfont_consolas", MONOSPACE),
    ("systemfont_comicsans", "Comic Sans MS,Comic Neue"),
    ("systemfont_", SANS),
    ("notosans", "Noto Sans"),
    ("robotomono monofur segment7 cursedtimer", MONOSPACE),
    ("twemoji", "Twemoji,Noto Color Emoji"),
    ("alcubierre", "Quicksand,Montserrat,URW Gothic"),
    ("atami", "Montserrat,URW Gothic"),
    ("blackout", "Impact,Anton"),
    ("lazer84 summer85 kust opensticks spincycle 8bitoperator", SANS),
];

#[derive(Debug, Clone)]
pub struct Fonts(Arc<Mutex<FontSystem>>);

#[derive(Debug, Clone)]
pub struct Font(FaceInfo);

impl Fonts {
    pub fn of_system() -> Self {
        Self(Arc::new(FontSystem::new().into()))
    }

    /// `None` if it is no font.
    pub fn add(&self, bytes: Vec<u8>) -> Option<Font> {
        let mut own = Database::new();
        own.load_font_data(bytes);
        let (mut face, mut system) = (own.faces().next()?.clone(), self.system());
        // Under a name of its own, so that no installed font of the same family takes its place.
        face.families.truncate(1);
        face.families.first_mut()?.0 = format!("walld {}", system.db().len());
        let id = system.db_mut().push_face_info(face);
        Font::load(&mut system, id)
    }

    /// Whether it is one of the fonts that packages name but do not contain.
    pub fn is_stock(path: &str) -> bool {
        stand_ins(path).is_some()
    }

    /// `None` only if the system has no font at all.
    pub fn stand_in(&self, path: &str) -> Option<Font> {
        let names = stand_ins(path).unwrap_or(SANS).split(',').chain(SANS.split(','));
        let families: Vec<_> = names.map(Family::Name).chain([Family::SansSerif]).collect();
        let mut system = self.system();
        let database = system.db();
        let id = database
            .query(&Query { families: &families, ..Query::default() })
            .or(database.faces().next().map(|face| face.id))?;
        Font::load(&mut system, id)
    }

    /// The picture has at most about `most_pixels`.
    pub(super) fn letter(&self, font: &Font, style: Style, color: Vec3, most_pixels: f32) -> TextImage {
        let system = &mut self.system();
        // A stranger's font meets three parsers here, and a fault in one must cost only this text.
        let painted = catch_unwind(AssertUnwindSafe(|| {
            let block = layout::lay_out(system, font, &style)?;
            Some(paint::paint(system, &block, style.clone(), color, most_pixels))
        }));
        let blank = || TextImage {
            picture: RgbaImage::new(1, 1),
            area: Area::default(),
            bounds: Area::default(),
            color: None,
            style,
        };
        painted.ok().flatten().unwrap_or_else(blank)
    }

    fn system(&self) -> MutexGuard<'_, FontSystem> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Font {
    fn load(system: &mut FontSystem, id: ID) -> Option<Self> {
        let face = system.db().face(id)?.clone();
        system.get_font(id, face.weight).map(|_| Self(face))
    }

    pub(super) fn id(&self) -> ID {
        self.0.id
    }

    pub(super) fn attrs(&self) -> Attrs<'_> {
        let family = self.0.families.first().map_or(Family::SansSerif, |(name, _)| Family::Name(name));
        Attrs::new().family(family).weight(self.0.weight).style(self.0.style).stretch(self.0.stretch)
    }
}

fn stand_ins(path: &str) -> Option<&'static str> {
    let name = path.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    STAND_INS
        .iter()
        .find(|(starts, _)| starts.split(' ').any(|start| name.starts_with(start)))
        .map(|(_, families)| *families)
}
