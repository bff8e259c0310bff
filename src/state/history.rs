//! The wallpapers that each output has shown, for `wallctl back`.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

const MAX_ENTRIES: usize = 20;
/// Virtual outputs get a new name each time, so past this many only those that are plugged in keep their history.
const MAX_OUTPUTS: usize = 32;

/// Indexed by connector, with the latest entry last.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History(BTreeMap<String, VecDeque<EarlierWallpaper>>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EarlierWallpaper {
    /// A scene or a playlist.
    pub spec: String,
    pub span: bool,
}

impl History {
    pub fn push(&mut self, connector: &str, wallpaper: EarlierWallpaper, is_plugged_in: impl Fn(&str) -> bool) {
        let entries = self.0.entry(connector.into()).or_default();
        if entries.back() != Some(&wallpaper) {
            entries.push_back(wallpaper);
        }
        entries.drain(..entries.len().saturating_sub(MAX_ENTRIES));
        if self.0.len() > MAX_OUTPUTS {
            self.0.retain(|connector, _| is_plugged_in(connector));
        }
    }

    pub fn pop(&mut self, connector: &str) -> Option<EarlierWallpaper> {
        self.0.get_mut(connector)?.pop_back()
    }
}
