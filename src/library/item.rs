//! Reads what the library knows about one scene.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::Serialize;
use walld_format::wallpaper::Entry;

use super::folders::{is_scene, scene_name};
use super::location::Location;

/// A line of `wallctl list`. `--json` prints this type, so the names and the order of its fields are fixed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Listing {
    pub name: String,
    pub title: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// A bundled scene has no path.
    pub path: Option<String>,
    pub preview: Option<String>,
    pub supported: bool,
}

/// Where a scene comes from. Of two scenes with the same name, the one in the earlier tier wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LibraryTier {
    User,
    Bundled,
    Steam,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub listing: Listing,
    pub location: Location,
    pub tier: LibraryTier,
    pub file_name: String,
    pub workshop_id: Option<String>,
    /// The versions of the files that the other fields were read from.
    file_versions: Vec<FileVersion>,
}

/// Differs once a file has been edited or replaced.
#[derive(Debug, Clone, PartialEq)]
struct FileVersion {
    inode: u64,
    change_seconds: i64,
    change_nanoseconds: i64,
}

impl Item {
    /// Returns `None` for something that is no scene at all. A broken scene is listed, as unsupported.
    /// `cached` is the item of an earlier scan, which is reused if it can play and its files are the same.
    pub fn read(location: Location, path: &Path, tier: LibraryTier, cached: Option<&Self>) -> Option<Self> {
        let file_versions = location.path().map(file_versions).unwrap_or_default();
        if let Some(cached) = cached.filter(|cached| cached.file_versions == file_versions && cached.listing.supported)
        {
            return Some(Self { tier, ..cached.clone() });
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
        let name = if is_file { scene_name(path) } else { file_name.clone() };
        let project = wallpaper.as_ref().map(|wallpaper| &wallpaper.project);
        let entry = wallpaper.as_ref().map(|wallpaper| &wallpaper.entry);
        let to_string = |path: &Path| path.to_string_lossy().into_owned();
        let listing = Listing {
            title: project.and_then(|project| project.title.clone()).unwrap_or(name.clone()),
            name,
            kind: entry.map_or("scene", Entry::type_name).into(),
            path: location.path().map(to_string),
            preview: wallpaper.as_ref().and_then(|wallpaper| wallpaper.preview.as_deref()).map(to_string),
            supported: entry.is_some_and(|entry| !matches!(entry, Entry::Unsupported(_))),
        };
        let workshop_id = project.and_then(|project| project.workshop_id.clone());
        Some(Self { listing, location, tier, file_name, workshop_id, file_versions })
    }

    /// Returns the scene's path, or the name of a bundled scene.
    pub fn path_or_name(&self) -> String {
        self.listing.path.clone().unwrap_or(self.listing.name.clone())
    }
}

/// Looks only at the files that a listing depends on, since a scan must stay quick.
fn file_versions(scene: &Path) -> Vec<FileVersion> {
    let files = [scene.into(), scene.join("project.json"), scene.join("scene.pkg")];
    let existing = files.into_iter().flat_map(|file| file.metadata());
    existing
        .map(|file| FileVersion {
            inode: file.ino(),
            change_seconds: file.ctime(),
            change_nanoseconds: file.ctime_nsec(),
        })
        .collect()
}
