//! Tells whether the files of a scene have changed.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};
use walld_format::lookups::{Lookups, NameHash};
use walld_format::wallpaper;

/// A `scene.json` in the home folder makes all of that folder a scene, so the walk needs a limit.
const MAX_FILES: usize = 50_000;
const MAX_DEPTH: usize = 8;

/// The name of each of a scene's files, with a hash of its path and its metadata.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fingerprint {
    files: Arc<BTreeSet<(NameHash, u64)>>,
    pub is_single_file: bool,
}

impl Fingerprint {
    /// Calls `watch` with each folder before the files in it are looked at.
    pub fn of(path: &Path, mut watch: impl FnMut(&Path)) -> Self {
        let root = wallpaper::root(path);
        let entries: Vec<_> = walk(root)
            .inspect(|entry| {
                if entry.file_type().is_dir() {
                    watch(entry.path())
                }
            })
            .collect();
        let describe = |entry: &DirEntry| {
            let file = entry.path().metadata().ok().filter(|file| file.is_file())?;
            let mut hasher = DefaultHasher::new();
            // The change time also moves when a copy keeps the old modification time.
            (entry.path(), file.ino(), file.len(), file.ctime(), file.ctime_nsec()).hash(&mut hasher);
            Some((NameHash::of(&entry.file_name().to_string_lossy()), hasher.finish()))
        };
        Self { files: Arc::new(entries.iter().filter_map(describe).collect()), is_single_file: root.is_file() }
    }

    /// With the `lookups` of a load, only the files that it has looked for count. A log or a download in the scene's
    /// folder then causes no reload.
    pub fn differs_from(&self, other: &Self, lookups: Option<&Lookups>) -> bool {
        let lookups = lookups.filter(|_| !self.is_single_file && !other.is_single_file);
        let mut changed = self.files.symmetric_difference(&other.files);
        changed.any(|&(name, _)| lookups.is_none_or(|lookups| lookups.includes(name)))
    }
}

/// Returns the files and folders under `root`, without hidden files and editors' backups.
fn walk(root: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_ignored = |name: &[u8]| name.starts_with(b".") || name.ends_with(b"~");
    let entries = WalkDir::new(root).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
    entries
        .filter_entry(move |entry| entry.depth() == 0 || !is_ignored(entry.file_name().as_encoded_bytes()))
        .flatten()
        .take(MAX_FILES)
}
