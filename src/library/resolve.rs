//! Finds the scene that a name on a command line or in the config means.

use std::path::{Path, PathBuf};

use walld_base::text;
use walld_format::wallpaper::Wallpaper;

use super::folders::scene_name;
use super::index::Library;
use super::item::Item;
use super::location::{Location, SceneRef};
use crate::paths;

#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    /// Holds the name that was given, and a hint.
    #[error("there is no scene \"{0}\" (`wallctl list` shows them){1}")]
    Unknown(String, String),
    /// Holds the name that was given, and the scenes that it matches.
    #[error("\"{}\" could mean any of these; give the path instead:\n{}", .0, .1.join("\n"))]
    Ambiguous(String, Vec<String>),
}

/// All that resolving needs to know about a path on the disk.
#[derive(Debug, Clone)]
pub struct PathFacts {
    pub path: PathBuf,
    pub exists: bool,
    pub is_folder: bool,
    /// The folder or file that holds all of the wallpaper at the path.
    pub root: PathBuf,
    name: String,
}

impl PathFacts {
    pub fn read(path: &Path) -> Self {
        let root = Wallpaper::root(path);
        Self {
            path: path.into(),
            exists: path.exists(),
            is_folder: path.is_dir(),
            root: root.into(),
            name: scene_name(root),
        }
    }
}

impl Library {
    /// Finds the scene that `spec` means: a colour, a scene of the library, or a path that may start in `folder`.
    pub fn resolve(&self, spec: &str, folder: &Path) -> Result<SceneRef, ResolveError> {
        if let Some(color) = text::parse_color(spec) {
            return Ok(SceneRef::color(color));
        }
        if !spec.contains('/')
            && let Some(result) = self.resolve_name(spec)
        {
            return result;
        }
        self.resolve_path(spec, &PathFacts::read(&paths::expand(spec, folder))).ok_or_else(|| self.unknown(spec))
    }

    /// Returns `None` if `spec` names nothing in the library.
    pub fn resolve_name(&self, spec: &str) -> Option<Result<SceneRef, ResolveError>> {
        match &self.matches(spec)[..] {
            [] => None,
            [item] => Some(Ok(self.scene_ref(item))),
            several => Some(Err(ResolveError::Ambiguous(
                spec.into(),
                several.iter().map(|item| item.path_or_name()).collect(),
            ))),
        }
    }

    /// Takes `spec` for a path. A bare name must exist, while a missing path fails only when it is loaded.
    ///
    /// A path into the library means the same scene as its name does. The exception is a JSON file inside a scene's
    /// folder, which need not be the file that the folder plays.
    pub fn resolve_path(&self, spec: &str, facts: &PathFacts) -> Option<SceneRef> {
        if !spec.contains('/') && (spec.is_empty() || !facts.exists) {
            return None;
        }
        Some(match self.get(&facts.root) {
            Some(item) if facts.root == facts.path || !spec.ends_with(".json") => self.scene_ref(item),
            _ => SceneRef {
                name: facts.name.clone(),
                spec: facts.path.to_string_lossy().into(),
                location: Location::Path(facts.path.clone()),
            },
        })
    }

    /// Returns the error for a spec that means nothing. Its hint takes a comparison with every item.
    pub fn unknown(&self, spec: &str) -> ResolveError {
        let hint = if spec.starts_with('#') || spec.starts_with("color:") {
            "; a colour has six hex digits, as in #1a1b26".into()
        } else {
            text::suggestion(spec, self.iter().flat_map(|item| [item.listing.title.as_str(), &item.listing.name]))
        };
        ResolveError::Unknown(spec.into(), hint)
    }

    /// Returns whether `spec` is an item's name or file name, which no id or title can take precedence over.
    pub fn has_name(&self, spec: &str) -> bool {
        let lowercase = spec.to_lowercase();
        let mut names = self.candidates(spec).flat_map(|item| [&item.listing.name, &item.file_name]);
        names.any(|name| name.to_lowercase() == lowercase)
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
            let matching = self.in_order(self.candidates(spec).filter(|item| rule(item)));
            if let Some(&(first_tier, _)) = matching.first() {
                return matching.into_iter().filter(|(tier, _)| *tier == first_tier).map(|(_, item)| item).collect();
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
}
