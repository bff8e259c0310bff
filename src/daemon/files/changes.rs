//! Collects changes of files until they have been left alone for a moment.

use std::collections::BTreeSet;

use super::subject::Subject;

/// A save or a copy is many events, so a burst ends only after this long without one.
const QUIET_SECONDS: f64 = 0.2;
/// A file that is written without end must not hide the changes of other files.
const MAX_BURST_SECONDS: f64 = 0.7;

#[derive(Default)]
pub struct Changes {
    subjects: BTreeSet<Subject>,
    first_at: f64,
    last_at: f64,
}

impl Changes {
    pub fn add(&mut self, subjects: BTreeSet<Subject>, now: f64) {
        if subjects.is_empty() {
            return;
        }
        if self.subjects.is_empty() {
            self.first_at = now;
        }
        self.last_at = now;
        self.subjects.extend(subjects);
    }

    pub fn settle_at(&self) -> Option<f64> {
        (!self.subjects.is_empty()).then(|| (self.last_at + QUIET_SECONDS).min(self.first_at + MAX_BURST_SECONDS))
    }

    pub fn take(&mut self) -> BTreeSet<Subject> {
        std::mem::take(&mut self.subjects)
    }

    /// Takes only the changes of the library.
    pub fn take_library(&mut self) -> BTreeSet<Subject> {
        self.subjects
            .extract_if(.., |subject| matches!(subject, Subject::LibraryFolder(_) | Subject::Item(_)))
            .collect()
    }
}
