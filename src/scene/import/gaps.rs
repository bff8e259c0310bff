use std::collections::HashSet;

use crate::format::{Cause, Error};

/// More than anyone reads, and few enough to send with every status.
const MOST_GAPS: usize = 200;
const LONGEST_GAP: usize = 300;

/// What a scene asks for and does not get, each thing once.
#[derive(Debug, Default)]
pub struct Gaps {
    list: Vec<String>,
    seen: HashSet<String>,
}

impl Gaps {
    pub fn add(&mut self, gap: impl AsRef<str>) {
        let gap: String = gap.as_ref().chars().take(LONGEST_GAP).collect();
        if self.seen.insert(gap.clone()) {
            self.list.push(gap);
        }
    }

    /// Notes keys that the importer does not read.
    pub fn add_keys(&mut self, place: &str, keys: impl IntoIterator<Item = impl AsRef<str>>) {
        for key in keys {
            self.add(format!("{place} key: {}", key.as_ref()));
        }
    }

    /// Turns an unsupported file into a gap. A broken one stays an error.
    pub fn absorb<T>(&mut self, result: Result<T, Error>) -> Result<Option<T>, Error> {
        match result {
            Err(error @ Error { cause: Cause::Unsupported(_), .. }) => {
                self.add(error.to_string());
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub fn into_list(mut self) -> Vec<String> {
        if self.list.len() > MOST_GAPS {
            let rest = self.list.split_off(MOST_GAPS).len();
            self.list.push(format!("and {rest} more"));
        }
        self.list
    }
}
