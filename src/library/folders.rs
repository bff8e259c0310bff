//! Lists folders, and recognises scenes by their file names alone. Nothing here opens a file.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walld_format::wallpaper;

/// A folder that holds one of these files is a scene.
const SCENE_FILES: [&str; 5] = ["project.json", "scene.json", "scene.pkg", "gifscene.json", "image.glsl"];

/// Returns the paths of the scenes in a folder, or `None` if `folder` is no folder or is itself a scene.
pub fn scenes_in(folder: &str) -> Option<Vec<String>> {
    let folder = PathBuf::from(folder);
    if !folder.is_absolute() || !folder.is_dir() || is_scene(&folder) {
        return None;
    }
    let mut scenes: Vec<_> = children(&folder).filter(|path| is_scene(path)).collect();
    scenes.sort_by_cached_key(|path| (scene_name(path).to_lowercase(), path.file_name().map(ToOwned::to_owned)));
    Some(scenes.into_iter().filter_map(|path| path.into_os_string().into_string().ok()).collect())
}

/// Returns what a folder holds, without hidden files.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| !is_hidden(&entry.file_name())).map(|entry| entry.path())
}

pub fn is_hidden(file_name: &OsStr) -> bool {
    file_name.as_encoded_bytes().starts_with(b".")
}

pub fn is_scene(path: &Path) -> bool {
    let lowercase_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    if path.is_dir() {
        children(path).any(|child| SCENE_FILES.contains(&lowercase_name(&child).as_str()))
    } else {
        wallpaper::is_wallpaper_file(&lowercase_name(path))
    }
}

/// Returns the name of a folder, or that of a file without its extension.
pub(super) fn scene_name(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// Does the same without asking the disk, by the extension alone.
pub(super) fn guess_scene_name(path: &Path) -> String {
    let file_name = path.file_name().unwrap_or(path.as_os_str());
    let stem = path.file_stem().filter(|_| wallpaper::is_wallpaper_file(&file_name.to_string_lossy()));
    stem.unwrap_or(file_name).to_string_lossy().into()
}
