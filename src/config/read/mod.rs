//! Reads the config and the files that it includes. A wrong value is an error, and an unknown key a warning.

mod entry;
mod playlist;
mod sections;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use entry::{Entry, TomlFile};
use walld_base::{limits, text};
use walld_format::{Blob, Error, ErrorKind, InFile};

use super::Config;

const MAX_WARNINGS: usize = 50;

impl Config {
    /// Reads the config at `path`, where a missing file counts as empty.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_watching(path, &mut |_| {})
    }

    /// Calls `watch` before it looks for each file, so that no later edit is missed.
    pub fn read_watching(path: &Path, watch: &mut dyn FnMut(&Path)) -> Result<Self, Error> {
        let mut reader = Reader::default();
        reader.read_file(path, 0, watch)?;
        Ok(reader.config)
    }
}

/// Builds a config file by file. A later file overrides single keys of an earlier one.
#[derive(Default)]
struct Reader {
    config: Config,
    /// The canonical paths of the files read so far. Each is read once, which also ends a cycle of includes.
    visited: HashSet<PathBuf>,
}

impl Reader {
    fn read_file(&mut self, path: &Path, depth: usize, watch: &mut dyn FnMut(&Path)) -> Result<(), Error> {
        watch(path);
        if !path.try_exists().in_file(path.display())? {
            return Ok(());
        }
        if !self.visited.insert(path.canonicalize().in_file(path.display())?) {
            return Ok(());
        }
        if depth > limits::INCLUDE_DEPTH {
            let limit = format!("{} levels", limits::INCLUDE_DEPTH);
            return Err(ErrorKind::limit("its depth among the includes", limit)).in_file(path.display());
        }
        let text = Blob::open(path)?.text()?;
        let file = TomlFile::new(path, &text);
        let table = file.parse()?;
        let mut includes = Vec::new();
        for entry in file.entries(&table) {
            match entry.lowercase_key().as_str() {
                "include" => includes = entry.paths()?,
                _ => self.read_top_level(&entry)?,
            }
        }
        // The included files come last, and so win, wherever the key stands.
        for include in &includes {
            self.read_file(include, depth + 1, watch)?;
        }
        Ok(())
    }

    /// `known` holds the valid keys, separated by spaces.
    fn warn_unknown_key(&mut self, entry: &Entry, known: &str) {
        if self.config.warnings.len() < MAX_WARNINGS {
            let message = format!("unknown key \"{}\"{}", entry.key, text::suggestion(entry.key, known.split(' ')));
            self.config.warnings.push(entry.error(message).to_string());
        }
    }
}
