//! Finds where other programs keep wallpapers: Steam, GNOME and Plasma.

use std::path::PathBuf;

use super::steam::Steam;

const DEFAULT_DATA_FOLDERS: &str = "/usr/local/share:/usr/share";
const DESKTOP_FOLDERS: [&str; 2] = ["gnome-background-properties", "wallpapers"];

/// The folders under which they are looked for. The default has none.
#[derive(Debug, Clone, Default)]
pub struct SearchRoots {
    pub home: Option<PathBuf>,
    /// The XDG data folders, the user's first.
    pub data_folders: Vec<PathBuf>,
}

/// Only the folders that exist are listed. To wait for the others would take a watch on folders that change all the time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OtherPrograms {
    pub steam: Steam,
    pub desktop_folders: Vec<PathBuf>,
}

impl SearchRoots {
    pub fn of_user() -> Self {
        let list =
            std::env::var_os("XDG_DATA_DIRS").filter(|list| !list.is_empty()).unwrap_or(DEFAULT_DATA_FOLDERS.into());
        let folders = dirs::data_dir().into_iter().chain(std::env::split_paths(&list));
        Self { home: dirs::home_dir(), data_folders: folders.filter(|folder| folder.is_absolute()).collect() }
    }

    pub fn search(&self) -> OtherPrograms {
        let folders = self.data_folders.iter().flat_map(|folder| DESKTOP_FOLDERS.map(|name| folder.join(name)));
        OtherPrograms {
            steam: self.home.as_deref().map(Steam::under).unwrap_or_default(),
            desktop_folders: folders
                .filter(|folder| folder.is_dir())
                .map(|folder| folder.components().collect())
                .collect(),
        }
    }
}
