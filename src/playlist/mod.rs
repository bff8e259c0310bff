//! Which item of a playlist is due. Pure: the time and the items are arguments.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use walld_base::noise::stable_hash;

const USUAL_INTERVAL: SignedDuration = SignedDuration::from_mins(30);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Playlist {
    /// Scenes, and folders of them.
    pub items: Vec<String>,
    /// Zero is never.
    pub every: Option<SignedDuration>,
    pub shuffle: bool,
    pub steps_at: Vec<Time>,
    /// The scene that starts at each time of day. It takes the place of all the rest.
    pub timetable: BTreeMap<Time, String>,
}

/// How far a playlist has got.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub item: String,
    /// Where the item stood in its round, for when it is gone or listed twice.
    index: usize,
    /// Each round of a shuffle has its own order.
    round: u32,
    /// When the item came, in milliseconds since 1970.
    since: i64,
    /// The item that the timetable called for then.
    scheduled: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Direction {
    #[default]
    Next,
    Previous,
}

/// A playlist with the contents of its folders. It has at least one item.
#[derive(Debug)]
pub struct Running {
    playlist: Playlist,
    items: Vec<String>,
}

impl Playlist {
    pub fn entries(&self) -> impl Iterator<Item = &String> {
        self.items.iter().chain(self.timetable.values())
    }

    /// `contents` gives the scenes in a folder, and `None` for anything else.
    pub fn run(self, contents: impl Fn(&str) -> Option<Vec<String>>) -> Option<Running> {
        let listed = self.items.iter().flat_map(|item| contents(item).unwrap_or_else(|| vec![item.clone()]));
        let items: Vec<_> = listed.chain(self.timetable.values().cloned()).collect();
        (!items.is_empty()).then_some(Running { playlist: self, items })
    }
}

impl Running {
    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// Where it stands at `now`, having been at `place`. However long ago that was, it takes one step at most.
    pub fn follow(&self, place: Option<&Position>, now: &ZonedDateTime) -> Position {
        let scheduled = self.scheduled(now);
        let Some(place) = place.filter(|place| place.scheduled.as_ref() == scheduled.map(|index| &self.items[index]))
        else {
            return self.place(now.timestamp().as_millisecond() as u32, scheduled.unwrap_or(0), now);
        };
        match (self.find(place), scheduled) {
            (_, Some(index)) if self.is_due(place, now) => self.place(place.round, index, now),
            (None, _) => self.place(place.round, place.index % self.count(), now),
            _ if self.is_due(place, now) => self.step(place, Direction::Next, now),
            // The clock was set back.
            _ => Position { since: place.since.min(now.timestamp().as_millisecond()), ..place.clone() },
        }
    }

    /// Gives the item at `place` its full time from `now`.
    pub fn resume(&self, place: Option<&Position>, now: &ZonedDateTime) -> Position {
        let since = now.timestamp().as_millisecond();
        let kept =
            place.filter(|_| self.playlist.timetable.is_empty()).map(|place| Position { since, ..place.clone() });
        self.follow(kept.as_ref(), now)
    }

    pub fn step(&self, place: &Position, direction: Direction, now: &ZonedDateTime) -> Position {
        let (index, last) = (self.find(place).unwrap_or(place.index % self.count()), self.count() - 1);
        match direction {
            Direction::Next if index == last => self.place(place.round.wrapping_add(1), 0, now),
            Direction::Next => self.place(place.round, index + 1, now),
            Direction::Previous if index == 0 => self.place(place.round.wrapping_sub(1), last, now),
            Direction::Previous => self.place(place.round, index - 1, now),
        }
    }

    /// When the item at `place` gives way. `now` lends its time zone.
    pub fn changes_at(&self, place: &Position, now: &ZonedDateTime) -> Option<Timestamp> {
        let Playlist { every, steps_at, timetable, .. } = &self.playlist;
        let (since, zone) = (Timestamp::from_millisecond(place.since).ok()?, now.time_zone());
        let times = || steps_at.iter().chain(timetable.keys());
        let today = zone.to_datetime(since).date();
        let days = [Some(today), today.tomorrow().ok()].into_iter().flatten();
        let moments =
            days.flat_map(|day| times().filter_map(move |time| zone.to_timestamp(day.to_datetime(*time)).ok()));
        let interval = every.or(times().next().is_none().then_some(USUAL_INTERVAL));
        let after_interval = interval.and_then(|interval| since.checked_add(interval).ok());
        moments.chain(after_interval).filter(|moment| *moment > since).min()
    }

    pub fn is_due(&self, place: &Position, now: &ZonedDateTime) -> bool {
        self.changes_at(place, now).is_some_and(|moment| moment <= now.timestamp())
    }

    /// Before the first time of the day, the last one still holds.
    fn scheduled(&self, now: &ZonedDateTime) -> Option<usize> {
        let timetable = &self.playlist.timetable;
        timetable.range(..=now.time()).count().checked_sub(1).or(timetable.len().checked_sub(1))
    }

    fn place(&self, round: u32, index: usize, now: &ZonedDateTime) -> Position {
        let scheduled = self.scheduled(now).map(|index| self.items[index].clone());
        Position {
            item: self.order(round)[index].clone(),
            index,
            round,
            since: now.timestamp().as_millisecond(),
            scheduled,
        }
    }

    fn find(&self, place: &Position) -> Option<usize> {
        let order = self.order(place.round);
        let is_in_place = order.get(place.index) == Some(&&place.item);
        if is_in_place { Some(place.index) } else { order.iter().position(|item| **item == place.item) }
    }

    /// A shuffle sorts by a hash of the names, so a file that comes or goes leaves the others in their order.
    fn order(&self, round: u32) -> Vec<&String> {
        let mut order = Vec::from_iter(&self.items);
        if self.playlist.shuffle && order.len() > 2 {
            let rank =
                |round: u32, item: &String| stable_hash(&format!("{:x}", stable_hash(&format!("{round} {item}"))));
            order.sort_by_cached_key(|item| rank(round, item));
            // Nothing plays twice running.
            if self.items.iter().max_by_key(|item| rank(round.wrapping_sub(1), item)) == Some(order[0]) {
                order.swap(0, 1);
            }
        }
        order
    }
}
