//! Collects a scene's gaps: the things that it asks for and walld leaves out.

use std::collections::HashSet;
use std::hash::BuildHasher;

use walld_format::{Error, ErrorKind};

/// This is more than anyone reads, and few enough to send with every status.
const MAX_LISTED: usize = 200;
/// A script can cause new gaps for ever, so even those that are only counted need a limit.
const MAX_COUNTED: usize = 100_000;
const MAX_CHARACTERS: usize = 300;

/// Holds each gap once, in the order that they were found.
#[derive(Debug, Default)]
pub struct Gaps {
    listed: Vec<String>,
    /// The hash of each gap, which takes far less memory than its text.
    seen: HashSet<u64>,
    /// The listed gaps that come from a missing or broken file.
    failures: Vec<String>,
}

impl Gaps {
    pub fn add(&mut self, gap: impl AsRef<str>) {
        let gap: String = gap.as_ref().chars().take(MAX_CHARACTERS).collect();
        let is_new = self.seen.len() < MAX_COUNTED && self.seen.insert(self.hash_of(&gap));
        if is_new && self.listed.len() < MAX_LISTED {
            self.listed.push(gap);
        }
    }

    /// Adds a gap that comes from a missing or broken file, and not from something that walld lacks.
    pub fn add_failure(&mut self, gap: impl AsRef<str>) {
        let count = self.listed.len();
        self.add(gap);
        self.failures.extend_from_slice(&self.listed[count..]);
    }

    pub fn failures(&self) -> Vec<String> {
        self.failures.clone()
    }

    /// Adds a gap for each key that the importer does not read. `context` says what has the keys, such as `material`.
    pub fn add_unread_keys(&mut self, context: &str, keys: impl IntoIterator<Item = impl AsRef<str>>) {
        for key in keys {
            self.add(format!("{context} key: {}", key.as_ref()));
        }
    }

    /// Turns the error of an unsupported file into a gap and `None`. Any other error stays an error.
    pub fn catch_unsupported<T>(&mut self, result: Result<T, Error>) -> Result<Option<T>, Error> {
        match result {
            Err(error @ Error { kind: ErrorKind::Unsupported(_), .. }) => {
                self.add(error.to_string());
                Ok(None)
            }
            Err(error @ Error { kind: ErrorKind::LinkOutside, .. }) => {
                self.add_failure(error.to_string());
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub fn contains(&self, gap: &str) -> bool {
        self.seen.contains(&self.hash_of(gap))
    }

    fn hash_of(&self, gap: &str) -> u64 {
        self.seen.hasher().hash_one(gap)
    }

    pub fn to_list(&self) -> Vec<String> {
        let mut list = self.listed.clone();
        if self.seen.len() > MAX_LISTED {
            list.push(format!("and {} more", self.seen.len() - MAX_LISTED));
        }
        list
    }
}

pub fn missing_file(path: &str) -> String {
    format!("missing file: {path}")
}

/// Describes a file of Wallpaper Engine's own that is drawn from a substitute.
pub fn substituted_file(path: &str) -> String {
    format!("{path} is a stand-in; with Wallpaper Engine installed through Steam, walld uses the original")
}
