//! Reads what the library knows about one scene.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use walld_base::text;
use walld_format::wallpaper::{Conditions, Entry, Wallpaper, is_wallpaper, nested_folders};

use super::folders::{guess_scene_name, scene_name};
use super::location::{BUNDLED_PREFIX, Location, WORKSHOP_PREFIX};
use super::steam::WORKSHOP_FOLDER;

/// A manifest may hold megabytes of text, and the library keeps its titles and ids for as long as walld runs.
const MAX_TEXT_CHARS: usize = 256;
/// A file's times are this coarse, so a file that changed more recently can change again without a trace.
const FILE_TIME_RESOLUTION: SignedDuration = SignedDuration::from_millis(20);

/// What a scene's own files say about it.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub name: String,
    pub title: String,
    pub kind: String,
    /// A bundled scene has no path.
    pub path: Option<String>,
    pub preview: Option<String>,
    pub supported: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub summary: Summary,
    pub location: Location,
    pub file_name: String,
    pub workshop_id: Option<String>,
    /// For a preset, the id of the wallpaper that it adjusts. The library takes its kind from that one.
    pub base_id: Option<String>,
    pub condition: Condition,
    /// The further wallpapers that the same file lists.
    pub others: Vec<Self>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Condition {
    /// Only the file name is known so far. The item can be chosen by that, but is not listed.
    Unread,
    Broken,
    Sound,
}

/// Differs once one of the files that a listing depends on has been edited or replaced.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ItemVersion(u64);

impl Item {
    /// Returns `None` for something that is no scene at all. A broken scene is listed, as unsupported.
    pub fn read(path: &Path) -> Option<Self> {
        if path.is_file() && !is_wallpaper(path) {
            return None;
        }
        let wallpaper = Wallpaper::open_alone(path, &Conditions::default()).ok();
        if wallpaper.is_none() && !is_wallpaper(path) {
            return None;
        }
        let to_item = |(path, wallpaper): (PathBuf, Result<_, _>)| {
            let name = text::of_path(path.file_name().unwrap_or_default());
            Self::new(Location::Path(path.clone()), &path, name, wallpaper.ok())
        };
        let others = Wallpaper::open_others(path).into_iter().map(to_item).collect();
        Some(Self { others, ..Self::new(Location::Path(path.into()), path, scene_name(path), wallpaper) })
    }

    /// Stands in for an entry of a folder until it has been read. This does not touch the disk.
    pub fn unread(path: &Path) -> Self {
        let item = Self::new(Location::Path(path.into()), path, guess_scene_name(path), None);
        Self { condition: Condition::Unread, ..item }
    }

    pub(super) fn bundled(name: &'static Path) -> Self {
        let location = Location::Bundled(name);
        let wallpaper = location.open().ok();
        Self::new(location, name, name.to_string_lossy().into(), wallpaper)
    }

    /// Returns the scene's path, or the name of a bundled scene.
    pub fn path_or_name(&self) -> String {
        self.summary.path.clone().unwrap_or(self.summary.name.clone())
    }

    /// The first release remembered a scene by its file name, with a replacement character for what is not UTF-8.
    pub fn first_release_file_name(&self) -> String {
        text::to_path(&self.file_name).to_string_lossy().into()
    }

    /// See [`SceneRef::spec`](super::SceneRef::spec).
    pub fn spec(&self) -> String {
        let Some(path) = self.location.path() else { return format!("{BUNDLED_PREFIX}{}", self.file_name) };
        let is_of_workshop = path.with_file_name("").ends_with(WORKSHOP_FOLDER);
        if is_of_workshop { format!("{WORKSHOP_PREFIX}{}", self.file_name) } else { text::of_path(path) }
    }

    fn new(location: Location, path: &Path, name: String, wallpaper: Option<Wallpaper>) -> Self {
        let project = wallpaper.as_ref().map(|wallpaper| &wallpaper.project);
        let entry = wallpaper.as_ref().map(|wallpaper| &wallpaper.entry);
        let shorten = |text: &Option<String>| text.as_ref().map(|text| text::shorten(text, MAX_TEXT_CHARS));
        let summary = Summary {
            title: project.and_then(|project| shorten(&project.title)).unwrap_or(name.clone()),
            name,
            kind: entry.map_or("scene", Entry::type_name).into(),
            path: location.path().map(text::of_path),
            preview: wallpaper.as_ref().and_then(|wallpaper| wallpaper.preview.as_deref()).map(text::of_path),
            supported: entry.is_some_and(|entry| !matches!(entry, Entry::Unsupported(_))),
        };
        Self {
            summary,
            location,
            file_name: text::of_path(path.file_name().unwrap_or_default()),
            workshop_id: project.and_then(|project| shorten(&project.workshop_id)),
            base_id: project.and_then(|project| shorten(&project.dependency)),
            condition: if wallpaper.is_some() { Condition::Sound } else { Condition::Broken },
            others: Vec::new(),
        }
    }
}

impl ItemVersion {
    /// Opens no file. Returns `None` if a change is too recent for the version to be trusted.
    pub fn of(item: &Path) -> Option<Self> {
        let now = Timestamp::now();
        let mut hasher = DefaultHasher::new();
        let files = nested_folders(item).flat_map(|root| [root.join("project.json"), root.join("scene.pkg"), root]);
        for file in files.flat_map(|file| file.metadata()) {
            let changed_at = Timestamp::new(file.ctime(), file.ctime_nsec() as i32).ok()?;
            if now.duration_since(changed_at).abs() < FILE_TIME_RESOLUTION {
                return None;
            }
            (file.dev(), file.ino(), file.len(), changed_at).hash(&mut hasher);
        }
        Some(Self(hasher.finish()))
    }
}
