//! Where walld's own files are.

use std::path::{Path, PathBuf};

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
    let hash = walld_base::noise::stable_hash(spec);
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

pub fn cache_folder() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("walld")
}

/// A path as someone wrote it: from the home folder after `~/`, else from `base` unless it is absolute.
pub fn expand(written: &str, base: &Path) -> PathBuf {
    let path = match (written.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => base.join(written),
    };
    path.components().collect()
}
