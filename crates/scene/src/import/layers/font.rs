//! A text layer's font: from the package, from Wallpaper Engine's assets, or a stand-in.

use walld_base::limits;
use walld_format::{Error, InFile};

use super::Importer;
use crate::text::{Font, Fonts};

impl Importer {
    /// `None` only if there is no font at all.
    pub(super) fn font(&mut self, path: &str) -> Result<Option<Font>, Error> {
        if let Some(known) = self.fonts.get(path) {
            return Ok(known.clone());
        }
        let blob = self.find_with_assets(path)?.filter(|_| !path.is_empty());
        let bytes = blob
            .as_ref()
            .filter(|blob| blob.len() <= limits::FONT_BYTES)
            .map(|blob| blob.bytes().in_file(blob.name()))
            .transpose()?;
        let fonts = self.scene.fonts.get_or_insert_with(Fonts::of_system);
        let own = bytes.and_then(|bytes| fonts.add(bytes));
        match (&own, blob) {
            (None, Some(_)) => self
                .gaps
                .add(format!("{path} is no font, or is over the limit of {} MiB", limits::FONT_BYTES / limits::MIB)),
            (None, None) if !path.is_empty() && !Fonts::is_stock(path) => {
                self.gaps.add(format!("missing file: {path}"))
            }
            _ => {}
        }
        let font = own.or_else(|| fonts.stand_in(path));
        if font.is_none() {
            self.gaps.add("text, since no font is installed");
        }
        self.fonts.insert(path.into(), font.clone());
        Ok(font)
    }
}
