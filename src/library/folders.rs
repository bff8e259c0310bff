//! Lists the scenes in a folder, and names them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walld_base::text;
use walld_format::wallpaper::{children, is_page_file, is_scene_folder, is_wallpaper, is_wallpaper_file};

const MAX_NAMED_EXTENSIONS: usize = 8;

/// Returns the paths of the scenes in a folder, or `None` if `folder` is no folder or is itself a scene.
pub fn scenes_in(folder: &str) -> Option<Vec<String>> {
    let scenes = sorted(children(&as_collection(folder)?).filter(|path| is_wallpaper(path)));
    Some(scenes.into_iter().map(text::of_path).collect())
}

/// Does the same for a folder and all that lie in it, in the order of their names. Each is read once, whatever links say.
pub fn scenes_under(folder: &str) -> Option<Vec<String>> {
    let (mut scenes, mut seen) = (Vec::new(), BTreeSet::new());
    let mut unread = vec![as_collection(folder)?];
    while let Some(folder) = unread.pop() {
        if folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
            let (subfolders, others): (Vec<_>, Vec<_>) =
                sorted(children(&folder)).into_iter().partition(|path| path.is_dir() && !is_scene_folder(path));
            scenes.extend(others.into_iter().filter(|path| is_wallpaper(path)).map(text::of_path));
            unread.extend(subfolders.into_iter().rev());
        }
    }
    Some(scenes)
}

fn sorted(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = paths.collect();
    paths.sort_by_cached_key(|path| (natural_order(&scene_name(path)), path.file_name().map(ToOwned::to_owned)));
    paths
}

/// Says how much of a folder [`scenes_in`] leaves out, and why.
pub fn describe_left_out(folder: &str) -> Option<String> {
    let left_out = children(&as_collection(folder)?).filter(|path| !is_wallpaper(path));
    let (subfolders, files): (Vec<_>, Vec<_>) = left_out.partition(|path| path.is_dir());
    let extension_of = |path: &PathBuf| Some(format!(".{}", text::of_path(path.extension()?).to_lowercase()));
    let extensions = BTreeSet::from_iter(files.iter().map(|path| extension_of(path).unwrap_or("no extension".into())));
    let extensions = Vec::from_iter(extensions.into_iter().take(MAX_NAMED_EXTENSIONS)).join(", ");
    let of_files = format!("{} that walld cannot play ({extensions})", text::counted(files.len(), "file"));
    let of_subfolders =
        format!("{}, since the playlist is not recursive", text::counted(subfolders.len(), "subfolder"));
    let parts = [(files, of_files), (subfolders, of_subfolders)];
    let parts: Vec<_> = parts.into_iter().filter(|(paths, _)| !paths.is_empty()).map(|(_, words)| words).collect();
    (!parts.is_empty()).then(|| format!("left out of {folder}: {}", parts.join(", and ")))
}

/// Returns the name of a folder, or that of a file without its extension.
pub(super) fn scene_name(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    text::of_path(name.unwrap_or(path.as_os_str()))
}

/// Does the same without asking the disk, by the extension alone.
pub(super) fn guess_scene_name(path: &Path) -> String {
    let file_name = text::of_path(path.file_name().unwrap_or(path.as_os_str()));
    let is_file =
        is_wallpaper_file(&file_name) || is_page_file(&file_name) || file_name.to_ascii_lowercase().ends_with(".xml");
    path.file_stem().filter(|_| is_file).map_or(file_name, text::of_path)
}

fn as_collection(folder: &str) -> Option<PathBuf> {
    Some(text::to_path(folder)).filter(|folder| folder.is_absolute() && folder.is_dir() && !is_scene_folder(folder))
}

/// Returns a key under which names sort without regard to case, and numbers by their value.
fn natural_order(name: &str) -> Vec<(u8, usize, Vec<u8>)> {
    let lowercase = name.to_lowercase();
    let runs = lowercase.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let to_key = |run: &[u8]| {
        let digits = Vec::from_iter(run.iter().copied().skip_while(|&digit| digit == b'0'));
        if run[0].is_ascii_digit() { (b'0', digits.len(), digits) } else { (run[0], 0, Vec::new()) }
    };
    runs.map(to_key).collect()
}
