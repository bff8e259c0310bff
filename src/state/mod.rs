//! `state.json`: what was chosen with `wallctl`, and what else must outlast the daemon.

mod choices;
mod volume;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use choices::{Choice, Choices};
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
    /// By what finds the scene again: its file name in the library, or its path.
    #[serde(default)]
    scenes: BTreeMap<String, SceneChoices>,
    #[serde(default)]
    pub playlists: BTreeMap<String, Position>,
    /// The scenes that have brought the daemon down.
    #[serde(default)]
    pub set_aside: BTreeSet<String>,
    /// The output that `on_change` follows, and the scene that it has taken note of there.
    #[serde(default)]
    pub themed: Option<(Monitor, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Config,
    Wallctl,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct SceneChoices {
    /// The name of its section in the config.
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
            set_aside: BTreeSet::new(),
            themed: None,
        }
    }
}

impl State {
    pub fn load(path: &Path) -> Self {
        json_store::load(path, VERSION, |state: &Self| state.version).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        json_store::save(path, self)
    }

    /// Drops the choices whose config values have changed.
    pub fn follow(&mut self, config: &Config) {
        self.scene.follow(config);
        self.fit.follow(config);
        self.span.follow(config);
        self.scenes.retain(|_, choices| {
            let section = config.scene(&choices.name);
            choices.speed.take_if(|speed| speed.over != section.speed);
            choices.properties.retain(|key, choice| choice.over.as_ref() == setting(&section, key));
            choices.speed.is_some() || !choices.properties.is_empty()
        });
    }

    /// A scene that is set aside stays so, since the config may name it.
    pub fn reset(&mut self) {
        *self = Self { set_aside: std::mem::take(&mut self.set_aside), themed: self.themed.take(), ..Self::default() };
    }

    pub fn forget_monitor(&mut self, monitor: &Monitor, present: &[Monitor]) {
        self.scene.forget(monitor, present);
        self.fit.forget(monitor, present);
        self.span.forget(monitor, present);
    }

    pub fn speed(&self, spec: &str, name: &str, config: &Config) -> f64 {
        let chosen = self.scenes.get(spec).and_then(|choices| choices.speed.as_ref());
        chosen.map(|speed| speed.value).or(config.scene(name).speed).unwrap_or(1.0)
    }

    pub fn choose_speed(&mut self, spec: &str, name: &str, value: f64, config: &Config) {
        self.scene_choices(spec, name).speed = Some(Choice { value, over: config.scene(name).speed });
    }

    /// The config's values for a scene's properties, with the chosen ones over them.
    pub fn settings(&self, spec: &str, name: &str, config: &Config) -> Settings {
        let mut settings = config.scene(name).properties;
        for (key, choice) in self.scenes.get(spec).into_iter().flat_map(|choices| &choices.properties) {
            settings.retain(|other, _| !other.eq_ignore_ascii_case(key));
            settings.insert(key.clone(), choice.value.clone());
        }
        settings
    }

    pub fn choose_property(&mut self, spec: &str, name: &str, (key, value): (&str, Value), config: &Config) {
        let over = setting(&config.scene(name), key).cloned();
        self.scene_choices(spec, name).properties.insert(key.into(), Choice { value, over });
    }

    fn scene_choices(&mut self, spec: &str, name: &str) -> &mut SceneChoices {
        self.scenes.entry(spec.into()).or_insert_with(|| SceneChoices { name: name.into(), ..SceneChoices::default() })
    }
}

fn setting<'a>(section: &'a SceneConfig, key: &str) -> Option<&'a Value> {
    section.properties.iter().find(|(other, _)| other.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}
