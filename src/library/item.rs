//! One scene of the library.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walld_format::wallpaper;
use walld_format::wallpaper::Entry;

use super::Location;

const SCENE_FILES: [&str; 5] = ["project.json", "scene.json", "scene.pkg", "gifscene.json", "image.glsl"];

/// A line of `wallctl list`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub name: String,
    pub title: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// `None` for a bundled scene.
    pub path: Option<String>,
    pub preview: Option<String>,
    pub supported: bool,
}

/// Of two scenes that go by one name, the one on the earlier shelf is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    User,
    Bundled,
    Steam,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub listing: Listing,
    pub location: Location,
    pub shelf: Shelf,
    pub file_name: String,
    pub workshop_id: Option<String>,
    /// The inodes and change times of what the rest was read from.
    read_from: Vec<(u64, i64, i64)>,
}

impl Item {
    /// `None` for something that is no wallpaper at all. A broken one is listed, as unsupported.
    /// What is `known` of it from an earlier scan is kept, if its files are the same.
    pub fn read(location: Location, path: &Path, shelf: Shelf, known: Option<&Self>) -> Option<Self> {
        let files = location
            .path()
            .into_iter()
            .flat_map(|path| [path.into(), path.join("project.json"), path.join("scene.pkg")]);
        let read_from =
            files.flat_map(|file| file.metadata()).map(|file| (file.ino(), file.ctime(), file.ctime_nsec()));
        let read_from: Vec<_> = read_from.collect();
        if let Some(known) = known.filter(|known| known.read_from == read_from && known.listing.supported) {
            return Some(Self { shelf, ..known.clone() });
        }

        let file_name = path.file_name()?.to_string_lossy().into_owned();
        let is_file = location.path().is_some_and(Path::is_file);
        if is_file && !is_scene(path) {
            return None;
        }
        let wallpaper = location.open().ok();
        if wallpaper.is_none() && !is_scene(path) {
            return None;
        }
        let name = if is_file { name_of(path) } else { file_name.clone() };
        let (project, entry) = wallpaper.as_ref().map(|wallpaper| (&wallpaper.project, &wallpaper.entry)).unzip();
        let show = |path: &Path| path.to_string_lossy().into_owned();
        let listing = Listing {
            title: project.and_then(|project| project.title.clone()).unwrap_or(name.clone()),
            name,
            kind: entry.map_or("scene", Entry::type_name).into(),
            path: location.path().map(show),
            preview: wallpaper.as_ref().and_then(|wallpaper| wallpaper.preview.as_deref()).map(show),
            supported: entry.is_some_and(|entry| !matches!(entry, Entry::Unsupported(_))),
        };
        let workshop_id = project.and_then(|project| project.workshop_id.clone());
        Some(Self { listing, location, shelf, file_name, workshop_id, read_from })
    }

    pub fn address(&self) -> String {
        self.listing.path.clone().unwrap_or(self.listing.name.clone())
    }
}

/// Goes by names alone, and opens nothing.
pub fn is_scene(path: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    if path.is_dir() {
        super::children(path).any(|child| SCENE_FILES.contains(&name(&child).as_str()))
    } else {
        wallpaper::is_wallpaper_file(&name(path))
    }
}

pub fn name_of(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or(path.as_os_str()).to_string_lossy().into()
}
