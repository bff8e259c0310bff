//! Reads the `[playlist]` sections.

use jiff::civil::Time;
use jiff::{SignedDuration, Span, SpanRelativeTo};
use walld_format::Error;

use super::Reader;
use super::entry::Entry;

/// This is about 34 years.
const MAX_INTERVAL_SECONDS: i64 = 1 << 30;

impl Reader {
    pub(super) fn read_playlist(&mut self, section: &Entry) -> Result<(), Error> {
        let mut playlist = self.config.playlists.remove(section.key).unwrap_or_default();
        for entry in section.table()? {
            match (entry.lowercase_key().as_str(), entry.table()) {
                ("items", _) => {
                    playlist.items = entry.strings()?.iter().map(|item| entry.resolve_if_path(item)).collect()
                }
                ("every", _) => playlist.every = Some(read_interval(&entry)?),
                ("shuffle", _) => playlist.shuffle = entry.bool()?,
                // As a table, `at` gives a scene for each time of day. As a list, it gives the times at which to step.
                ("at", Ok(rows)) => {
                    let read = |row: &Entry| Ok((read_time(row, row.key)?, row.resolve_if_path(row.string()?)));
                    playlist.timetable = rows.iter().map(read).collect::<Result<_, _>>()?;
                }
                ("at", _) => {
                    playlist.steps_at =
                        entry.items().iter().map(|time| read_time(time, time.unquoted())).collect::<Result<_, _>>()?;
                }
                _ => self.warn_unknown_key(&entry, "items every shuffle at"),
            }
        }
        let has_rotation = playlist.every.is_some() || playlist.shuffle || !playlist.items.is_empty();
        if has_rotation && !playlist.timetable.is_empty() {
            return Err(section.error("with a scene for each time in `at`, leave out items, every and shuffle".into()));
        }
        self.config.playlists.insert(section.key.into(), playlist);
        Ok(())
    }
}

/// Reads a number of seconds, or a duration in words.
fn read_interval(entry: &Entry) -> Result<SignedDuration, Error> {
    let in_words = || entry.unquoted().parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
    let in_seconds = entry.json().as_f64().and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok());
    let is_valid =
        |interval: &SignedDuration| interval.is_zero() || (1..=MAX_INTERVAL_SECONDS).contains(&interval.as_secs());
    let interval = in_seconds.or_else(in_words).filter(is_valid);
    interval.ok_or_else(|| entry.expected(r#"a second or more, such as 90, "15m" or "1d"; or 0 for never"#))
}

fn read_time(entry: &Entry, text: &str) -> Result<Time, Error> {
    let time = Time::strptime("%H:%M", text).or_else(|_| Time::strptime("%H:%M:%S", text));
    time.map_err(|_| entry.error(format!("\"{text}\" is not a time of day such as \"07:30\" or \"19:00\"")))
}
