//! Moves the playlists on: with time, on `next` and `prev`, and past items that cannot play.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::ZonedDateTime;

use super::Daemon;
use super::alarm::Alarm;
use crate::config::{Config, Monitor, PLAYLIST_PREFIX};
use crate::dbus::{Error, Reply};
use crate::library;
use crate::playlist::{Direction, Playlist, Running};
use crate::power::PauseMode;

/// After so many broken items in a row, a playlist waits for its next step.
const MOST_SKIPS: usize = 100;

pub struct Playlists {
    runs: BTreeMap<String, Run>,
    /// The folders of the playlists that are empty. Others are not watched, but read again at each step.
    pub awaited: BTreeSet<PathBuf>,
    /// `Next` and `Previous` calls that wait for the new items of these playlists.
    waiting: Vec<(Reply, BTreeSet<String>)>,
    alarm: Alarm,
}

/// A playlist since its last step.
struct Run {
    list: Result<Running, String>,
    direction: Direction,
    /// Why each item was passed over.
    skipped: Vec<String>,
}

impl Run {
    fn new(config: &Config, name: &str, direction: Direction) -> Self {
        let run =
            |playlist: Playlist| playlist.run(library::scenes_in).ok_or(format!("the playlist \"{name}\" is empty"));
        Self { list: config.playlist(name).and_then(run), direction, skipped: Vec::new() }
    }
}

impl Playlists {
    pub fn new(alarm: Alarm) -> Self {
        Self { runs: BTreeMap::new(), awaited: BTreeSet::new(), waiting: Vec::new(), alarm }
    }

    pub fn read_again(&mut self) {
        self.runs.clear();
    }

    pub fn errors(&self) -> impl Iterator<Item = String> {
        let runs = self.runs.iter();
        runs.flat_map(|(name, run)| {
            run.skipped.iter().map(move |error| format!("playlist {name} skips an item: {error}"))
        })
    }
}

impl Daemon {
    /// The item that a playlist stands at.
    pub(super) fn playlist_item(&self, name: &str) -> Result<&str, String> {
        self.playlists.runs.get(name).map(|run| run.list.as_ref()).transpose()?;
        self.state.playlists.get(name).map(|place| place.item.as_str()).ok_or(format!("\"{name}\" has not begun"))
    }

    pub(super) fn resume_playlist(&mut self, name: &str) -> Result<(), String> {
        let run = Run::new(&self.config, name, Direction::Next);
        let place = run.list.as_ref()?.resume(self.state.playlists.get(name), &ZonedDateTime::now());
        self.state.playlists.insert(name.into(), place);
        self.playlists.runs.insert(name.into(), run);
        Ok(())
    }

    pub(super) fn step_playlists(&mut self, monitors: &[Monitor], direction: Direction, reply: Reply) {
        let names: BTreeSet<_> = monitors.iter().filter_map(|monitor| self.playlist_on(monitor)).collect();
        if names.is_empty() {
            return reply.fail(Error::Failed("no playlist is playing; start one with `wallctl set --playlist`".into()));
        }
        for name in &names {
            let run = Run::new(&self.config, name, direction);
            if let (Ok(list), Some(place)) = (&run.list, self.state.playlists.get_mut(name)) {
                *place = list.step(place, direction, &ZonedDateTime::now());
            }
            self.playlists.runs.insert(name.clone(), run);
        }
        self.playlists.waiting.push((reply, names));
        self.decide();
    }

    pub(super) fn playlist_on(&self, monitor: &Monitor) -> Option<String> {
        let wished = self.wishes(monitor).first()?.0.strip_prefix(PLAYLIST_PREFIX).map(String::from);
        wished.or_else(|| self.showing.get(&monitor.connector).filter(|showing| showing.is_fallback)?.playlist.clone())
    }

    /// Brings each playlist that is wished for to the item that should play now.
    pub(super) fn turn_playlists(&mut self) {
        let wishes = self.monitors().into_iter().flat_map(|monitor| self.wishes(&monitor)).map(|(spec, _)| spec);
        let specs: Vec<_> = wishes.chain(self.sets.iter().map(|set| set.spec.clone())).collect();
        let names: BTreeSet<_> = specs.iter().filter_map(|spec| spec.strip_prefix(PLAYLIST_PREFIX)).collect();
        self.playlists.runs.retain(|name, _| names.contains(name.as_str()));
        let (timed, mut awaited) = (self.timed_playlists(), BTreeSet::new());
        for name in names {
            let run = self.turn_playlist(name, timed.contains(name));
            if let (Err(_), Ok(playlist)) = (&run.list, self.config.playlist(name)) {
                awaited.extend(playlist.items.iter().map(PathBuf::from));
            }
            self.playlists.runs.insert(name.into(), run);
        }
        if std::mem::replace(&mut self.playlists.awaited, awaited) != self.playlists.awaited {
            self.watch_scenes();
        }
    }

    /// Sets the alarm for the next step, and answers the calls whose items are there.
    pub(super) fn await_playlists(&mut self) {
        let changes_at = |name: &String| {
            let list = self.playlists.runs.get(name)?.list.as_ref().ok()?;
            list.changes_at(self.state.playlists.get(name)?, &ZonedDateTime::now())
        };
        self.playlists.alarm.set(self.timed_playlists().iter().filter_map(changes_at).min());
        if self.scenes.are_settled() {
            for (reply, names) in std::mem::take(&mut self.playlists.waiting) {
                let fault = names.iter().find_map(|name| self.fault_of(&format!("{PLAYLIST_PREFIX}{name}")));
                reply.send(fault.map(Error::LoadFailed).map_or(Ok(()), Err));
            }
        }
    }

    fn turn_playlist(&mut self, name: &str, is_timed: bool) -> Run {
        let (now, old) = (ZonedDateTime::now(), self.state.playlists.get(name));
        let is_due = |list: &Running| is_timed && old.is_some_and(|place| list.is_due(place, &now));
        let kept = self.playlists.runs.remove(name).filter(|run| !run.list.as_ref().is_ok_and(is_due));
        let mut run = kept.unwrap_or_else(|| Run::new(&self.config, name, Direction::Next));
        let Ok(list) = &run.list else { return run };
        let mut place = old.filter(|_| !is_timed).cloned().unwrap_or_else(|| list.follow(old, &now));
        while let Some(fault) = self.fault_of(&place.item).filter(|_| run.skipped.len() < list.count().min(MOST_SKIPS))
        {
            run.skipped.push(fault);
            place = list.step(&place, run.direction, &now);
        }
        self.state.playlists.insert(name.into(), place);
        run
    }

    /// Those that follow the clock. No scene is loaded behind a game or a lock screen, or for a stopped output.
    fn timed_playlists(&self) -> BTreeSet<String> {
        let is_left_alone = |Monitor { connector, .. }: &Monitor| {
            self.config.rules.judge(&self.senses.circumstances, connector).hold.is_some()
                || self.holds.of(connector).hold() == Some(PauseMode::Stop)
        };
        let monitors = self.monitors().into_iter().filter(|monitor| !is_left_alone(monitor));
        monitors.filter_map(|monitor| self.playlist_on(&monitor)).collect()
    }
}
