//! What the policy may use during one update: the time, the queries of a [`System`], reads, and a list of actions.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::messages::Action;
use super::reads::Reads;
use crate::daemon::files::{Read, Subject};
use crate::dbus::{Error, Reply, Response, Signal};
use crate::render_loop::Report;

#[derive(Debug, Clone, Copy)]
pub struct Now {
    /// Seconds on the render loop's steady clock.
    pub steady: f64,
    /// Playlists follow the wall clock, because it goes on while the machine is suspended.
    pub wall: Timestamp,
}

/// The operations that the policy cannot leave to an action, because the rest of a decision depends on them.
/// None of them waits.
pub trait System {
    /// Returns the render loop's latest report. This never waits for the render thread.
    fn render_report(&self) -> Report;

    /// This is called only while a playlist is in use, since the first call reads the time zone database.
    fn time_zone(&self) -> TimeZone;
}

pub struct Context<'a> {
    pub now: Now,
    pub system: &'a mut dyn System,
    pub reads: Reads,
    pub actions: Vec<Action>,
}

impl<'a> Context<'a> {
    pub fn new(now: Now, system: &'a mut dyn System, reads: Reads) -> Self {
        Self { now, system, reads, actions: Vec::new() }
    }

    pub fn local_time(&self) -> ZonedDateTime {
        self.now.wall.to_zoned_datetime(self.system.time_zone())
    }

    pub fn push(&mut self, action: Action) {
        self.actions.push(action);
    }

    /// Starts a read, whose result comes as an event.
    pub fn read(&mut self, read: Read) {
        self.actions.extend(self.reads.request(read, self.now.steady).map(Action::Read));
    }

    /// Returns whether a read is running, and has not stalled.
    pub fn expects(&self, subject: &Subject) -> bool {
        self.reads.is_expected(subject, self.now.steady)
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
}
