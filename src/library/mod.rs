//! The scenes that can be chosen, and what a name on a command line or in the config means.

mod fingerprint;
mod item;
mod steam;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

pub use fingerprint::{Fingerprint, walk};
use include_dir::{Dir, include_dir};
pub use item::Listing;
use item::{Item, Shelf, is_scene, name_of};
pub use steam::Steam;
use walld_base::text;
use walld_format::wallpaper::Wallpaper;
use walld_format::{Error, ErrorKind, InFile};

use crate::paths;

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

/// Plays when neither the config nor `wallctl` names a scene.
pub const DEFAULT_SCENE: &str = "starfield";

/// One scene, wherever it was found.
#[derive(Debug, Clone, PartialEq)]
pub struct SceneRef {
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

#[derive(Debug, thiserror::Error)]
pub enum Unresolved {
    #[error("there is no scene \"{0}\" (`wallctl list` shows them){1}")]
    Unknown(String, String),
    #[error("\"{}\" could mean any of these; give the path instead:\n{}", .0, .1.join("\n"))]
    Ambiguous(String, Vec<String>),
}

#[derive(Debug, Default)]
pub struct Library {
    /// Shelf by shelf.
    items: Vec<Item>,
    pub steam: Steam,
}

impl SceneRef {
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
                BUNDLED.get_dir(name).ok_or(ErrorKind::broken("it is not bundled")).in_file(name.display())?,
            ),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }
}

impl Library {
    pub fn scan(folders: &[PathBuf], steam: Steam) -> Self {
        Self::default().rescan(folders, steam)
    }

    /// Opens only the scenes that have changed since this one was made.
    pub fn rescan(&self, folders: &[PathBuf], steam: Steam) -> Self {
        let known: BTreeMap<_, _> = self.items.iter().map(|item| (&item.location, item)).collect();
        let read = |location: Location, path: &Path, shelf| {
            let known = known.get(&location).copied();
            Item::read(location, path, shelf, known)
        };
        let (mut users, mut steams) = (sorted_contents(folders), sorted_contents(&steam.scene_folders));
        users.dedup();
        // Two installs of Steam each have their own copy of an item.
        steams.dedup_by(|a, b| a.file_name() == b.file_name());
        let users = users.iter().map(|path| read(Location::Path(path.clone()), path, Shelf::User));
        let bundled = BUNDLED.dirs().map(|dir| read(Location::Bundled(dir.path()), dir.path(), Shelf::Bundled));
        let steams = steams.iter().map(|path| read(Location::Path(path.clone()), path, Shelf::Steam));
        Self { items: users.chain(bundled).chain(steams).flatten().collect(), steam }
    }

    /// Leaves out a scene whose name one on an earlier shelf has taken.
    pub fn list(&self) -> Vec<Listing> {
        let mut first_shelves = HashMap::new();
        let shows = |item: &&Item| *first_shelves.entry(item.listing.name.clone()).or_insert(item.shelf) == item.shelf;
        self.items.iter().filter(shows).map(|item| item.listing.clone()).collect()
    }

    /// `folder` is where relative paths start.
    pub fn resolve(&self, spec: &str, folder: &Path) -> Result<SceneRef, Unresolved> {
        if let Some(color) = text::parse_color(spec) {
            return Ok(SceneRef::color(color));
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
            _ => SceneRef {
                name: name_of(Wallpaper::root(&path)),
                spec: path.to_string_lossy().into(),
                location: Location::Path(path),
            },
        })
    }

    /// The items that the first rule to match any picks, from the earliest shelf that has some.
    fn matches(&self, spec: &str) -> Vec<&Item> {
        let lower = spec.to_lowercase();
        let rules: [&dyn Fn(&Item) -> bool; 6] = [
            &|item| item.listing.name == spec,
            &|item| item.file_name == spec,
            &|item| item.listing.name.to_lowercase() == lower,
            &|item| item.file_name.to_lowercase() == lower,
            &|item| item.workshop_id.as_deref() == Some(spec),
            &|item| item.listing.title.to_lowercase() == lower,
        ];
        let matching = rules.into_iter().map(|rule| self.items.iter().filter(|item| rule(item)).collect::<Vec<_>>());
        let items = matching.into_iter().find(|items| !items.is_empty()).unwrap_or_default();
        items.iter().copied().filter(|item| item.shelf == items[0].shelf).collect()
    }

    fn source_of(&self, item: &Item) -> SceneRef {
        // A colour or a playlist can be spelt as a file's name.
        let is_unique = !item.file_name.contains(['#', ':'])
            && matches!(self.matches(&item.file_name)[..], [only] if only.location == item.location);
        let spec = if is_unique { item.file_name.clone() } else { item.address() };
        SceneRef { name: item.listing.name.clone(), spec, location: item.location.clone() }
    }

    fn hint(&self, spec: &str) -> String {
        if spec.starts_with('#') || spec.starts_with("color:") {
            return "; a colour has six hex digits, as in #1a1b26".into();
        }
        text::suggestion(spec, self.items.iter().flat_map(|item| [item.listing.title.as_str(), &item.listing.name]))
    }
}

/// The paths of the scenes in a folder. `None` if it is no folder, or is a scene itself.
pub fn scenes_in(folder: &str) -> Option<Vec<String>> {
    let folder = Some(PathBuf::from(folder)).filter(|path| path.is_absolute() && path.is_dir() && !is_scene(path))?;
    let scenes = sorted_contents(&[folder]).into_iter().filter(|path| is_scene(path));
    Some(scenes.filter_map(|path| path.into_os_string().into_string().ok()).collect())
}

/// By name. Those of one name stay in the order of their folders.
fn sorted_contents(folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut found: Vec<_> = folders.iter().flat_map(|folder| children(folder)).collect();
    found.sort_by_cached_key(|path| (name_of(path).to_lowercase(), path.file_name().map(ToOwned::to_owned)));
    found
}

/// What a folder holds, without hidden files.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path())
}
