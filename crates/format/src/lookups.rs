//! Remembers the names of the files that a scene has looked for, since a change of any other cannot affect it.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use walld_base::noise::stable_hash;

/// A script can make up names for ever. Past this many, every name counts.
const MAX_NAMES: usize = 20_000;

/// A hash of a file's name, without its folder or its letter case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameHash(u64);

/// All clones share one set.
#[derive(Debug, Clone, Default)]
pub struct Lookups(Arc<Mutex<HashSet<NameHash>>>);

impl NameHash {
    pub fn of(path: &str) -> Self {
        Self(stable_hash(&path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase()))
    }
}

impl Lookups {
    pub fn record(&self, path: &str) {
        let mut names = self.0.lock();
        if names.len() < MAX_NAMES {
            names.insert(NameHash::of(path));
        }
    }

    pub fn includes(&self, name: NameHash) -> bool {
        let names = self.0.lock();
        names.len() >= MAX_NAMES || names.contains(&name)
    }
}
