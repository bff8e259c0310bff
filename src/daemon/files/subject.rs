//! Names the things on the disk that are read and watched.

use std::fmt;
use std::path::PathBuf;

use crate::library::Location;
use crate::playlist::PlaylistKey;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Config,
    /// The folders, scenes and properties that the config names.
    Audit,
    /// The folders of Steam, GNOME and Plasma.
    OtherPrograms,
    LibraryFolder(PathBuf),
    /// An entry of a library folder.
    Item(PathBuf),
    /// A path that may mean a scene.
    Path(PathBuf),
    Playlist(String),
    /// The files of a scene that has been loaded.
    Scene(PathBuf),
    Properties(Location),
    /// A picture or a video that a call gives for a property of this scene.
    Texture(Location, String),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config => write!(f, "the config"),
            Self::Audit => write!(f, "a path in the config"),
            Self::Texture(_, path) => write!(f, "{path}"),
            Self::OtherPrograms => write!(f, "the folders of Steam and the desktops"),
            Self::Playlist(key) => write!(f, "the playlist {}", PlaylistKey::name_in(key)),
            Self::LibraryFolder(path)
            | Self::Item(path)
            | Self::Path(path)
            | Self::Scene(path)
            | Self::Properties(Location::Path(path)) => write!(f, "{}", path.display()),
            Self::Properties(_) => write!(f, "a bundled scene"),
        }
    }
}
