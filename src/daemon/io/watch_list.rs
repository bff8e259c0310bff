//! A set of paths whose changes matter, and the folders that must be watched to see those changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::library;

/// The kernel follows no more links in one path than this.
const MAX_LINKS: usize = 40;

/// Files are watched through their folders, because editors save by renaming a new file over the old one.
#[derive(Debug, Default)]
pub struct WatchList {
    /// The folders in which any change matters.
    folders: BTreeSet<PathBuf>,
    /// The single entries that matter in their folders.
    entries: BTreeSet<PathBuf>,
}

impl WatchList {
    /// Adds a file or folder and every link on the way to it. For a missing one, adds the place where it would appear.
    pub fn add(&mut self, path: &Path) {
        let mut links_left = MAX_LINKS;
        self.add_links(path, &mut links_left);
        let Some((existing, real)) = path.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?))) else {
            return;
        };
        match path.strip_prefix(existing).ok().and_then(|missing| missing.iter().next()) {
            Some(missing) => self.entries.insert(real.join(missing)),
            None if real.is_dir() => self.folders.insert(real),
            None => self.entries.insert(real),
        };
    }

    /// Adds enough of a library folder to see a scene come, go or change its title.
    pub fn add_library(&mut self, folder: &Path) {
        self.add(folder);
        for child in library::children(folder).filter(|child| child.is_dir()) {
            self.add(&child);
        }
    }

    /// Adds every file of a scene, which takes a walk of its folder.
    pub fn add_scene(&mut self, path: &Path) {
        self.add(path);
        for entry in library::walk(path).filter(|entry| entry.file_type().is_dir()) {
            self.add(entry.path());
        }
    }

    pub fn folders_to_watch(&self) -> BTreeSet<PathBuf> {
        let parents = self.entries.iter().filter_map(|entry| entry.parent().map(Path::to_owned));
        self.folders.iter().cloned().chain(parents).collect()
    }

    /// Returns whether a change of this path matters.
    pub fn matches(&self, path: &Path) -> bool {
        let is_in_folder = path.parent().is_some_and(|parent| self.folders.contains(parent));
        is_in_folder || self.folders.contains(path) || self.entries.contains(path)
    }

    fn add_links(&mut self, path: &Path, links_left: &mut usize) {
        for link in path.ancestors() {
            if *links_left > 0
                && let (Ok(target), Some(folder), Some(name)) = (link.read_link(), link.parent(), link.file_name())
                && let Ok(folder) = folder.canonicalize()
            {
                *links_left -= 1;
                self.entries.insert(folder.join(name));
                self.add_links(&folder.join(target), links_left);
            }
        }
    }
}
