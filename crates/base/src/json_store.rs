//! The JSON files that walld writes for itself. Neither a kill nor a damaged file loses what was there.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::text;

/// A file that cannot be understood is moved aside, so that the next save does not destroy it.
pub fn load<T: DeserializeOwned>(path: &Path, version: u32, version_of: fn(&T) -> u32) -> Option<T> {
    let parse = |bytes: Vec<u8>| match serde_json::from_str(&text::decode(&bytes))? {
        value if version_of(&value) == version => Ok(value),
        value => Err(io::Error::other(format!("version {} is from a later walld", version_of(&value)))),
    };
    let outcome = std::fs::read(path).and_then(parse);
    if let Some(error) = outcome.as_ref().err().filter(|error| error.kind() != io::ErrorKind::NotFound) {
        let aside = (1..).map(|n| path.with_extension(format!("json.bad-{n}"))).find(|name| !name.exists());
        let moved = aside.filter(|aside| std::fs::rename(path, aside).is_ok());
        let note = moved.map_or_else(String::new, |aside| format!("; it is now {}", aside.display()));
        tracing::warn!("{}: {error}{note}", path.display());
    }
    outcome.ok()
}

/// Replaces the file in one step.
pub fn save(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec_pretty(value)?)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}
