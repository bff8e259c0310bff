//! Finds the files that a package names. Every lookup goes through `Package::find`, which cannot leave its package.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use walld_base::limits;
use walld_format::json::{self, Value};
use walld_format::shape::Shape;
use walld_format::{Blob, Error};
use walld_shader::SourceFile;

use super::Importer;
use super::gaps::missing_file;

/// walld's own versions of the files that Wallpaper Engine ships, and that packages therefore name but do not contain.
pub static STOCK: Dir = include_dir!("$CARGO_MANIFEST_DIR/stock");

/// The memory that a shader takes, as a multiple of its text.
const SOURCE_COPIES: u64 = 3;

impl Importer {
    /// Finds a file of the package. A file that is missing or outside the package is a gap.
    pub fn find(&mut self, path: &str) -> Result<Option<Blob>, Error> {
        let Some(found) = self.gaps.catch_unsupported(self.package.find(path))? else { return Ok(None) };
        if found.is_none() {
            self.gaps.add_failure(missing_file(path));
        }
        Ok(found)
    }

    /// Finds a file in the package, or else in the assets folder. The caller decides whether a missing one is a gap.
    pub fn find_with_assets(&mut self, path: &str) -> Result<Option<Blob>, Error> {
        let in_package = self.gaps.catch_unsupported(self.package.find(path))?.flatten();
        Ok(in_package.or_else(|| self.assets.as_ref()?.find(path).ok().flatten()))
    }

    /// Each call counts the size of the parsed file against the budget, for what the caller copies out of it.
    pub fn read_json(&mut self, path: &str, shape: &Shape) -> Result<Option<Arc<Value>>, Error> {
        let key = path.to_ascii_lowercase();
        if !self.cache.json.contains_key(&key) {
            let parsed = self.find(path)?.map(|blob| json::read_within(&blob, &self.scene.memory)).transpose()?;
            if let Some(parsed) = &parsed {
                self.hints.add_file(path, parsed.lint(shape));
            }
            self.cache.json.insert(key.clone(), parsed.map(|parsed| (parsed.value.into(), parsed.memory)));
        }
        let Some((value, memory)) = &self.cache.json[&key] else { return Ok(None) };
        self.charge(memory.bytes(), path)?;
        Ok(Some(value.clone()))
    }

    /// Reads a shader's text, and counts it against the budget together with what it is compiled to.
    pub fn read_source(&self, blob: Blob) -> Result<SourceFile, Error> {
        // A file that is too large for any budget is refused for that, when it is read.
        if blob.len() <= limits::TEXT_FILE_BYTES {
            self.charge(blob.len() * SOURCE_COPIES, blob.name())?;
        }
        SourceFile::read(blob)
    }
}
