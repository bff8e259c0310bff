//! The files that a page may read: its own, and those that the user has picked for its properties.

use std::collections::BTreeMap;
use std::path::Path;

use parking_lot::Mutex;
use walld_base::text;
use walld_format::Blob;
use walld_format::json::is_listed;
use walld_format::package::{Folder, Package};
use walld_format::wallpaper::children;

const PICTURE_EXTENSIONS: &str = "jpg jpeg png pnga bmp gif svg webp avif";
const VIDEO_EXTENSIONS: &str = "webm ogg ogv mp4 m4v";

pub struct Files {
    pub package: Package,
    /// Absolute paths, by the keys of their properties.
    picked: Mutex<BTreeMap<String, String>>,
}

impl Files {
    pub fn new(package: Package) -> Self {
        Self { package, picked: Mutex::default() }
    }

    pub fn set_picked(&self, picked: BTreeMap<String, String>) {
        *self.picked.lock() = picked;
    }

    /// A page names a picked file by its absolute path, and one of its own from the root too. Links lead nowhere else.
    pub fn open(&self, path: &str) -> Option<Blob> {
        self.open_picked(&text::to_path(&format!("/{path}"))).or_else(|| self.package.find(path).ok()?)
    }

    /// Returns the paths of the pictures or the videos in the folder of a property, which may be one of the package.
    pub fn list(&self, key: &str, folder: &str, wants_videos: bool) -> Vec<String> {
        let extensions = if wants_videos { VIDEO_EXTENSIONS } else { PICTURE_EXTENSIONS };
        let mut paths: Vec<_> = match self.picked.lock().get(key) {
            Some(picked) => children(&text::to_path(picked)).map(text::of_path).collect(),
            None if folder.is_empty() => Vec::new(),
            None => self.package.files_in(folder).into_iter().map(|name| format!("{folder}/{name}")).collect(),
        };
        paths.retain(|path| has_extension(path, extensions));
        paths.sort();
        paths
    }

    /// Of a picked folder, only the pictures and videos that lie directly in it can be read.
    fn open_picked(&self, path: &Path) -> Option<Blob> {
        let is_picked = |path: &Path| self.picked.lock().values().any(|picked| text::to_path(picked) == path);
        if is_picked(path) {
            return Blob::open(path).ok();
        }
        let (folder, name) = (path.parent().filter(|folder| is_picked(folder))?, path.file_name()?.to_str()?);
        let is_offered = [PICTURE_EXTENSIONS, VIDEO_EXTENSIONS].iter().any(|list| has_extension(name, list));
        let file = Folder::open(folder).ok()?.locate(&[name]).ok()?.filter(|_| is_offered && !name.starts_with('.'))?;
        Blob::open(&file).ok()
    }
}

fn has_extension(path: &str, extensions: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| is_listed(extension, extensions))
}
