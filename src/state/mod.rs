//! The contents of `state.json`: what was chosen with `wallctl`, and whatever else must outlast the daemon.
//!
//! The stored names of the fields never change, so that a file of any earlier version loads.

mod choices;
mod crashes;
#[cfg(test)]
mod tests;
mod volume;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use choices::{Choice, Choices};
use crashes::Crashes;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use volume::Volume;
use walld_base::json_store;
use walld_base::options::Fit;
use walld_scene::properties::Settings;

use crate::config::{Config, Monitor, SceneConfig};
use crate::playlist::Position;

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    version: u32,
    #[serde(default)]
    pub scene: Choices<String>,
    #[serde(default)]
    pub fit: Choices<Fit>,
    #[serde(default)]
    pub span: Choices<bool>,
    #[serde(default)]
    pub volume: Volume,
    /// Indexed by the scene's spec, which is its file name in the library or else its path.
    #[serde(default)]
    scenes: BTreeMap<String, SceneChoices>,
    /// Indexed by the playlist's name.
    #[serde(default)]
    pub playlists: BTreeMap<String, Position>,
    #[serde(flatten)]
    pub crashes: Crashes,
    /// The output that `on_change` watches, and the scene that it last saw there.
    #[serde(default, rename = "themed")]
    pub last_on_change: Option<(Monitor, String)>,
}

/// Tells who chose the scene of an output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Config,
    Wallctl,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct SceneChoices {
    /// The scene's name, which finds its section in the config.
    name: String,
    speed: Option<Choice<f64>>,
    properties: BTreeMap<String, Choice<Value>>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: VERSION,
            scene: Choices::default(),
            fit: Choices::default(),
            span: Choices::default(),
            volume: Volume::default(),
            scenes: BTreeMap::new(),
            playlists: BTreeMap::new(),
            crashes: Crashes::default(),
            last_on_change: None,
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

    /// Drops the choices whose config values have changed.
    pub fn drop_stale_choices(&mut self, config: &Config) {
        self.scene.drop_stale(config);
        self.fit.drop_stale(config);
        self.span.drop_stale(config);
        self.scenes.retain(|_, choices| {
            let section = config.scene(&choices.name);
            choices.speed.take_if(|speed| speed.config_value != section.speed);
            choices.properties.retain(|key, choice| choice.config_value.as_ref() == configured_property(&section, key));
            choices.speed.is_some() || !choices.properties.is_empty()
        });
    }

    /// Forgets every choice. A quarantined scene stays so, since the config may name it.
    pub fn reset(&mut self) {
        *self = Self {
            crashes: std::mem::take(&mut self.crashes),
            last_on_change: self.last_on_change.take(),
            ..Self::default()
        };
    }

    /// Hands one monitor back to the config. `connected` is every monitor that is plugged in.
    pub fn forget_monitor(&mut self, monitor: &Monitor, connected: &[Monitor]) {
        self.scene.forget(monitor, connected);
        self.fit.forget(monitor, connected);
        self.span.forget(monitor, connected);
    }

    pub fn speed(&self, spec: &str, name: &str, config: &Config) -> f64 {
        let chosen = self.scenes.get(spec).and_then(|choices| choices.speed.as_ref());
        chosen.map(|speed| speed.value).or(config.scene(name).speed).unwrap_or(1.0)
    }

    pub fn choose_speed(&mut self, spec: &str, name: &str, value: f64, config: &Config) {
        self.scene_choices(spec, name).speed = Some(Choice { value, config_value: config.scene(name).speed });
    }

    /// Returns the values of a scene's properties: those of the config, overridden by the chosen ones.
    pub fn settings(&self, spec: &str, name: &str, config: &Config) -> Settings {
        let mut settings = config.scene(name).properties;
        for (key, choice) in self.scenes.get(spec).into_iter().flat_map(|choices| &choices.properties) {
            settings.retain(|other, _| !other.eq_ignore_ascii_case(key));
            settings.insert(key.clone(), choice.value.clone());
        }
        settings
    }

    pub fn choose_property(&mut self, spec: &str, name: &str, (key, value): (&str, Value), config: &Config) {
        let config_value = configured_property(&config.scene(name), key).cloned();
        self.scene_choices(spec, name).properties.insert(key.into(), Choice { value, config_value });
    }

    fn scene_choices(&mut self, spec: &str, name: &str) -> &mut SceneChoices {
        self.scenes.entry(spec.into()).or_insert_with(|| SceneChoices { name: name.into(), ..SceneChoices::default() })
    }
}

fn configured_property<'a>(section: &'a SceneConfig, key: &str) -> Option<&'a Value> {
    section.properties.iter().find(|(other, _)| other.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}
