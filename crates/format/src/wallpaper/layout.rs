//! Recognises a wallpaper on the disk, and finds where it begins.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::entry::{is_page_file, is_wallpaper_file};
use super::plasma;
use crate::file_type::FileType;
use crate::schema::extension::BUFFER_PASSES;
use crate::schema::project::FILE_NAME as MANIFEST;
use crate::{Blob, json};

/// A folder that holds one of these files is a scene.
pub(super) const SCENE_FILES: &str =
    "project.json scene.json scene.pkg gifscene.json gifscene.pkg image.glsl LivelyInfo.json";
/// A page of this name stands for its folder. Any other is a lone file, and can read nothing beside it.
pub(super) const INDEX_PAGE: &str = "index.html";
/// How many folders deep an archive may have left a scene.
const MAX_NESTING: usize = 3;

/// Returns what a folder holds, without hidden files.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| !is_hidden(&entry.file_name())).map(|entry| entry.path())
}

/// The folder that macOS adds to a zip file counts as hidden too.
pub fn is_hidden(file_name: &OsStr) -> bool {
    file_name.as_encoded_bytes().starts_with(b".") || file_name == "__MACOSX"
}

/// This opens a file only if its name does not tell: if it is XML, or has no extension.
pub fn is_wallpaper(path: &Path) -> bool {
    let file_type = || Blob::open(path).ok().and_then(|blob| FileType::of(&blob).ok());
    match path.extension() {
        _ if path.is_dir() => nested_folders(path).any(|folder| has_entry(&folder)),
        Some(extension) if extension.eq_ignore_ascii_case("xml") => file_type() == Some(FileType::GnomeXml),
        Some(_) => is_wallpaper_file(&path.to_string_lossy()) || is_page_file(&path.to_string_lossy()),
        None => matches!(file_type(), Some(FileType::Picture(_) | FileType::Video | FileType::Pkg | FileType::Zip)),
    }
}

/// Returns whether the folder itself holds a scene, or is one of Plasma's wallpapers.
pub fn is_scene_folder(folder: &Path) -> bool {
    let is_scene_file = |path: PathBuf| file_name(&path).is_some_and(|name| json::is_listed(name, SCENE_FILES));
    children(folder).any(is_scene_file) || plasma::is_wallpaper(folder)
}

/// A folder with nothing but an index page to go by can be played, and can still be a playlist too.
pub(super) fn has_entry(folder: &Path) -> bool {
    is_scene_folder(folder) || folder.join(INDEX_PAGE).is_file()
}

/// Returns a folder, and then each folder that is all there is in the one before, as unpacking an archive leaves them.
pub fn nested_folders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let only_subfolder = |folder: &PathBuf| {
        let mut contents = children(folder).filter(|path| is_wallpaper_file(&path.to_string_lossy()) || path.is_dir());
        contents.next().filter(|first| first.is_dir() && contents.next().is_none() && !is_scene_folder(folder))
    };
    std::iter::successors(Some(folder.to_owned()), only_subfolder).take(1 + MAX_NESTING)
}

/// Returns the folder or file that holds all of the wallpaper at `path`.
pub fn root(path: &Path) -> &Path {
    if !path.is_file() {
        return path;
    }
    let (Some(name), Some(folder)) = (file_name(path), path.parent()) else { return path };
    let in_project = json::is_listed(name, "scene.pkg gifscene.pkg") && folder.join(MANIFEST).exists();
    let is_pass = name.eq_ignore_ascii_case("image.glsl") && has_other_passes(folder);
    if in_project || is_pass || name.eq_ignore_ascii_case(INDEX_PAGE) || name.to_ascii_lowercase().ends_with(".json") {
        folder
    } else {
        path
    }
}

pub(super) fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

/// Returns whether a folder holds Shadertoy files besides `image.glsl`.
fn has_other_passes(folder: &Path) -> bool {
    BUFFER_PASSES.iter().chain(&["common"]).any(|name| folder.join(format!("{name}.glsl")).exists())
}
