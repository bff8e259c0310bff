//! The scenes that can be chosen, and what a name on a command line or in the config means.

mod fingerprint;
mod folders;
mod item;
mod location;
mod steam;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

pub use fingerprint::{Fingerprint, walk};
pub use folders::{children, scenes_in};
use folders::{scene_name, sorted_children};
pub use item::Listing;
use item::{Item, LibraryTier};
use location::BUNDLED;
pub use location::{Location, SceneRef};
pub use steam::Steam;
use walld_base::text;
use walld_format::wallpaper::Wallpaper;

use crate::paths;

/// The scene that plays when neither the config nor `wallctl` names one.
pub const DEFAULT_SCENE: &str = "starfield";

#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    /// Holds the name that was given, and a hint.
    #[error("there is no scene \"{0}\" (`wallctl list` shows them){1}")]
    Unknown(String, String),
    /// Holds the name that was given, and the scenes that it matches.
    #[error("\"{}\" could mean any of these; give the path instead:\n{}", .0, .1.join("\n"))]
    Ambiguous(String, Vec<String>),
}

#[derive(Debug, Default)]
pub struct Library {
    /// The scenes, sorted by tier and then by name.
    items: Vec<Item>,
    pub steam: Steam,
}

impl Library {
    /// Finds the scenes in the user's `folders`, the bundled ones and those of Steam.
    pub fn scan(folders: &[PathBuf], steam: Steam) -> Self {
        Self::default().rescan(folders, steam)
    }

    /// Scans again, and opens only the scenes that have changed since this library was made.
    pub fn rescan(&self, folders: &[PathBuf], steam: Steam) -> Self {
        let cache: BTreeMap<_, _> = self.items.iter().map(|item| (&item.location, item)).collect();
        let read = |location: Location, path: &Path, tier| {
            let cached = cache.get(&location).copied();
            Item::read(location, path, tier, cached)
        };
        let mut user_paths = sorted_children(folders);
        user_paths.dedup();
        let mut steam_paths = sorted_children(&steam.scene_folders);
        // Two installs of Steam each have their own copy of an item.
        steam_paths.dedup_by(|a, b| a.file_name() == b.file_name());

        let mut items = Vec::new();
        for path in &user_paths {
            items.extend(read(Location::Path(path.clone()), path, LibraryTier::User));
        }
        for dir in BUNDLED.dirs() {
            items.extend(read(Location::Bundled(dir.path()), dir.path(), LibraryTier::Bundled));
        }
        for path in &steam_paths {
            items.extend(read(Location::Path(path.clone()), path, LibraryTier::Steam));
        }
        Self { items, steam }
    }

    /// Lists the scenes, apart from those whose name a scene in an earlier tier has taken.
    pub fn list(&self) -> Vec<Listing> {
        let mut first_tiers = HashMap::new();
        let mut listings = Vec::new();
        for item in &self.items {
            if *first_tiers.entry(&item.listing.name).or_insert(item.tier) == item.tier {
                listings.push(item.listing.clone());
            }
        }
        listings
    }

    /// Finds the scene that `spec` means: a colour, a scene of the library, or a path that may start in `folder`.
    pub fn resolve(&self, spec: &str, folder: &Path) -> Result<SceneRef, ResolveError> {
        if let Some(color) = text::parse_color(spec) {
            return Ok(SceneRef::color(color));
        }
        let path = paths::expand(spec, folder);
        if spec.contains('/') {
            return Ok(self.resolve_path(spec, path));
        }
        match &self.matches(spec)[..] {
            [item] => Ok(self.scene_ref(item)),
            [] if !spec.is_empty() && path.exists() => Ok(self.resolve_path(spec, path)),
            [] => Err(ResolveError::Unknown(spec.into(), self.hint(spec))),
            several => {
                Err(ResolveError::Ambiguous(spec.into(), several.iter().map(|item| item.path_or_name()).collect()))
            }
        }
    }

    /// A path into the library means the same scene as its name does. The exception is a JSON file inside a scene's
    /// folder, which need not be the file that the folder plays.
    fn resolve_path(&self, spec: &str, path: PathBuf) -> SceneRef {
        let root = Wallpaper::root(&path);
        match self.items.iter().find(|item| item.location.path() == Some(root)) {
            Some(item) if root == path || !spec.ends_with(".json") => self.scene_ref(item),
            _ => {
                SceneRef { name: scene_name(root), spec: path.to_string_lossy().into(), location: Location::Path(path) }
            }
        }
    }

    /// Tries the rules in order until one matches some items, and returns those of the earliest tier.
    fn matches(&self, spec: &str) -> Vec<&Item> {
        let lowercase = spec.to_lowercase();
        let rules: [&dyn Fn(&Item) -> bool; 6] = [
            &|item| item.listing.name == spec,
            &|item| item.file_name == spec,
            &|item| item.listing.name.to_lowercase() == lowercase,
            &|item| item.file_name.to_lowercase() == lowercase,
            &|item| item.workshop_id.as_deref() == Some(spec),
            &|item| item.listing.title.to_lowercase() == lowercase,
        ];
        for rule in rules {
            if let Some(first) = self.items.iter().find(|item| rule(item)) {
                return self.items.iter().filter(|item| item.tier == first.tier && rule(item)).collect();
            }
        }
        Vec::new()
    }

    /// Refers to an item by its file name if that leads back to it, and otherwise by its path.
    fn scene_ref(&self, item: &Item) -> SceneRef {
        // With one of these characters, a file name could be read as a colour or a playlist.
        let is_unambiguous = !item.file_name.contains(['#', ':'])
            && matches!(self.matches(&item.file_name)[..], [only] if only.location == item.location);
        let spec = if is_unambiguous { item.file_name.clone() } else { item.path_or_name() };
        SceneRef { name: item.listing.name.clone(), spec, location: item.location.clone() }
    }

    fn hint(&self, spec: &str) -> String {
        if spec.starts_with('#') || spec.starts_with("color:") {
            return "; a colour has six hex digits, as in #1a1b26".into();
        }
        text::suggestion(spec, self.items.iter().flat_map(|item| [item.listing.title.as_str(), &item.listing.name]))
    }
}
