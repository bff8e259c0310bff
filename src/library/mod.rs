//! The scenes that can be chosen, and what a name on a command line or in the config means.

mod stamp;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::format::wallpaper::{self, Entry, Wallpaper};
use crate::format::{Cause, Error, InFile};
use crate::{paths, text};
pub use stamp::{Stamp, walk};

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

/// Plays when neither the config nor `wallctl` names a scene.
pub const DEFAULT_SCENE: &str = "starfield";

/// One scene, wherever it was found.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    pub name: String,
    /// What to remember in order to find it again.
    pub spec: String,
    pub location: Location,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Color([u8; 3]),
    Path(PathBuf),
    Bundled(&'static Path),
}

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

#[derive(Debug, Clone, PartialEq)]
struct Item {
    listing: Listing,
    location: Location,
    file_name: String,
    workshop_id: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unresolved {
    #[error("there is no scene \"{0}\" (`wallctl list` shows them){1}")]
    Unknown(String, String),
    #[error("\"{}\" could mean any of these; give the path instead:\n{}", .0, .1.join("\n"))]
    Ambiguous(String, Vec<String>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Library {
    /// The user's, then the bundled.
    items: Vec<Item>,
}

impl Source {
    pub fn color(color: [u8; 3]) -> Self {
        Self { name: text::format_color(color), spec: text::format_color(color), location: Location::Color(color) }
    }
}

impl Location {
    pub fn open(&self) -> Result<Wallpaper, Error> {
        match self {
            Self::Color(color) => Ok(Wallpaper::color(*color)),
            Self::Path(path) => Wallpaper::open(path),
            Self::Bundled(name) => Wallpaper::bundled(
                BUNDLED.get_dir(name).ok_or(Cause::broken("it is not bundled")).in_file(name.display())?,
            ),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }
}

impl Library {
    pub fn scan(folders: &[PathBuf]) -> Self {
        let mut found: Vec<_> = folders.iter().flat_map(|folder| children(folder)).collect();
        found.sort_by_cached_key(|path| (name_of(path).to_lowercase(), path.clone()));
        found.dedup();
        let users = found.into_iter().filter_map(|path| Item::read(Location::Path(path.clone()), &path));
        let bundled = BUNDLED.dirs().filter_map(|dir| Item::read(Location::Bundled(dir.path()), dir.path()));
        Self { items: users.chain(bundled).collect() }
    }

    /// Leaves out a bundled scene whose name one of the user's has taken.
    pub fn list(&self) -> Vec<Listing> {
        let is_shadowed = |item: &Item| {
            item.is_bundled()
                && self.items.iter().any(|other| !other.is_bundled() && other.listing.name == item.listing.name)
        };
        self.items.iter().filter(|item| !is_shadowed(item)).map(|item| item.listing.clone()).collect()
    }

    /// `folder` is where relative paths start.
    pub fn resolve(&self, spec: &str, folder: &Path) -> Result<Source, Unresolved> {
        if let Some(color) = text::parse_color(spec) {
            return Ok(Source::color(color));
        }
        let path = paths::expand(spec, folder);
        if !spec.contains('/') {
            match self.matches(spec)[..] {
                [item] => return Ok(self.source_of(item)),
                [] if !spec.is_empty() && path.exists() => {}
                [] => return Err(Unresolved::Unknown(spec.into(), self.hint(spec))),
                ref several => {
                    return Err(Unresolved::Ambiguous(
                        spec.into(),
                        several.iter().map(|item| item.address()).collect(),
                    ));
                }
            }
        }
        let location = Location::Path(Wallpaper::root(&path).into());
        Ok(match self.items.iter().find(|item| item.location == location) {
            Some(item) if item.location.path() == Some(&path) || !spec.ends_with(".json") => self.source_of(item),
            _ => Source {
                name: name_of(Wallpaper::root(&path)),
                spec: path.to_string_lossy().into(),
                location: Location::Path(path),
            },
        })
    }

    /// The items that the first rule to match any picks.
    fn matches(&self, spec: &str) -> Vec<&Item> {
        let lower = spec.to_lowercase();
        let rules: [&dyn Fn(&Item) -> bool; 6] = [
            &|item| item.listing.name == spec && !item.is_bundled(),
            &|item| item.file_name == spec,
            &|item| item.listing.name.to_lowercase() == lower && !item.is_bundled(),
            &|item| item.file_name.to_lowercase() == lower,
            &|item| item.workshop_id.as_deref() == Some(spec),
            &|item| item.listing.title.to_lowercase() == lower,
        ];
        let matching = rules.into_iter().map(|rule| self.items.iter().filter(|item| rule(item)).collect::<Vec<_>>());
        matching.into_iter().find(|items| !items.is_empty()).unwrap_or_default()
    }

    fn source_of(&self, item: &Item) -> Source {
        let is_unique = text::parse_color(&item.file_name).is_none() && self.matches(&item.file_name) == [item];
        let spec = if is_unique { item.file_name.clone() } else { item.address() };
        Source { name: item.listing.name.clone(), spec, location: item.location.clone() }
    }

    fn hint(&self, spec: &str) -> String {
        if spec.starts_with('#') || spec.starts_with("color:") {
            return "; a colour has six hex digits, as in #1a1b26".into();
        }
        text::suggestion(spec, self.items.iter().map(|item| item.listing.name.as_str()))
    }
}

impl Item {
    /// `None` for something that is no wallpaper at all. A broken one is listed, as unsupported.
    fn read(location: Location, path: &Path) -> Option<Self> {
        let file_name = path.file_name()?.to_string_lossy().into_owned();
        let is_file = location.path().is_some_and(Path::is_file);
        if is_file && !wallpaper::is_wallpaper_file(&file_name) {
            return None;
        }
        let wallpaper = location.open().ok();
        let has_scene_files =
            || ["project.json", "scene.json", "scene.pkg"].iter().any(|name| path.join(name).exists());
        if wallpaper.is_none() && !is_file && !has_scene_files() {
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
        Some(Self {
            listing,
            location,
            file_name,
            workshop_id: project.and_then(|project| project.workshop_id.clone()),
        })
    }

    fn is_bundled(&self) -> bool {
        matches!(self.location, Location::Bundled(_))
    }

    fn address(&self) -> String {
        self.listing.path.clone().unwrap_or(self.listing.name.clone())
    }
}

/// What a folder holds, without hidden files.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path())
}

fn name_of(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or(path.as_os_str()).to_string_lossy().into()
}
