//! Says which scenes a crash would be blamed on.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::render_loop::SceneId;

/// Scenes are given by their specs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Suspects {
    /// The scene that each load belongs to, for a crash on one of its own threads.
    pub by_load: BTreeMap<SceneId, String>,
    /// For a crash on a thread that may work for any scene, such as a driver's.
    pub otherwise: CrashMarker,
}

/// The content of `crashed.json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrashMarker {
    /// The scenes that are loading, or have not been presented yet.
    pub starting: BTreeSet<String>,
    #[serde(rename = "on_show")]
    pub assigned: BTreeSet<String>,
}

impl CrashMarker {
    /// A crash blames the scenes that were starting, or else those that were assigned to an output.
    pub fn blamed(self) -> Vec<String> {
        Vec::from_iter(if self.starting.is_empty() { self.assigned } else { self.starting })
    }
}
