//! Where walld's own files are, and Wallpaper Engine's.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const STEAM_ROOTS: [&str; 4] = [
    ".local/share/Steam",
    ".steam/steam",
    ".var/app/com.valvesoftware.Steam/.local/share/Steam",
    "snap/steam/common/.local/share/Steam",
];

pub fn config_folder() -> PathBuf {
    dirs::config_dir().unwrap_or_default().join("walld")
}

pub fn config_file() -> PathBuf {
    config_folder().join("config.toml")
}

pub fn drop_folder() -> PathBuf {
    config_folder().join("scenes")
}

pub fn state_file() -> PathBuf {
    dirs::state_dir().unwrap_or_default().join("walld/state.json")
}

/// What the scripts of a scene store. `spec` is its name in the library, or its path.
pub fn storage_file(spec: &str) -> PathBuf {
    // FNV-1a, since the name must be the same in every later build.
    let hash = spec
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    let name: String = spec
        .rsplit('/')
        .next()
        .unwrap_or(spec)
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
        .take(40)
        .collect();
    state_file().with_file_name(format!("storage/{name}-{hash:016x}.json"))
}

pub fn shader_cache() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("walld/shaders"))
}

/// Wallpaper Engine's `assets` folder, in whichever of Steam's libraries it is. Looked for once.
pub fn steam_assets() -> Option<PathBuf> {
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(|| steam_assets_under(&dirs::home_dir()?));
    FOUND.clone()
}

fn steam_assets_under(home: &Path) -> Option<PathBuf> {
    let libraries = STEAM_ROOTS.iter().map(|root| home.join(root)).flat_map(|root| {
        let list = std::fs::read_to_string(root.join("steamapps/libraryfolders.vdf")).unwrap_or_default();
        let path = |line: &str| Some(line.trim().strip_prefix("\"path\"")?.split('"').nth(1)?.into());
        [root].into_iter().chain(list.lines().filter_map(path)).collect::<Vec<PathBuf>>()
    });
    libraries.map(|library| library.join("steamapps/common/wallpaper_engine/assets")).find(|assets| assets.is_dir())
}

/// A path as someone wrote it: from the home folder after `~/`, else from `base` unless it is absolute.
pub fn expand(written: &str, base: &Path) -> PathBuf {
    let path = match (written.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => base.join(written),
    };
    path.components().collect()
}

#[cfg(test)]
mod tests {
    use crate::fixtures::folder;

    #[test]
    fn the_assets_are_found_in_a_second_library() {
        let disk = folder(&[("steamapps/common/wallpaper_engine/assets/fonts/a.ttf", b"")]);
        let list = format!("\"1\"\r\n{{\r\n\t\"path\"\t\t\"{}\"\r\n}}", disk.path().display());
        let home = folder(&[(".steam/steam/steamapps/libraryfolders.vdf", list.as_bytes())]);
        assert!(super::steam_assets_under(home.path()).unwrap().starts_with(disk.path()));
    }
}
