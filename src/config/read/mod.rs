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
    /// Reads the config at `path`, where a missing file counts as empty. Also returns every file that was read or
    /// looked for, even after an error, so that the caller can watch them.
    pub fn read(path: &Path) -> (Result<Self, Error>, Vec<PathBuf>) {
        let mut reader = Reader::default();
        let result = reader.read_file(path, 0);
        (result.map(|()| reader.config), reader.files)
    }
}

/// Builds a config file by file. A later file overrides single keys of an earlier one.
#[derive(Default)]
struct Reader {
    config: Config,
    files: Vec<PathBuf>,
    /// The canonical paths of the files read so far. Each is read once, which also ends a cycle of includes.
    visited: HashSet<PathBuf>,
}

impl Reader {
    fn read_file(&mut self, path: &Path, depth: usize) -> Result<(), Error> {
        self.files.push(path.into());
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
            self.read_file(include, depth + 1)?;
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
