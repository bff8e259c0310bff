//! Where a scene lies, and how to open it.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use walld_base::text;
use walld_format::wallpaper::Wallpaper;
use walld_format::{Error, ErrorKind, InFile};

/// The scenes that are compiled into the programs.
pub(super) static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

/// Before the name of a bundled scene, this reaches it even if one of the user's has the same name.
pub const BUNDLED_PREFIX: &str = "bundled:";
/// Before the id of a Workshop item, this does the same. Unlike a path, it outlasts a move of Steam's library.
pub const WORKSHOP_PREFIX: &str = "steam:";

/// One scene, wherever it was found.
#[derive(Debug, Clone, PartialEq)]
pub struct SceneRef {
    /// The name that the status shows.
    pub name: String,
    /// The text under which the scene is remembered. It means this scene whatever else the library holds: a colour, a
    /// path, or a name after one of the prefixes above.
    pub spec: String,
    /// The scene's file name, and in the library its Workshop id and its title too.
    pub other_names: Vec<String>,
    /// The spec under which the first release remembered the scene, if that was another.
    pub first_release_spec: Option<String>,
    pub location: Location,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Color([u8; 3]),
    Path(PathBuf),
    Bundled(&'static Path),
}

impl SceneRef {
    /// The least exact [match](Self::match_rank) that goes by the path or the file name, and not by an id or a title.
    pub const LAST_RANK_BY_NAME: usize = 4;

    pub fn color(color: [u8; 3]) -> Self {
        Self::new(text::format_color(color), text::format_color(color), Location::Color(color))
    }

    pub fn new(name: String, spec: String, location: Location) -> Self {
        let file_name = location.path().and_then(Path::file_name).map(text::of_path);
        Self { name, spec, other_names: Vec::from_iter(file_name), first_release_spec: None, location }
    }

    /// Returns how exactly `text` names this scene, if it does. The lowest rank is the most exact.
    pub fn match_rank(&self, text: &str) -> Option<usize> {
        if text == self.spec || self.location.path() == Some(&text::to_path(text)) {
            return Some(0);
        }
        let names = || self.other_names.iter().take(1).chain([&self.name]).chain(self.other_names.iter().skip(1));
        let lowercase = text.to_lowercase();
        let position = names().position(|name| name.to_lowercase() == lowercase)?;
        Some(1 + 2 * position + usize::from(names().all(|name| name != text)))
    }
}

impl Location {
    pub fn open(&self) -> Result<Wallpaper, Error> {
        match self {
            Self::Color(color) => Ok(Wallpaper::color(*color)),
            Self::Path(path) => Wallpaper::open(path),
            Self::Bundled(name) => {
                let files = BUNDLED.get_dir(name).ok_or(ErrorKind::invalid("it is not bundled"));
                Wallpaper::bundled(files.in_file(name.display())?)
            }
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }
}

/// Returns whether a spec is a mere name, whose meaning depends on what the library holds.
pub fn is_name(spec: &str) -> bool {
    !spec.contains('/') && text::parse_color(spec).is_none() && without_prefix(spec) == spec
}

pub fn without_prefix(spec: &str) -> &str {
    [BUNDLED_PREFIX, WORKSHOP_PREFIX].iter().find_map(|prefix| spec.strip_prefix(prefix)).unwrap_or(spec)
}
