//! A scene's fonts: its own, and the system's, which substitute for missing fonts and glyphs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cosmic_text::fontdb::{Database, FaceInfo, Family, ID, Query};
use cosmic_text::{Attrs, FontSystem};
use glam::Vec3;
use parking_lot::Mutex;
use walld_base::memory::MemoryBudget;

use super::layout::lay_out;
use super::raster::{TextImage, rasterize};
use super::style::TextStyle;

const SANS: &[&str] = &["Arial", "Liberation Sans", "Arimo", "Noto Sans", "DejaVu Sans"];
const MONOSPACE: &[&str] = &["Consolas", "Inconsolata", "Liberation Mono", "Noto Sans Mono", "DejaVu Sans Mono"];

/// Wallpaper Engine's stock fonts, which packages name but do not contain.
///
/// Each entry has the prefixes of file names, and the families to try in their place. [`SANS`] is tried after those.
const SUBSTITUTES: [(&[&str], &[&str]); 14] = [
    (&["systemfont_calibri"], &["Calibri", "Carlito"]),
    (&["systemfont_cambria"], &["Cambria", "Caladea", "Liberation Serif", "Noto Serif", "DejaVu Serif"]),
    (&["systemfont_segoe"], &["Segoe UI", "Noto Sans"]),
    (&["systemfont_verdana"], &["Verdana", "DejaVu Sans"]),
    (&["systemfont_consolas"], MONOSPACE),
    (&["systemfont_comicsans"], &["Comic Sans MS", "Comic Neue"]),
    (&["systemfont_"], SANS),
    (&["notosans"], &["Noto Sans"]),
    (&["robotomono", "monofur", "segment7", "cursedtimer"], MONOSPACE),
    (&["twemoji"], &["Twemoji", "Noto Color Emoji"]),
    (&["alcubierre"], &["Quicksand", "Montserrat", "URW Gothic"]),
    (&["atami"], &["Montserrat", "URW Gothic"]),
    (&["blackout"], &["Impact", "Anton"]),
    (&["lazer84", "summer85", "kust", "opensticks", "spincycle", "8bitoperator"], SANS),
];

/// The font database and its caches. All copies of a scene share one.
#[derive(Debug, Clone)]
pub struct Fonts(Arc<Mutex<FontSystem>>);

#[derive(Debug, Clone)]
pub struct Font(FaceInfo);

impl Fonts {
    pub fn from_system() -> Self {
        #[expect(clippy::disallowed_methods, reason = "this scans the system's font folders, which no package names")]
        let system = FontSystem::new();
        Self(Arc::new(Mutex::new(system)))
    }

    /// Adds a font file of the scene's own. Returns `None` if the bytes are not a font.
    pub fn add(&self, bytes: Vec<u8>) -> Option<Font> {
        let mut parsed = Database::new();
        parsed.load_font_data(bytes);
        let mut face = parsed.faces().next()?.clone();
        let mut system = self.0.lock();
        // The font gets a unique family name, so that no installed font of the same family takes its place.
        face.families.truncate(1);
        face.families.first_mut()?.0 = format!("walld {}", system.db().len());
        let id = system.db_mut().push_face_info(face);
        Font::load(&mut system, id)
    }

    /// Returns whether a path names one of Wallpaper Engine's stock fonts.
    pub fn is_stock(path: &str) -> bool {
        substitute_families(path).is_some()
    }

    /// Returns whether the very font that a stock name stands for is installed.
    pub fn has_original(&self, path: &str) -> bool {
        let families: Vec<_> =
            substitute_families(path).into_iter().flatten().take(1).map(|name| Family::Name(name)).collect();
        self.0.lock().db().query(&Query { families: &families, ..Query::default() }).is_some()
    }

    /// Chooses an installed font in place of a missing one. Returns `None` only if the system has no font at all.
    pub fn substitute(&self, path: &str) -> Option<Font> {
        let names = substitute_families(path).unwrap_or(SANS).iter().chain(SANS);
        let families: Vec<_> = names.map(|name| Family::Name(name)).chain([Family::SansSerif]).collect();
        let mut system = self.0.lock();
        let database = system.db();
        let best_match = database.query(&Query { families: &families, ..Query::default() });
        let id = best_match.or(database.faces().next().map(|face| face.id))?;
        Font::load(&mut system, id)
    }

    /// Draws a text into an image of at most about `max_pixels`. The image is blank if the font is broken.
    pub fn rasterize(
        &self,
        font: &Font,
        style: TextStyle,
        color: Vec3,
        max_pixels: f32,
        budget: &MemoryBudget,
    ) -> TextImage {
        let system = &mut self.0.lock();
        // An untrusted font goes through three parsers here, and a panic in one of them must cost only this text.
        let result = catch_unwind(AssertUnwindSafe(|| {
            let layout = lay_out(system, font, &style)?;
            Some(rasterize(system, &layout, style.clone(), color, max_pixels, budget))
        }));
        result.ok().flatten().unwrap_or_else(|| TextImage::blank(style))
    }
}

impl Font {
    fn load(system: &mut FontSystem, id: ID) -> Option<Self> {
        let face = system.db().face(id)?.clone();
        system.get_font(id, face.weight).map(|_| Self(face))
    }

    pub(crate) fn id(&self) -> ID {
        self.0.id
    }

    pub(super) fn attrs(&self) -> Attrs<'_> {
        let family = self.0.families.first().map_or(Family::SansSerif, |(name, _)| Family::Name(name));
        Attrs::new().family(family).weight(self.0.weight).style(self.0.style).stretch(self.0.stretch)
    }
}

fn substitute_families(path: &str) -> Option<&'static [&'static str]> {
    let file_name = path.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| file_name.starts_with(prefix));
    SUBSTITUTES.iter().find(|(prefixes, _)| has_prefix(prefixes)).map(|&(_, families)| families)
}
