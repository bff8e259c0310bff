//! The paths of walld's own files and folders.

use std::path::{Path, PathBuf};

use walld_base::text::to_path;

const MAX_STORAGE_NAME_CHARS: usize = 40;

pub fn config_folder() -> PathBuf {
    dirs::config_dir().unwrap_or_default().join("walld")
}

pub fn config_file() -> PathBuf {
    config_folder().join("config.toml")
}

/// Returns the folder into which the user drops scenes.
pub fn drop_folder() -> PathBuf {
    config_folder().join("scenes")
}

pub fn state_file() -> PathBuf {
    dirs::state_dir().unwrap_or_default().join("walld/state.json")
}

pub fn storage_folder() -> PathBuf {
    state_file().with_file_name("storage")
}

/// Returns the folder of the pictures that came from standard input. Their names sort by age.
pub fn piped_folder() -> PathBuf {
    state_file().with_file_name("piped")
}

/// Returns the folder of the files that the picker was given for properties.
pub fn picked_folder() -> PathBuf {
    state_file().with_file_name("picked")
}

/// Returns the file behind a scene's `localStorage`. `spec` is the text under which it is remembered.
pub fn storage_file(spec: &str) -> PathBuf {
    let hash = walld_base::noise::stable_hash(spec);
    // The hash makes the name unique. The rest only helps a person to find the file.
    let file_name = spec.rsplit('/').next().unwrap_or(spec);
    let plain_chars = file_name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-');
    let name: String = plain_chars.take(MAX_STORAGE_NAME_CHARS).collect();
    storage_folder().join(format!("{name}-{hash:016x}.json"))
}

/// Returns the folder for what a web page stores, given the file that a scene's scripts would use.
pub fn page_storage(storage_file: &Path, browser: &Path) -> PathBuf {
    // A snap can write only to a folder of its own.
    let snap_name = browser.strip_prefix("/snap/bin").ok();
    let of_snap = dirs::home_dir().zip(snap_name).map(|(home, name)| home.join("snap").join(name).join("common/walld"));
    of_snap.unwrap_or_else(|| state_file().with_file_name("web")).join(storage_file.file_stem().unwrap_or_default())
}

pub fn cache_folder() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("walld")
}

/// Resolves a path that a person wrote. It starts in the home folder after `~/`, and in `base` if it is relative.
pub fn expand(text: &str, base: &Path) -> PathBuf {
    let path = match (text.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(to_path(rest)),
        _ => base.join(to_path(text)),
    };
    path.components().collect()
}
