//! Decides when the state is saved, and holds back the answer to a call until its choice is on the disk.

use walld_base::backoff::Backoff;

use super::context::Context;
use super::messages::Action;
use crate::dbus::{Reply, Response};
use crate::state::State;

/// No answer waits longer than this for the disk.
const PATIENCE_SECONDS: f64 = 1.0;
const MAX_RETRY_SECONDS: f64 = 30.0;

pub struct Saver {
    latest: State,
    /// This counts the changes of the state.
    version: u64,
    /// The version of the last save that ended, however it did.
    tried_version: u64,
    /// The version that is being saved, and when answers stop waiting for it.
    running: Option<(u64, f64)>,
    /// Why the last save failed, and when it is tried again.
    failure: Option<(String, f64)>,
    backoff: Backoff,
    /// Each answer with the version that it waits for.
    held: Vec<(Reply, u64)>,
}

impl Saver {
    pub fn new(saved: State) -> Self {
        Self {
            latest: saved,
            version: 0,
            tried_version: 0,
            running: None,
            failure: None,
            backoff: Backoff::default(),
            held: Vec::new(),
        }
    }

    pub fn error(&self) -> Option<&String> {
        Some(&self.failure.as_ref()?.0)
    }

    pub fn deadline(&self) -> Option<f64> {
        match self.running {
            Some((_, stalls_at)) => Some(stalls_at),
            None => Some(self.failure.as_ref()?.1),
        }
    }

    /// Starts a save if the state has changed or a retry is due, unless one is running.
    pub fn save_if_due(&mut self, state: &State, cx: &mut Context) {
        if *state != self.latest {
            self.latest = state.clone();
            self.version += 1;
        }
        let is_retry_due = self.failure.as_ref().is_some_and(|(_, retry_at)| *retry_at <= cx.now.steady);
        if self.running.is_none() && (self.tried_version < self.version || is_retry_due) {
            self.running = Some((self.version, cx.now.steady + PATIENCE_SECONDS));
            cx.push(Action::SaveState(Box::new(state.clone())));
        }
    }

    pub fn finish(&mut self, result: Result<(), String>, now: f64) {
        if let Some((version, _)) = self.running.take() {
            self.tried_version = version;
        }
        match result {
            Ok(()) => {
                self.backoff = Backoff::default();
                self.failure = None;
            }
            Err(error) => {
                self.backoff.record_failure(now);
                self.failure = Some((error, self.backoff.retry_at().min(now + MAX_RETRY_SECONDS)));
            }
        }
    }

    /// Takes the answers of the commands that have succeeded out of the actions, and puts in those whose wait is over.
    pub fn hold_answers(&mut self, cx: &mut Context) {
        for action in std::mem::take(&mut cx.actions) {
            match action {
                Action::Reply(reply, Ok(Response::Done)) => self.held.push((reply, self.version)),
                other => cx.push(other),
            }
        }
        let has_stalled = self.running.is_some_and(|(_, stalls_at)| stalls_at <= cx.now.steady);
        for (reply, _) in self.held.extract_if(.., |(_, version)| has_stalled || *version <= self.tried_version) {
            cx.reply(reply, Ok(Response::Done));
        }
    }

    /// Sends the answers that are held, and returns the state if it may not be on the disk.
    pub fn shut_down(self) -> Option<State> {
        for (reply, _) in self.held {
            reply.send(Ok(Response::Done));
        }
        (self.failure.is_some() || self.tried_version < self.version).then_some(self.latest)
    }
}
