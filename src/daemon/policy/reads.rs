//! Keeps track of the reads of the disk that are under way. Each subject has at most one.

use std::collections::BTreeMap;

use crate::daemon::files::{Read, Subject};

/// Nothing waits longer than this for a read that it can do without.
const STALL_SECONDS: f64 = 1.0;
/// A read that takes this long is reported in the status.
const REPORT_SECONDS: f64 = 10.0;

#[derive(Default)]
pub struct Reads(BTreeMap<Subject, RunningRead>);

struct RunningRead {
    started_at: f64,
    /// The read that was asked for since, because this one may have come too early to see a change.
    next: Option<Read>,
}

impl Reads {
    /// Returns the read if it should start now. Otherwise it follows the one that is running.
    pub fn request(&mut self, read: Read, now: f64) -> Option<Read> {
        let subject = read.subject();
        if let Some(running) = self.0.get_mut(&subject) {
            running.next = Some(read);
            return None;
        }
        self.0.insert(subject, RunningRead { started_at: now, next: None });
        Some(read)
    }

    /// Returns the read that should be requested next.
    pub fn finish(&mut self, subject: &Subject) -> Option<Read> {
        self.0.remove(subject)?.next
    }

    pub fn is_running(&self, subject: &Subject) -> bool {
        self.0.contains_key(subject)
    }

    /// Returns whether a read is running, and is still worth waiting for.
    pub fn is_expected(&self, subject: &Subject, now: f64) -> bool {
        self.0.get(subject).is_some_and(|running| now < running.started_at + STALL_SECONDS)
    }

    pub fn deadlines(&self) -> impl Iterator<Item = f64> {
        self.0.values().flat_map(|running| [STALL_SECONDS, REPORT_SECONDS].map(|seconds| running.started_at + seconds))
    }

    pub fn problems(&self, now: f64) -> impl Iterator<Item = String> {
        let overdue = self.0.iter().filter(move |(_, running)| running.started_at + REPORT_SECONDS <= now);
        overdue.map(|(subject, _)| format!("the disk has not answered for {REPORT_SECONDS} s about {subject}"))
    }
}
