//! The contents of `state.json`: what was chosen with `wallctl`, and whatever else must outlast the daemon.
//!
//! The stored names of the fields never change, so that a file of any earlier version loads.

mod choices;
mod collection;
mod crashes;
mod history;
mod migration;
mod scene_choices;
#[cfg(test)]
mod tests;
mod volume;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

pub use choices::{Choices, OutputKey};
pub use collection::{Collection, SavedPlaylist};
use crashes::Crashes;
pub use history::EarlierWallpaper;
use history::History;
use scene_choices::SceneChoices;
use serde::{Deserialize, Serialize};
pub use volume::Volume;
use walld_base::json_store;
use walld_base::options::Fit;

use crate::config::{Monitor, Source};
use crate::playlist::Position;

const VERSION: u32 = 1;
/// This is more than are ever kept as files.
const MAX_PIPED_PICTURES: usize = 32;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    version: u32,
    #[serde(default)]
    pub scene: Choices<String>,
    /// Only the first release stored this. See `migration`.
    #[serde(default, rename = "fit", skip_serializing_if = "Choices::is_empty")]
    fit_of_all_scenes: Choices<Fit>,
    #[serde(default)]
    pub span: Choices<bool>,
    #[serde(default)]
    pub fps: Choices<f64>,
    #[serde(default)]
    pub history: History,
    #[serde(default)]
    pub volume: Volume,
    /// Indexed by the spec of the scene or of the playlist.
    #[serde(default)]
    pub scenes: BTreeMap<String, SceneChoices>,
    /// Indexed by the playlist's key.
    #[serde(default)]
    pub playlists: BTreeMap<String, Position>,
    #[serde(default)]
    pub collection: Collection,
    #[serde(flatten)]
    pub crashes: Crashes,
    /// The output that `on_change` watches, and the scene that it last saw there.
    #[serde(default, rename = "themed")]
    pub last_on_change: Option<(Monitor, String)>,
    /// The config as it last was without a mistake, value by value.
    #[serde(default)]
    pub last_good_config: Vec<Source>,
}

/// Tells who chose the scene of an output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Config,
    Wallctl,
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: VERSION,
            scene: Choices::default(),
            fit_of_all_scenes: Choices::default(),
            span: Choices::default(),
            fps: Choices::default(),
            history: History::default(),
            volume: Volume::default(),
            scenes: BTreeMap::new(),
            playlists: BTreeMap::new(),
            collection: Collection::default(),
            crashes: Crashes::default(),
            last_on_change: None,
            last_good_config: Vec::new(),
        }
    }
}

impl State {
    /// Loads the state. A file that is damaged or of a later version is moved aside, and the state starts empty.
    pub fn load(path: &Path) -> Self {
        json_store::load(path, VERSION, |state: &Self| state.version).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        json_store::save(path, self)
    }

    /// Forgets every choice, but not the collection. A quarantined scene stays so, since the config may name it.
    pub fn reset(&mut self) {
        *self = Self {
            collection: std::mem::take(&mut self.collection),
            crashes: std::mem::take(&mut self.crashes),
            last_on_change: self.last_on_change.take(),
            last_good_config: std::mem::take(&mut self.last_good_config),
            ..Self::default()
        };
    }

    /// Hands one monitor back to the config. `connected` is every monitor that is plugged in.
    pub fn forget_monitor(&mut self, monitor: &Monitor, connected: &[Monitor]) {
        self.scene.forget(monitor, connected);
        for choices in self.scenes.values_mut() {
            choices.forget_framing(monitor, connected);
        }
        self.span.forget(monitor, connected);
        self.fps.forget(monitor, connected);
    }

    /// Each picture from standard input has a new name, so a script could otherwise make the state grow without end.
    pub fn forget_old_pictures_in(&mut self, folder: &Path) {
        let specs = self.scenes.keys().filter(|spec| Path::new(spec).starts_with(folder));
        for spec in Vec::from_iter(specs.rev().skip(MAX_PIPED_PICTURES).cloned()) {
            self.scenes.remove(&spec);
        }
    }

    pub fn scene_choices(&mut self, spec: &str) -> &mut SceneChoices {
        self.scenes.entry(spec.into()).or_default()
    }
}
