//! Finds the scene that a name on a command line or in the config means.

use std::path::{Path, PathBuf};

use walld_base::text;
use walld_format::wallpaper::{self, is_wallpaper};

use super::folders::scene_name;
use super::index::Library;
use super::item::{Condition, Item};
use super::location::{Location, SceneRef, without_prefix};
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
    /// Whether this is a scene, or any file with an extension. Its name then means it, and nothing in the library.
    pub wins_over_library: bool,
    /// The folder or file that holds all of the wallpaper at the path.
    pub root: PathBuf,
    pub name: String,
}

impl PathFacts {
    pub fn read(path: &Path) -> Self {
        let root = wallpaper::root(path);
        Self {
            path: path.into(),
            exists: path.exists(),
            is_folder: path.is_dir(),
            wins_over_library: if path.is_dir() {
                is_wallpaper(path)
            } else {
                path.is_file() && path.extension().is_some()
            },
            root: root.into(),
            name: scene_name(root),
        }
    }
}

impl Library {
    /// Finds the scene that `spec` means on a command line: a colour, a path that may start in `folder`, or a name.
    pub fn resolve(&self, spec: &str, folder: &Path) -> Result<SceneRef, ResolveError> {
        if let Some(color) = text::parse_color(spec) {
            return Ok(SceneRef::color(color));
        }
        let facts = PathFacts::read(&paths::expand(spec, folder));
        if !spec.contains('/')
            && !facts.wins_over_library
            && let Some(result) = self.resolve_name(spec)
        {
            return result;
        }
        self.resolve_path(spec, &facts).ok_or_else(|| self.unknown(spec))
    }

    /// Returns the item at a path, without asking the disk.
    pub fn scene_at(&self, path: &Path) -> Option<SceneRef> {
        self.get(path).filter(|item| item.condition != Condition::Unread).map(|item| self.scene_ref(item))
    }

    /// Returns the scene at `location`, if `name` is still one of its names.
    pub fn scene_named(&self, name: &str, location: &Location) -> Option<SceneRef> {
        self.candidates(name).find(|item| item.location == *location).map(|item| self.scene_ref(item))
    }

    /// Says so if a scene of the library cannot be reached by its name, since another has taken that.
    pub fn describe_if_hidden(&self, scene: &SceneRef) -> Option<String> {
        self.scene_named(&scene.name, &scene.location)?;
        let matching = self.matches(&scene.name);
        let other = matching.first().filter(|_| matching.iter().all(|item| item.location != scene.location))?;
        Some(format!("the name \"{}\" means {}; the scene on show is {}", scene.name, other.spec(), scene.spec))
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
            _ => SceneRef::new(facts.name.clone(), text::of_path(&facts.path), Location::Path(facts.path.clone())),
        })
    }

    /// Returns the error for a spec that means nothing. Its hint takes a comparison with every item.
    pub fn unknown(&self, spec: &str) -> ResolveError {
        let hint = if spec.starts_with('#') || spec.starts_with("color:") {
            "; a colour has six hex digits, as in #1a1b26".into()
        } else {
            text::suggestion(spec, self.iter().flat_map(|item| [item.summary.title.as_str(), &item.summary.name]))
        };
        ResolveError::Unknown(spec.into(), hint)
    }

    /// Returns whether `spec` is an item's name or file name, which no id or title can take precedence over.
    pub fn has_name(&self, spec: &str) -> bool {
        if self.item_with_prefixed_spec(spec).is_some() {
            return true;
        }
        let lowercase = spec.to_lowercase();
        let mut names = self.candidates(spec).flat_map(|item| [&item.summary.name, &item.file_name]);
        names.any(|name| name.to_lowercase() == lowercase)
    }

    /// Tries the rules in order until one matches some items, and returns those of the earliest tier.
    fn matches(&self, spec: &str) -> Vec<&Item> {
        if let Some(item) = self.item_with_prefixed_spec(spec) {
            return vec![item];
        }
        let lowercase = spec.to_lowercase();
        let rules: [&dyn Fn(&Item) -> bool; 6] = [
            &|item| item.summary.name == spec,
            &|item| item.file_name == spec || item.first_release_file_name() == spec,
            &|item| item.summary.name.to_lowercase() == lowercase,
            &|item| item.file_name.to_lowercase() == lowercase,
            &|item| item.workshop_id.as_deref() == Some(spec),
            &|item| item.summary.title.to_lowercase() == lowercase,
        ];
        for rule in rules {
            let matching = self.in_order(self.candidates(spec).filter(|item| rule(item)));
            if let Some(&(first_tier, _)) = matching.first() {
                return matching.into_iter().filter(|(tier, _)| *tier == first_tier).map(|(_, item)| item).collect();
            }
        }
        Vec::new()
    }

    fn item_with_prefixed_spec(&self, spec: &str) -> Option<&Item> {
        let name = Some(without_prefix(spec)).filter(|name| *name != spec)?;
        let matching = self.in_order(self.candidates(name).filter(|item| item.spec().eq_ignore_ascii_case(spec)));
        matching.first().map(|&(_, item)| item)
    }

    fn scene_ref(&self, item: &Item) -> SceneRef {
        // With one of these characters, a file name could be read as a colour or a playlist.
        let is_unambiguous = !item.file_name.contains(['#', ':'])
            && matches!(self.matches(&item.file_name)[..], [only] if only.location == item.location);
        let other_names = [&item.file_name].into_iter().chain(&item.workshop_id).chain([&item.summary.title]);
        SceneRef {
            other_names: other_names.cloned().collect(),
            first_release_spec: if is_unambiguous {
                Some(item.first_release_file_name())
            } else {
                item.summary.path.clone()
            },
            ..SceneRef::new(item.summary.name.clone(), item.spec(), item.location.clone())
        }
    }
}
