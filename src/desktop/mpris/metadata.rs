//! Reads what a player is playing from its properties.
//!
//! Players often stray from the types that MPRIS gives: a length may be any kind of number, and the artists one
//! string. So each value is converted loosely, and one that makes no sense counts as missing.

use std::collections::HashMap;

use serde_json::Value;
use walld_scene::{NowPlaying, PlaybackStatus, Song};
use zbus::OwnedVariant;

use crate::dbus::to_json;

const MAX_TEXT_CHARS: usize = 1000;

/// The properties of the `Player` interface, by name.
pub struct PlayerProperties(pub HashMap<String, OwnedVariant>);

impl PlayerProperties {
    /// Returns all but the album art. `now` is the time at which the properties were read.
    pub fn now_playing(&self, now: f64) -> NowPlaying {
        let metadata = self.get("Metadata");
        NowPlaying {
            playback: match self.get("PlaybackStatus").as_str() {
                Some("Playing") => PlaybackStatus::Playing,
                Some("Paused") => PlaybackStatus::Paused,
                _ => PlaybackStatus::Stopped,
            },
            song: Song {
                title: text(&metadata["xesam:title"]),
                artist: text(&metadata["xesam:artist"]),
                album: text(&metadata["xesam:album"]),
                album_artist: text(&metadata["xesam:albumArtist"]),
                genres: text(&metadata["xesam:genre"]),
                duration: seconds(&metadata["mpris:length"]),
            },
            position: seconds(&self.get("Position")),
            sampled_at: now,
            rate: self.get("Rate").as_f64().filter(|rate| *rate > 0.0).unwrap_or(1.0),
            album_art: Default::default(),
        }
    }

    pub fn art_url(&self) -> String {
        self.get("Metadata")["mpris:artUrl"].as_str().unwrap_or_default().into()
    }

    fn get(&self, name: &str) -> Value {
        self.0.get(name).map_or(Value::Null, |value| to_json(value))
    }
}

/// Reads a string, or joins a list of strings.
fn text(value: &Value) -> String {
    let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let parts: Vec<_> = parts.iter().filter_map(Value::as_str).collect();
    parts.join(", ").chars().take(MAX_TEXT_CHARS).collect()
}

fn seconds(microseconds: &Value) -> f64 {
    microseconds.as_f64().unwrap_or(0.0).max(0.0) / 1e6
}

#[cfg(test)]
mod tests {
    use zbus::{ObjectPath, Variant};

    use super::*;

    fn read<const N: usize>(properties: [(&str, Variant); N]) -> NowPlaying {
        PlayerProperties(properties.map(|(name, value)| (name.into(), value.try_into().unwrap())).into())
            .now_playing(0.0)
    }

    #[test]
    fn values_of_other_types_than_mpris_gives_are_read() {
        let metadata = HashMap::from([
            ("xesam:title", Variant::new(Variant::from("Nested"))),
            ("xesam:artist", "Alone".into()),
            ("xesam:album", vec!["One", "Two"].into()),
            ("mpris:length", 2_500_000.0.into()),
        ]);
        let playing = read([("Metadata", metadata.into()), ("Position", 1_000_000_u64.into()), ("Rate", 2.into())]);
        assert_eq!([playing.song.title, playing.song.artist, playing.song.album], ["Nested", "Alone", "One, Two"]);
        assert_eq!([playing.song.duration, playing.position, playing.rate], [2.5, 1.0, 2.0]);
    }

    #[test]
    fn a_value_that_makes_no_sense_counts_as_missing() {
        let playing = read([
            ("PlaybackStatus", "Playing".into()),
            ("Metadata", ObjectPath::try_from("/none").unwrap().into()),
            ("Position", (-5).into()),
            ("Rate", f64::NAN.into()),
        ]);
        assert_eq!(playing.playback, PlaybackStatus::Playing);
        assert_eq!(playing.song, Song::default());
        assert_eq!([playing.position, playing.rate], [0.0, 1.0]);
    }
}
