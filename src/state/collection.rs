//! The favourites, playlists and library folders that the user keeps outside the config, which walld never writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use walld_base::text;

use crate::config::Config;
use crate::library::Listing;
use crate::playlist::Playlist;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Collection {
    /// The specs of the scenes.
    pub favourites: BTreeSet<String>,
    pub playlists: BTreeMap<String, SavedPlaylist>,
    /// Absolute paths.
    pub folders: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedPlaylist {
    pub items: Vec<String>,
    pub every_seconds: Option<f64>,
    pub shuffle: bool,
}

impl Collection {
    /// Reads the collection in a state file, for a program other than the daemon. A damaged file is left as it is.
    pub fn read(state_file: &Path) -> Self {
        #[derive(Deserialize)]
        struct Part {
            collection: Collection,
        }
        let text = std::fs::read(state_file).map(|bytes| text::decode(&bytes)).unwrap_or_default();
        serde_json::from_str(&text).map(|part: Part| part.collection).unwrap_or_default()
    }

    /// Returns the config with these playlists and folders in it. Of two playlists with one name, the config's wins.
    pub fn added_to(&self, mut config: Config) -> Config {
        config.library.extend(self.folders.iter().map(|folder| text::to_path(folder)));
        for (name, SavedPlaylist { items, every_seconds, shuffle }) in &self.playlists {
            if config.playlist_section(name).is_none() {
                let every = every_seconds.and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok());
                let playlist = Playlist { items: items.clone(), every, shuffle: *shuffle, ..Playlist::default() };
                config.playlists.insert(name.clone(), playlist);
            }
        }
        config
    }

    /// Returns the name under which a playlist is stored, given that name in any letter case.
    pub fn playlist_name(&self, name: &str) -> Option<&String> {
        self.playlists.keys().find(|known| known.to_lowercase() == name.to_lowercase())
    }

    pub fn with_favourites(&self, mut listings: Vec<Listing>) -> Vec<Listing> {
        for listing in &mut listings {
            listing.favourite = self.favourites.contains(&listing.spec);
        }
        listings
    }
}
