//! Tells whether the files of a scene have changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};
use walld_format::wallpaper::Wallpaper;

use super::location::Location;

/// A `scene.json` in the home folder makes all of that folder a scene, so the walk needs a limit.
const MAX_FILES: usize = 50_000;
const MAX_DEPTH: usize = 8;

/// A hash of the names and metadata of a scene's files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(location: &Location) -> Self {
        let mut hasher = DefaultHasher::new();
        for entry in location.path().into_iter().flat_map(walk) {
            // The change time also moves when a copy keeps the old modification time.
            if let Ok(file) = entry.path().metadata()
                && file.is_file()
            {
                (entry.path(), file.ino(), file.len(), file.ctime(), file.ctime_nsec()).hash(&mut hasher);
            }
        }
        Self(hasher.finish())
    }
}

/// Returns the files and folders of the scene at `path`, without hidden files and editors' backups.
pub fn walk(path: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_ignored = |name: &[u8]| name.starts_with(b".") || name.ends_with(b"~");
    let entries = WalkDir::new(Wallpaper::root(path)).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
    entries
        .filter_entry(move |entry| entry.depth() == 0 || !is_ignored(entry.file_name().as_encoded_bytes()))
        .flatten()
        .take(MAX_FILES)
}
