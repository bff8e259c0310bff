//! What the policy may use during one update: the time, the queries of a [`System`], and a list of actions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use walld_scene::properties::Properties;

use super::messages::Action;
use crate::config::Config;
use crate::dbus::{Error, Reply, Response, Signal};
use crate::library::{Fingerprint, Library, Location};
use crate::render_loop::Report;

#[derive(Debug, Clone, Copy)]
pub struct Now {
    /// Seconds on the render loop's steady clock.
    pub steady: f64,
    /// Playlists follow the wall clock, because it goes on while the machine is suspended.
    pub wall: Timestamp,
}

/// The operations that the policy cannot leave to an action, because the rest of a decision depends on them.
/// Those that read the disk block the main thread.
pub trait System {
    /// Also returns every file that was read or looked for, even after an error.
    fn read_config(&self) -> (Result<Config, String>, Vec<PathBuf>);

    /// Opens only the scenes that have changed since `previous` was scanned.
    fn scan_library(&self, previous: &Library, config: &Config) -> Library;

    /// Walks the files of a scene.
    fn fingerprint(&self, location: &Location) -> Fingerprint;

    /// Returns the paths of the scenes in a folder, or `None` if the path is no folder or is a scene itself.
    fn scenes_in(&self, folder: &str) -> Option<Vec<String>>;

    /// Opens a scene's package, without loading the scene.
    fn read_properties(&self, location: &Location) -> Result<Properties, String>;

    /// Replaces the watches of one kind. They are in place on return, so a scan that follows misses no change.
    fn watch(&mut self, target: WatchTarget);

    /// Starts or stops asking the desktop's own services for covering windows. Returns whether one of them answers.
    fn watch_windows(&mut self, is_wanted: bool) -> bool;

    /// Returns the render loop's latest report. This never waits for the render thread.
    fn render_report(&self) -> Report;

    /// This is called only while a playlist is in use, since the first call reads the time zone database.
    fn time_zone(&self) -> TimeZone;
}

/// Each kind is renewed by itself, so that a change of scene does not walk a library of thousands.
pub enum WatchTarget<'a> {
    Config(&'a [PathBuf]),
    /// The folders that hold scenes under this config.
    Library(&'a Config),
    Scenes {
        scenes: Vec<&'a Path>,
        playlist_folders: &'a BTreeSet<PathBuf>,
    },
}

pub struct Context<'a> {
    pub now: Now,
    pub system: &'a mut dyn System,
    actions: Vec<Action>,
}

impl<'a> Context<'a> {
    pub fn new(now: Now, system: &'a mut dyn System) -> Self {
        Self { now, system, actions: Vec::new() }
    }

    pub fn local_time(&self) -> ZonedDateTime {
        self.now.wall.to_zoned_datetime(self.system.time_zone())
    }

    pub fn push(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn emit(&mut self, signal: Signal) {
        self.push(Action::Emit(signal));
    }

    pub fn reply(&mut self, reply: Reply, result: Result<Response, Error>) {
        self.push(Action::Reply(reply, result));
    }

    /// Answers a call that has waited for a load.
    pub fn reply_to_load(&mut self, reply: Reply, error: Option<String>) {
        self.reply(reply, error.map_or(Ok(Response::Done), |error| Err(Error::LoadFailed(error))));
    }

    pub fn into_actions(self) -> Vec<Action> {
        self.actions
    }
}
