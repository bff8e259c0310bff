//! The record of which scenes are running, from which the next start finds those that brought the daemon down.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use walld_format::wallpaper::Entry;

/// Scenes are given by their specs. This is the content of `running.json` and `crashed.json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrashMarker {
    /// The scenes that are loading, or have not been presented yet.
    pub starting: BTreeSet<String>,
    #[serde(rename = "on_show")]
    pub assigned: BTreeSet<String>,
}

impl CrashMarker {
    /// A crash blames the scenes that were starting, or else all that were assigned to an output.
    pub fn blamed_for_crash(self) -> BTreeSet<String> {
        if self.starting.is_empty() { self.assigned } else { self.starting }
    }

    /// A kill or a power cut blames only scenes that were starting, since that is when a scene can exhaust the memory.
    /// It spares images, whose memory is bounded before they are decoded.
    pub fn blamed_for_kill(mut self) -> BTreeSet<String> {
        self.starting.retain(|spec| !matches!(Entry::from_file_name(spec), Some(Entry::Image(_))));
        self.starting
    }
}
