//! Names one playlist in play, in a text that the state can store wherever it stores a playlist's name.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::Playlist;

/// Neither a path nor a text from the bus can hold this.
const SEPARATOR: char = '\0';

/// What a command has added to a playlist's own settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlaylistOptions {
    pub shuffle: Option<bool>,
    pub every_seconds: Option<f64>,
    pub recursive: Option<bool>,
    pub per_output: Option<bool>,
}

/// Playlists with different keys each keep a place of their own. A key with nothing but a name is that name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PlaylistKey {
    /// A section of the config, or the path of a folder.
    pub name: String,
    pub options: PlaylistOptions,
    /// The connector, for a playlist that each output plays by itself.
    pub output: Option<String>,
}

impl PlaylistKey {
    pub fn parse(text: &str) -> Self {
        let (name, rest) = text.split_once(SEPARATOR).unwrap_or((text, ""));
        let (options, output) = serde_json::from_str(rest).unwrap_or_default();
        Self { name: name.into(), options, output }
    }

    pub fn to_text(&self) -> String {
        if self.options == PlaylistOptions::default() && self.output.is_none() {
            return self.name.clone();
        }
        format!("{}{SEPARATOR}{}", self.name, serde_json::json!([self.options, self.output]))
    }

    /// Cuts all but the name from a key, or from a spec that ends in one.
    pub fn name_in(text: &str) -> &str {
        text.split(SEPARATOR).next().unwrap_or(text)
    }
}

impl PlaylistOptions {
    pub fn apply_to(&self, playlist: Playlist) -> Playlist {
        let every = self.every_seconds.and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok());
        Playlist {
            shuffle: self.shuffle.unwrap_or(playlist.shuffle),
            every: every.or(playlist.every),
            recursive: self.recursive.unwrap_or(playlist.recursive),
            per_output: self.per_output.unwrap_or(playlist.per_output),
            ..playlist
        }
    }
}
