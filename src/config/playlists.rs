//! Finds a playlist of the config, together with those that its timetable names.

use walld_base::text;

use super::{Config, PLAYLIST_PREFIX};
use crate::playlist::{Playlist, PlaylistKey};

/// Timetables may name each other many times over, and each mention is a playlist of its own.
const MAX_INNER_PLAYLISTS: usize = 256;

impl Config {
    /// Returns the playlist that a key names, with the key's options. The name is that of a section in any letter case,
    /// or else the absolute path of a folder.
    pub fn playlist(&self, key: &str) -> Result<Playlist, String> {
        let PlaylistKey { name, options, .. } = PlaylistKey::parse(key);
        Ok(options.apply_to(self.complete_playlist(&name, &mut Vec::new(), &mut 0)?))
    }

    /// Returns the name of the playlist that an entry of the timetable `outer` stands for, unless it is a scene.
    pub fn playlist_in_timetable<'a>(&self, entry: &'a str, outer: &str) -> Option<&'a str> {
        let is_another = || entry.to_lowercase() != outer.to_lowercase() && self.playlist_section(entry).is_some();
        entry.strip_prefix(PLAYLIST_PREFIX).or_else(|| is_another().then_some(entry))
    }

    /// Returns whether each output plays the playlist by itself.
    pub fn plays_per_output(&self, key: &PlaylistKey) -> bool {
        key.options.per_output.or_else(|| Some(self.playlist_section(&key.name)?.per_output)).unwrap_or(false)
    }

    pub fn playlist_section(&self, name: &str) -> Option<&Playlist> {
        let in_any_case = || self.playlists.iter().find(|(key, _)| key.to_lowercase() == name.to_lowercase());
        self.playlists.get_key_value(name).or_else(in_any_case).map(|(_, playlist)| playlist)
    }

    /// `outer` holds the timetables that have led here, and `count` how many playlists they have taken in so far.
    fn complete_playlist(&self, name: &str, outer: &mut Vec<String>, count: &mut usize) -> Result<Playlist, String> {
        let Some(section) = self.playlist_section(name) else {
            if name.starts_with('/') {
                return Ok(Playlist { items: vec![name.into()], ..Playlist::default() });
            }
            let hint = text::suggestion(name, self.playlists.keys().map(String::as_str));
            return Err(format!(
                "there is no playlist \"{name}\" (make it in the config or with `wallctl ui`, or give the path of a folder){hint}"
            ));
        };
        *count += 1;
        if outer.contains(&name.to_lowercase()) {
            return Err(format!("the playlist \"{name}\" is in its own timetable"));
        }
        if *count > MAX_INNER_PLAYLISTS {
            return Err(format!("a timetable takes in more than {MAX_INNER_PLAYLISTS} playlists"));
        }
        if self.location.is_none()
            && section.steps_at.iter().chain(section.timetable.keys()).any(|time| time.follows_sun())
        {
            return Err(format!(
                "the playlist \"{name}\" follows the sun, which takes `location = [LATITUDE, LONGITUDE]`"
            ));
        }
        let mut playlist = Playlist { place: self.location, ..section.clone() };
        outer.push(name.to_lowercase());
        for entry in section.timetable.values() {
            if let Some(inner) = self.playlist_in_timetable(entry, name) {
                playlist.inner.insert(entry.clone(), self.complete_playlist(inner, outer, count)?);
            }
        }
        outer.pop();
        Ok(playlist)
    }
}
