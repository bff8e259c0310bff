//! Finds a text layer's font: in the package, in Wallpaper Engine's assets, or among the installed fonts.

use walld_base::limits;
use walld_format::{Error, InFile};

use crate::import::Importer;
use crate::import::gaps::{missing_file, substituted_file};
use crate::text::{Font, Fonts};

/// A script can name missing fonts for ever, so only this many paths are remembered without a file behind them.
const MAX_CACHED_SUBSTITUTES: usize = 256;
/// A name with this prefix stands for a font of Windows, which Wallpaper Engine does not ship.
const SYSTEM_FONT_PREFIX: &str = "systemfont_";

impl Importer {
    /// An empty `path` chooses a default font. Returns `None` only if no font at all can be found.
    pub fn font(&mut self, path: &str) -> Result<Option<Font>, Error> {
        if let Some(cached) = self.cache.fonts.get(path) {
            return Ok(cached.clone());
        }
        let found = self.find_with_assets(path)?;
        let blob = if path.is_empty() { None } else { found };
        let bytes = match &blob {
            Some(blob) if blob.len() <= limits::FONT_BYTES => {
                self.charge(blob.len(), blob.name())?;
                Some(blob.bytes().in_file(blob.name())?)
            }
            _ => None,
        };

        let fonts = self.scene.fonts.get_or_insert_with(Fonts::from_system);
        let mut font = bytes.and_then(|bytes| fonts.add(bytes));
        if font.is_none() {
            if blob.is_some() {
                let limit = limits::FONT_BYTES / limits::MIB;
                self.gaps.add_failure(format!("{path} is no font, or is over the limit of {limit} MiB"));
            } else if !path.is_empty() && !Fonts::is_stock(path) {
                self.gaps.add_failure(missing_file(path));
            } else if path.starts_with(SYSTEM_FONT_PREFIX) {
                if !fonts.has_original(path) {
                    self.approximations.add(format!("{path} is not installed, so a similar font stands in"));
                }
            } else if !path.is_empty() {
                self.approximations.add(substituted_file(path));
            }
            font = fonts.substitute(path);
        }
        if font.is_none() {
            self.gaps.add("text, since no font is installed");
        }
        if blob.is_some() || self.cache.fonts.len() < MAX_CACHED_SUBSTITUTES {
            self.uncharged_bytes += path.len() as u64;
            self.cache.fonts.insert(path.into(), font.clone());
        }
        Ok(font)
    }
}
