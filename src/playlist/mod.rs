//! Decides which item of a playlist is due. The time and the contents of folders are passed in, so this does no I/O.

mod key;
mod sequence;
#[cfg(test)]
mod tests;
mod time_of_day;

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
pub use key::{PlaylistKey, PlaylistOptions};
use sequence::Sequence;
pub use sequence::shuffle_key;
use serde::{Deserialize, Serialize};
pub use time_of_day::{Coordinates, TimeOfDay};

/// The interval of a playlist that gives neither an interval nor times of day.
const DEFAULT_INTERVAL: SignedDuration = SignedDuration::from_mins(30);

/// A `[playlist]` section of the config.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Playlist {
    /// Scenes, and folders of them.
    pub items: Vec<String>,
    /// The interval between steps. Zero means never.
    pub every: Option<SignedDuration>,
    pub shuffle: bool,
    /// Whether a folder's subfolders count too.
    pub recursive: bool,
    /// Whether each output keeps a place of its own, and shows another item than the others.
    pub per_output: bool,
    /// The times of day at which the playlist steps.
    pub steps_at: Vec<TimeOfDay>,
    /// The scene, folder or playlist that starts at each time of day. It takes the place of `items`.
    pub timetable: BTreeMap<TimeOfDay, String>,
    /// The playlists among the entries of the timetable, by their text there.
    pub inner: BTreeMap<String, Playlist>,
    pub place: Option<Coordinates>,
}

/// How far a playlist has got. `state.json` stores this type.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub item: String,
    /// The item's index in its round, which is needed if the item is gone or is listed twice.
    index: usize,
    /// Counts the passes through the list. Each round of a shuffle has its own order.
    round: u32,
    /// The time at which the item began, in milliseconds since 1970.
    since: i64,
    /// The item that the timetable called for at that time. After a step by hand, it differs from `item`.
    scheduled: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Direction {
    #[default]
    Next,
    Previous,
}

/// A playlist whose folders are replaced with the scenes in them. It has at least one item.
#[derive(Debug)]
pub struct ResolvedPlaylist {
    playlist: Playlist,
    /// For a timetable, these are the entries that are single scenes.
    sequence: Sequence,
    timetable: Vec<(TimeOfDay, Entry)>,
    /// What was left out of its folders, in words.
    pub notes: Vec<String>,
}

#[derive(Debug)]
enum Entry {
    /// An index into the timetable's own sequence.
    Scene(usize),
    /// A folder or a playlist, with its name.
    Several(String, Box<ResolvedPlaylist>),
}

/// The part of a playlist that plays at some time.
struct Current<'a> {
    sequence: &'a Sequence,
    /// The entry that a timetable calls for, and its index in the sequence if it is a single scene.
    entry: Option<&'a String>,
    scheduled_index: Option<usize>,
}

/// Gives the scenes in a folder, with or without its subfolders, and `None` for anything but a folder.
type Contents<'a> = &'a dyn Fn(&str, bool) -> Option<Vec<String>>;

impl Playlist {
    /// Returns the time between steps, which is zero if only the time of day makes any.
    pub fn interval(&self) -> SignedDuration {
        self.every.or(self.steps_at.is_empty().then_some(DEFAULT_INTERVAL)).unwrap_or_default()
    }

    /// Returns every scene, folder and playlist that the playlist names.
    pub fn entries(&self) -> impl Iterator<Item = &String> {
        self.items.iter().chain(self.timetable.values())
    }

    /// Returns `None` if there is no item.
    pub fn resolve(self, contents: Contents) -> Option<ResolvedPlaylist> {
        let listed = self.items.iter().flat_map(|item| contents(item, self.recursive).unwrap_or(vec![item.clone()]));
        let mut items: Vec<_> = listed.collect();
        let mut timetable = Vec::new();
        for (&time, name) in &self.timetable {
            let folder = || {
                let (every, shuffle) = (self.every, self.shuffle);
                Some(Self { items: contents(name, self.recursive)?, every, shuffle, ..Self::default() })
            };
            let entry = match self.inner.get(name).cloned().or_else(folder).and_then(|inner| inner.resolve(contents)) {
                Some(inner) => Entry::Several(name.clone(), inner.into()),
                None => {
                    items.push(name.clone());
                    Entry::Scene(items.len() - 1)
                }
            };
            timetable.push((time, entry));
        }
        let has_item = !items.is_empty() || !timetable.is_empty();
        let sequence = Sequence::new(items, self.shuffle && timetable.is_empty());
        has_item.then_some(ResolvedPlaylist { playlist: self, sequence, timetable, notes: Vec::new() })
    }
}

impl ResolvedPlaylist {
    pub fn with_notes(self, notes: Vec<String>) -> Self {
        Self { notes, ..self }
    }

    /// Returns the scenes that a step can reach at `now`.
    pub fn items(&self, now: &ZonedDateTime) -> &[String] {
        &self.current(now).sequence.items
    }

    /// Returns the position at `now`, given the last one. However long ago that was, it takes one step at most.
    pub fn position_at(&self, last: Option<&Position>, now: &ZonedDateTime) -> Position {
        let current = self.current(now);
        let Some(last) = last.filter(|last| last.scheduled.as_ref() == current.entry) else {
            // The time seeds the first round, so that a shuffle starts differently each time.
            let round = now.timestamp().as_millisecond() as u32;
            return current.start_item(round, current.scheduled_index.unwrap_or(0), now);
        };
        let is_due = self.is_due(last, now);
        if is_due && let Some(index) = current.scheduled_index {
            current.start_item(last.round, index, now)
        } else if current.sequence.find(&last.item, last.round, last.index).is_none() {
            // The item is gone, so the one that has taken its index plays.
            current.start_item(last.round, last.index % current.sequence.items.len(), now)
        } else if is_due {
            self.step(last, Direction::Next, now)
        } else {
            // If the clock was set back, the item's time counts from now.
            Position { since: last.since.min(now.timestamp().as_millisecond()), ..last.clone() }
        }
    }

    /// Gives the last item its full time from `now`. A timetable goes to its scheduled scene instead.
    pub fn resume(&self, last: Option<&Position>, now: &ZonedDateTime) -> Position {
        let last = last.filter(|_| self.current(now).scheduled_index.is_none());
        let restarted = last.map(|last| Position { since: now.timestamp().as_millisecond(), ..last.clone() });
        self.position_at(restarted.as_ref(), now)
    }

    pub fn step(&self, position: &Position, direction: Direction, now: &ZonedDateTime) -> Position {
        let current = self.current(now);
        let Position { ref item, round, index, .. } = *position;
        let count = current.sequence.items.len();
        let index = current.sequence.find(item, round, index).unwrap_or(index % count);
        match direction {
            Direction::Next if index + 1 == count => current.start_item(round.wrapping_add(1), 0, now),
            Direction::Next => current.start_item(round, index + 1, now),
            Direction::Previous if index == 0 => current.start_item(round.wrapping_sub(1), count - 1, now),
            Direction::Previous => current.start_item(round, index - 1, now),
        }
    }

    /// Returns when the item at `position` ends, if it ever does. Only the time zone of `now` is used.
    pub fn changes_at(&self, position: &Position, now: &ZonedDateTime) -> Option<Timestamp> {
        let Playlist { steps_at, timetable, place, .. } = &self.playlist;
        let since = Timestamp::from_millisecond(position.since).ok()?;
        let zone = now.time_zone();
        let fixed_times = steps_at.iter().chain(timetable.keys()).flat_map(|time| time.around(since, zone, *place));
        let own_end = match self.entry_at(since, zone) {
            Some(Entry::Several(_, inner)) => inner.changes_at(position, now),
            Some(Entry::Scene(_)) => None,
            None => since.checked_add(self.playlist.interval()).ok(),
        };
        fixed_times.chain(own_end).filter(|time| *time > since).min()
    }

    /// Returns whether the item at `position` has had its time.
    pub fn is_due(&self, position: &Position, now: &ZonedDateTime) -> bool {
        self.changes_at(position, now).is_some_and(|time| time <= now.timestamp())
    }

    fn current(&self, now: &ZonedDateTime) -> Current<'_> {
        let sequence = &self.sequence;
        match self.entry_at(now.timestamp(), now.time_zone()) {
            Some(Entry::Several(name, inner)) => {
                let current = inner.current(now);
                Current { entry: current.entry.or(Some(name)), ..current }
            }
            Some(&Entry::Scene(index)) => {
                Current { sequence, entry: Some(&sequence.items[index]), scheduled_index: Some(index) }
            }
            None => Current { sequence, entry: None, scheduled_index: None },
        }
    }

    /// Returns the entry of the timetable that has begun last.
    fn entry_at(&self, moment: Timestamp, zone: &TimeZone) -> Option<&Entry> {
        let began_at =
            |time: TimeOfDay| time.around(moment, zone, self.playlist.place).filter(|at| *at <= moment).max();
        self.timetable.iter().max_by_key(|(time, _)| began_at(*time)).map(|(_, entry)| entry)
    }
}

impl Current<'_> {
    fn start_item(&self, round: u32, index: usize, now: &ZonedDateTime) -> Position {
        Position {
            item: self.sequence.items[self.sequence.order(round)[index]].clone(),
            index,
            round,
            since: now.timestamp().as_millisecond(),
            scheduled: self.entry.cloned(),
        }
    }
}
