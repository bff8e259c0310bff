//! Finds the files that a package names. Every lookup goes through `Package::find`, which cannot leave its package.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use walld_format::json::{self, Value};
use walld_format::{Blob, Error};

use super::Importer;

/// walld's own versions of the files that Wallpaper Engine ships, and that packages therefore name but do not contain.
pub static STOCK: Dir = include_dir!("$CARGO_MANIFEST_DIR/stock");

impl Importer {
    /// Finds a file of the package. A file that is missing or outside the package is a gap.
    pub fn find(&mut self, path: &str) -> Result<Option<Blob>, Error> {
        let Some(found) = self.gaps.catch_unsupported(self.package.find(path))? else { return Ok(None) };
        if found.is_none() {
            self.gaps.add(format!("missing file: {path}"));
        }
        Ok(found)
    }

    /// Finds a file in the package, or else in the assets folder. The caller decides whether a missing one is a gap.
    pub fn find_with_assets(&mut self, path: &str) -> Result<Option<Blob>, Error> {
        let in_package = self.gaps.catch_unsupported(self.package.find(path))?.flatten();
        Ok(in_package.or_else(|| self.assets.as_ref()?.find(path).ok().flatten()))
    }

    pub fn read_json(&mut self, path: &str) -> Result<Option<Arc<Value>>, Error> {
        let key = path.to_ascii_lowercase();
        if let Some(cached) = self.cache.json.get(&key) {
            return Ok(cached.clone());
        }
        let value = self.find(path)?.map(|blob| json::read(&blob)).transpose()?.map(Arc::new);
        self.cache.json.insert(key, value.clone());
        Ok(value)
    }
}
