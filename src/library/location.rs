//! Where a scene lies, and how to open it.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use walld_base::text;
use walld_format::wallpaper::Wallpaper;
use walld_format::{Error, ErrorKind, InFile};

/// The scenes that are compiled into the programs.
pub(super) static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

/// One scene, wherever it was found.
#[derive(Debug, Clone, PartialEq)]
pub struct SceneRef {
    /// The name that the status shows, and that finds the scene's section in the config.
    pub name: String,
    /// The text to store in order to find the scene again: a colour, a file name in the library, or a path.
    pub spec: String,
    pub location: Location,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Color([u8; 3]),
    Path(PathBuf),
    Bundled(&'static Path),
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
