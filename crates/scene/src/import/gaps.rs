use std::collections::HashSet;

use walld_format::{Error, ErrorKind};

/// More than anyone reads, and few enough to send with every status.
const MOST_GAPS: usize = 200;
/// A script can think up new ones for ever.
const MOST_COUNTED: usize = 100_000;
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
        if self.seen.len() < MOST_COUNTED && self.seen.insert(gap.clone()) && self.list.len() < MOST_GAPS {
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
            Err(error @ Error { cause: ErrorKind::Unsupported(_), .. }) => {
                self.add(error.to_string());
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub fn has(&self, gap: &str) -> bool {
        self.seen.contains(gap)
    }

    pub fn list(&self) -> Vec<String> {
        let rest = (self.seen.len() > MOST_GAPS).then(|| format!("and {} more", self.seen.len() - MOST_GAPS));
        self.list.iter().cloned().chain(rest).collect()
    }
}
