//! Keeps the pictures that came from standard input as files, so that they outlast a restart.

use std::io::{Read, stdin};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use walld_base::limits::MIB;
use walld_base::text;

use crate::dbus::Status;
use crate::library;
use crate::paths::piped_folder;

const MAX_BYTES: u64 = 1024 * MIB;
/// This many of the latest stay besides those on show, for `back`, `restore` and outputs that are unplugged.
pub const KEPT_COUNT: usize = 8;

/// The file has no extension, so walld tells its kind by its bytes.
pub fn save() -> Result<PathBuf> {
    std::fs::create_dir_all(piped_folder())?;
    let mut file = tempfile::NamedTempFile::new_in(piped_folder())?;
    let len = std::io::copy(&mut stdin().take(MAX_BYTES + 1), &mut file)?;
    ensure!(len > 0, "standard input is empty");
    ensure!(len <= MAX_BYTES, "standard input is over the limit of {} MiB", MAX_BYTES / MIB);
    let path = piped_folder().join(format!("stdin-{}", jiff::Timestamp::now().as_microsecond()));
    file.persist(&path)?;
    Ok(path)
}

/// Deletes all but those on show and the `kept_count` latest.
pub fn remove_old(status: &Status, kept_count: usize) {
    let is_shown = |path: &PathBuf| status.outputs.iter().any(|output| output.path == Some(text::of_path(path)));
    let mut unused: Vec<_> = library::children(&piped_folder()).filter(|path| !is_shown(path)).collect();
    unused.sort();
    for path in unused.iter().rev().skip(kept_count) {
        std::fs::remove_file(path).ok();
    }
}
