//! `config.toml`, which walld only reads, and `state.json`, which holds what was chosen over it.

mod monitor;
mod read;
mod state;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::limits;
use crate::properties::Settings;
use crate::render::{Fit, Transition};
use crate::shell::Layer;
pub use monitor::Monitor;
pub use state::{Origin, State};

#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    pub fps: f64,
    /// Part of an adapter's name, or `None` for the compositor's.
    pub gpu: Option<String>,
    pub layer: Layer,
    pub library: Vec<PathBuf>,
    pub memory_budget: u64,
    pub default: OutputConfig,
    /// By pattern, in file order.
    pub outputs: Vec<(String, OutputConfig)>,
    pub transition: Transition,
    pub release_gpu: f64,
    pub scenes: BTreeMap<String, SceneConfig>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct OutputConfig {
    pub scene: Option<String>,
    pub fit: Option<Fit>,
    pub fps: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SceneConfig {
    pub speed: Option<f64>,
    pub properties: Settings,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            fps: 30.0,
            gpu: None,
            layer: Layer::default(),
            library: Vec::new(),
            memory_budget: limits::MEMORY_BUDGET,
            default: OutputConfig::default(),
            outputs: Vec::new(),
            transition: Transition::default(),
            release_gpu: 30.0,
            scenes: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }
}

impl Config {
    /// One key's value for a monitor: from the section that matches it best, else from `[default]`.
    pub fn for_monitor<T>(&self, monitor: &Monitor, key: impl Fn(&OutputConfig) -> Option<T>) -> Option<T> {
        // Of two equal matches the later wins, as an included file does.
        let sections =
            self.outputs.iter().rev().filter_map(|(pattern, section)| Some((monitor.rank(pattern)?, key(section)?)));
        sections.min_by_key(|(rank, _)| *rank).map(|(_, value)| value).or_else(|| key(&self.default))
    }

    /// The folders that hold scenes, the drop folder first.
    pub fn scene_folders(&self) -> Vec<PathBuf> {
        [crate::paths::drop_folder()].into_iter().chain(self.library.iter().cloned()).collect()
    }
}
