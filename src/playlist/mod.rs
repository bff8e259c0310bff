//! Decides which item of a playlist is due. The time and the contents of folders are passed in, so this does no I/O.

#[cfg(test)]
mod tests;

use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use walld_base::noise::stable_hash;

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
    /// The times of day at which the playlist steps.
    pub steps_at: Vec<Time>,
    /// The scene that starts at each time of day. A timetable takes the place of all the other fields.
    pub timetable: BTreeMap<Time, String>,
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
    items: Vec<String>,
    /// What was left out of its folders, in words.
    pub notes: Vec<String>,
    /// The daemon asks for the position after every event, which must not sort a large folder each time.
    last_order: RefCell<Order>,
}

#[derive(Debug, Default)]
struct Order {
    round: Option<u32>,
    /// Indices into the items.
    indices: Vec<usize>,
}

impl Playlist {
    /// Returns every scene and folder that the playlist names.
    pub fn entries(&self) -> impl Iterator<Item = &String> {
        self.items.iter().chain(self.timetable.values())
    }

    /// Returns `None` if there is no item. `contents` gives the scenes in a folder, and `None` for anything else.
    pub fn resolve(self, contents: impl Fn(&str) -> Option<Vec<String>>) -> Option<ResolvedPlaylist> {
        let listed = self.items.iter().flat_map(|item| contents(item).unwrap_or_else(|| vec![item.clone()]));
        let items: Vec<_> = listed.chain(self.timetable.values().cloned()).collect();
        (!items.is_empty()).then_some(ResolvedPlaylist {
            playlist: self,
            items,
            notes: Vec::new(),
            last_order: RefCell::default(),
        })
    }
}

impl ResolvedPlaylist {
    pub fn with_notes(self, notes: Vec<String>) -> Self {
        Self { notes, ..self }
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// Returns the position at `now`, given the last one. However long ago that was, it takes one step at most.
    pub fn position_at(&self, last: Option<&Position>, now: &ZonedDateTime) -> Position {
        let scheduled_index = self.scheduled_index(now);
        let scheduled_item = scheduled_index.map(|index| &self.items[index]);
        let Some(last) = last.filter(|last| last.scheduled.as_ref() == scheduled_item) else {
            // The time seeds the first round, so that a shuffle starts differently each time.
            let round = now.timestamp().as_millisecond() as u32;
            return self.start_item(round, scheduled_index.unwrap_or(0), now);
        };
        let is_due = self.is_due(last, now);
        if is_due && let Some(index) = scheduled_index {
            self.start_item(last.round, index, now)
        } else if self.index_of(last).is_none() {
            // The item is gone, so the one that has taken its index plays.
            self.start_item(last.round, last.index % self.count(), now)
        } else if is_due {
            self.step(last, Direction::Next, now)
        } else {
            // If the clock was set back, the item's time counts from now.
            Position { since: last.since.min(now.timestamp().as_millisecond()), ..last.clone() }
        }
    }

    /// Gives the last item its full time from `now`. A timetable goes to its scheduled item instead.
    pub fn resume(&self, last: Option<&Position>, now: &ZonedDateTime) -> Position {
        if !self.playlist.timetable.is_empty() {
            return self.position_at(None, now);
        }
        let restarted = last.map(|last| Position { since: now.timestamp().as_millisecond(), ..last.clone() });
        self.position_at(restarted.as_ref(), now)
    }

    pub fn step(&self, position: &Position, direction: Direction, now: &ZonedDateTime) -> Position {
        let index = self.index_of(position).unwrap_or(position.index % self.count());
        let last_index = self.count() - 1;
        match direction {
            Direction::Next if index == last_index => self.start_item(position.round.wrapping_add(1), 0, now),
            Direction::Next => self.start_item(position.round, index + 1, now),
            Direction::Previous if index == 0 => self.start_item(position.round.wrapping_sub(1), last_index, now),
            Direction::Previous => self.start_item(position.round, index - 1, now),
        }
    }

    /// Returns when the item at `position` ends, if it ever does. Only the time zone of `now` is used.
    pub fn changes_at(&self, position: &Position, now: &ZonedDateTime) -> Option<Timestamp> {
        let Playlist { every, steps_at, timetable, .. } = &self.playlist;
        let since = Timestamp::from_millisecond(position.since).ok()?;
        let zone = now.time_zone();

        let times_of_day = || steps_at.iter().chain(timetable.keys());
        let first_day = zone.to_datetime(since).date();
        let days = [Some(first_day), first_day.tomorrow().ok()].into_iter().flatten();
        let fixed_times =
            days.flat_map(|day| times_of_day().filter_map(move |time| zone.to_timestamp(day.to_datetime(*time)).ok()));

        let interval = every.or(times_of_day().next().is_none().then_some(DEFAULT_INTERVAL));
        let end_of_interval = interval.and_then(|interval| since.checked_add(interval).ok());
        fixed_times.chain(end_of_interval).filter(|time| *time > since).min()
    }

    /// Returns whether the item at `position` has had its time.
    pub fn is_due(&self, position: &Position, now: &ZonedDateTime) -> bool {
        self.changes_at(position, now).is_some_and(|time| time <= now.timestamp())
    }

    /// Returns the item that the timetable calls for. Before the first time of the day, the last one still applies.
    fn scheduled_index(&self, now: &ZonedDateTime) -> Option<usize> {
        let timetable = &self.playlist.timetable;
        timetable.range(..=now.time()).count().checked_sub(1).or(timetable.len().checked_sub(1))
    }

    fn start_item(&self, round: u32, index: usize, now: &ZonedDateTime) -> Position {
        Position {
            item: self.items[self.order(round)[index]].clone(),
            index,
            round,
            since: now.timestamp().as_millisecond(),
            scheduled: self.scheduled_index(now).map(|index| self.items[index].clone()),
        }
    }

    /// Finds the item of `position` in its round. Its index may have changed, as files come and go.
    fn index_of(&self, position: &Position) -> Option<usize> {
        let order = self.order(position.round);
        let is_the_item = |&index: &usize| self.items[index] == position.item;
        if order.get(position.index).is_some_and(is_the_item) {
            return Some(position.index);
        }
        order.iter().position(is_the_item)
    }

    /// Returns the indices of the items in the order of a round.
    fn order(&self, round: u32) -> Ref<'_, [usize]> {
        if self.last_order.borrow().round != Some(round) {
            self.last_order.replace(Order { round: Some(round), indices: self.sort(round) });
        }
        Ref::map(self.last_order.borrow(), |order| order.indices.as_slice())
    }

    /// A shuffle sorts by a hash of the names, so that a file that comes or goes leaves the others in their order.
    fn sort(&self, round: u32) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.count());
        if self.playlist.shuffle && order.len() > 2 {
            order.sort_by_cached_key(|&index| shuffle_key(round, &self.items[index]));
            // No item plays twice in a row.
            let last_of_previous_round = self.items.iter().max_by_key(|item| shuffle_key(round.wrapping_sub(1), item));
            if last_of_previous_round == Some(&self.items[order[0]]) {
                order.swap(0, 1);
            }
        }
        order
    }
}

/// Hashes twice, since FNV gives names that differ only at their ends hashes that lie close together.
fn shuffle_key(round: u32, item: &str) -> u64 {
    stable_hash(&format!("{:x}", stable_hash(&format!("{round} {item}"))))
}
