//! Loads and saves walld's own JSON files, so that neither a crash nor a damaged file loses data.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::text;

/// Returns the file's value, or `None` if the file is missing, unreadable or not of this `version`.
///
/// A file that cannot be used is renamed, so that the next save does not destroy it.
pub fn load<T: DeserializeOwned>(path: &Path, version: u32, version_of: fn(&T) -> u32) -> Option<T> {
    let parse = |bytes: Vec<u8>| match serde_json::from_str(&text::decode(&bytes))? {
        value if version_of(&value) == version => Ok(value),
        value => Err(io::Error::other(format!("version {} is from a later walld", version_of(&value)))),
    };
    match std::fs::read(path).and_then(parse) {
        Ok(value) => Some(value),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => {
            let note = move_aside(path).map_or_else(String::new, |backup| format!("; it is now {}", backup.display()));
            tracing::warn!("{}: {error}{note}", path.display());
            None
        }
    }
}

/// Renames a file to the first free `NAME.json.bad-N`, and returns that path.
fn move_aside(path: &Path) -> Option<PathBuf> {
    let backup = (1..).map(|n| path.with_extension(format!("json.bad-{n}"))).find(|name| !name.exists())?;
    std::fs::rename(path, &backup).ok()?;
    Some(backup)
}

/// Replaces the file atomically, after the new contents have reached the disk.
pub fn save(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec_pretty(value)?)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    // A power cut can undo the rename until the folder is synced too. Some file systems cannot do that.
    std::fs::File::open(folder).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}
