//! Where Steam keeps Wallpaper Engine's wallpapers and assets.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walld_format::Blob;

/// From the home folder: native, Flatpak and Snap.
const ROOTS: [&str; 5] = [
    ".local/share/Steam",
    ".steam/steam",
    ".var/app/com.valvesoftware.Steam/.local/share/Steam",
    ".var/app/com.valvesoftware.Steam/data/Steam",
    "snap/steam/common/.local/share/Steam",
];
const SCENE_FOLDERS: [&str; 3] = [
    "steamapps/workshop/content/431960",
    "steamapps/common/wallpaper_engine/projects/defaultprojects",
    "steamapps/common/wallpaper_engine/projects/myprojects",
];
const ASSETS: &str = "steamapps/common/wallpaper_engine/assets";

/// Only folders that exist.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Steam {
    pub scene_folders: Vec<PathBuf>,
    pub assets: Option<PathBuf>,
}

impl Steam {
    pub fn find() -> Self {
        dirs::home_dir().map(|home| Self::under(&home)).unwrap_or_default()
    }

    pub(super) fn under(home: &Path) -> Self {
        let roots = ROOTS.iter().map(|root| home.join(root));
        let named = roots.flat_map(|root| [vec![root.clone()], further_libraries(&root)].concat());
        let (mut libraries, mut seen) = (Vec::from_iter(named.flat_map(|path| path.canonicalize())), HashSet::new());
        libraries.retain(|library| seen.insert(library.clone()));
        let folders = libraries.iter().flat_map(|library| SCENE_FOLDERS.map(|folder| library.join(folder)));
        Self {
            scene_folders: folders.filter(|folder| folder.is_dir()).collect(),
            assets: libraries.iter().map(|library| library.join(ASSETS)).find(|assets| assets.is_dir()),
        }
    }
}

/// Steam writes a key and a value to a line, quoted as for a shell. Before 2021 a library's key was its number.
fn further_libraries(root: &Path) -> Vec<PathBuf> {
    let text = Blob::open(&root.join("steamapps/libraryfolders.vdf")).and_then(|blob| blob.text()).unwrap_or_default();
    let library = |line: &str| {
        let mut words = shlex::Shlex::new(line);
        let (key, path) = (words.next()?, PathBuf::from(words.next()?));
        ((key.eq_ignore_ascii_case("path") || key.parse::<u32>().is_ok()) && path.is_absolute()).then_some(path)
    };
    text.lines().filter_map(library).collect()
}
