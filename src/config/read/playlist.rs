//! Reads the `[playlist]` sections.

use jiff::civil::Time;
use jiff::{SignedDuration, Span, SpanRelativeTo};
use walld_base::text;
use walld_format::Error;

use super::Reader;
use super::entry::Entry;
use crate::config::Config;
use crate::playlist::Playlist;

/// A playlist takes the place of a scene, in the config and among the choices, as this and its name.
pub const PLAYLIST_PREFIX: &str = "playlist:";

impl Config {
    /// `name` is that of a section, or the absolute path of a folder.
    pub fn playlist(&self, name: &str) -> Result<Playlist, String> {
        let in_any_case = || self.playlists.iter().find(|(key, _)| key.to_lowercase() == name.to_lowercase());
        let section = self.playlists.get(name).or_else(|| Some(in_any_case()?.1)).cloned();
        let folder = || name.starts_with('/').then(|| Playlist { items: vec![name.into()], ..Playlist::default() });
        section.or_else(folder).ok_or_else(|| {
            let hint = text::suggestion(name, self.playlists.keys().map(String::as_str));
            format!("there is no playlist \"{name}\" (add it to the config, or give the path of a folder){hint}")
        })
    }
}

impl Reader {
    pub(super) fn read_playlist(&mut self, section: &Entry) -> Result<(), Error> {
        let mut playlist = self.config.playlists.remove(section.key).unwrap_or_default();
        for entry in section.table()? {
            match (entry.name().as_str(), entry.table()) {
                ("items", _) => playlist.items = entry.texts()?.iter().map(|item| entry.name_or_path(item)).collect(),
                ("every", _) => playlist.every = Some(read_interval(&entry)?),
                ("shuffle", _) => playlist.shuffle = entry.switch()?,
                ("at", Ok(hours)) => {
                    let read = |hour: &Entry| Ok((read_time(hour, hour.key)?, hour.name_or_path(hour.text()?)));
                    playlist.timetable = hours.iter().map(read).collect::<Result<_, _>>()?;
                }
                ("at", _) => {
                    playlist.steps_at =
                        entry.items().iter().map(|time| read_time(time, time.written())).collect::<Result<_, _>>()?;
                }
                _ => self.warn(&entry, "items every shuffle at"),
            }
        }
        if !playlist.timetable.is_empty()
            && (playlist.every.is_some() || playlist.shuffle || !playlist.items.is_empty())
        {
            return Err(section.error("with a scene for each time in `at`, leave out items, every and shuffle".into()));
        }
        self.config.playlists.insert(section.key.into(), playlist);
        Ok(())
    }
}

fn read_interval(entry: &Entry) -> Result<SignedDuration, Error> {
    let in_words = || entry.written().parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
    let in_seconds = entry.json().as_f64().and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok());
    let is_usable = |interval: &SignedDuration| interval.is_zero() || (1..=1 << 30).contains(&interval.as_secs());
    let interval = in_seconds.or_else(in_words).filter(is_usable);
    interval.ok_or_else(|| entry.expected(r#"a second or more, such as 90, "15m" or "1d"; or 0 for never"#))
}

fn read_time(entry: &Entry, text: &str) -> Result<Time, Error> {
    let time = Time::strptime("%H:%M", text).or_else(|_| Time::strptime("%H:%M:%S", text));
    time.map_err(|_| entry.error(format!("\"{text}\" is not a time of day such as \"07:30\" or \"19:00\"")))
}
