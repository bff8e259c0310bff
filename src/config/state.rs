//! What was chosen with `wallctl`.
//!
//! Each choice records the config value that it was made over, and is dropped once that value
//! changes. So the later of an edit and a command wins, even across a restart.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Config, Monitor, OutputConfig, SceneConfig, Volume};
use crate::properties::Settings;
use crate::render::Fit;
use crate::saved;

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    version: u32,
    #[serde(default)]
    pub scene: Choices<String>,
    #[serde(default)]
    pub fit: Choices<Fit>,
    #[serde(default)]
    pub volume: Volume,
    /// By what finds the scene again: its file name in the library, or its path.
    #[serde(default)]
    scenes: BTreeMap<String, SceneChoices>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Config,
    Wallctl,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Choice<T> {
    value: T,
    over: Option<T>,
}

/// The choices for one key of the outputs' config.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices<T> {
    all: Option<ChoiceForAll<T>>,
    outputs: Vec<(Monitor, Choice<T>)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ChoiceForAll<T> {
    /// Over the value in `[default]`.
    choice: Choice<T>,
    over_sections: BTreeMap<String, T>,
    /// The `[output]` sections that have changed since, and so win.
    except: BTreeSet<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct SceneChoices {
    /// The name of its section in the config.
    name: String,
    speed: Option<Choice<f64>>,
    properties: BTreeMap<String, Choice<Value>>,
}

/// A key of [`OutputConfig`] that `wallctl` can choose.
pub trait OutputKey: Clone + PartialEq {
    fn of(section: &OutputConfig) -> Option<Self>;
}

impl OutputKey for String {
    fn of(section: &OutputConfig) -> Option<Self> {
        section.scene.clone()
    }
}

impl OutputKey for Fit {
    fn of(section: &OutputConfig) -> Option<Self> {
        section.fit
    }
}

impl<T: OutputKey> Choices<T> {
    /// `present` is every monitor that is plugged in.
    pub fn get(&self, monitor: &Monitor, present: &[Monitor]) -> Option<&T> {
        let for_all = self.all.as_ref().filter(|all| all.except.iter().all(|pattern| monitor.rank(pattern).is_none()));
        let own = self.position(monitor, present).map(|index| &self.outputs[index].1);
        own.or(for_all.map(|all| &all.choice)).map(|choice| &choice.value)
    }

    pub fn choose_for_all(&mut self, value: T, config: &Config) {
        let choice = Choice { value, over: T::of(&config.default) };
        self.all = Some(ChoiceForAll { choice, over_sections: sections(config), except: BTreeSet::new() });
        self.outputs.clear();
    }

    pub fn choose(&mut self, value: T, monitor: &Monitor, config: &Config) {
        self.outputs.retain(|(chosen_for, _)| chosen_for != monitor);
        self.outputs.push((monitor.clone(), Choice { value, over: config.for_monitor(monitor, T::of) }));
    }

    pub fn clear_outputs(&mut self) {
        self.outputs.clear();
    }

    /// Hands a monitor back to the config.
    fn forget(&mut self, monitor: &Monitor, present: &[Monitor]) {
        while let Some(index) = self.position(monitor, present) {
            self.outputs.remove(index);
        }
        if let Some(all) = &mut self.all {
            all.except.insert(monitor.connector.clone());
        }
    }

    /// A choice follows its monitor to another connector, or else stays with its connector.
    fn position(&self, monitor: &Monitor, present: &[Monitor]) -> Option<usize> {
        let find = |fits: &dyn Fn(&Monitor) -> bool| self.outputs.iter().rposition(|(chosen_for, _)| fits(chosen_for));
        let is_plugged_in = |description: &str| present.iter().any(|other| other.description == description);
        find(&|chosen_for| chosen_for == monitor)
            .or_else(|| {
                find(&|chosen_for| chosen_for.description == monitor.description && !present.contains(chosen_for))
            })
            .or_else(|| {
                find(&|chosen_for| chosen_for.connector == monitor.connector && !is_plugged_in(&chosen_for.description))
            })
    }

    fn follow(&mut self, config: &Config) {
        self.outputs.retain(|(monitor, choice)| choice.over == config.for_monitor(monitor, T::of));
        self.all.take_if(|all| all.choice.over != T::of(&config.default));
        if let Some(all) = &mut self.all {
            let (old, new) = (&all.over_sections, sections::<T>(config));
            all.except.extend(old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).cloned());
            all.over_sections = new;
        }
    }
}

fn sections<T: OutputKey>(config: &Config) -> BTreeMap<String, T> {
    config.outputs.iter().filter_map(|(pattern, section)| Some((pattern.clone(), T::of(section)?))).collect()
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: VERSION,
            scene: Choices::default(),
            fit: Choices::default(),
            volume: Volume::default(),
            scenes: BTreeMap::new(),
        }
    }
}

impl State {
    pub fn load(path: &Path) -> Self {
        saved::load(path, VERSION, |state: &Self| state.version).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        saved::save(path, self)
    }

    /// Drops the choices whose config values have changed.
    pub fn follow(&mut self, config: &Config) {
        self.scene.follow(config);
        self.fit.follow(config);
        self.scenes.retain(|_, choices| {
            let section = config.scene(&choices.name);
            choices.speed.take_if(|speed| speed.over != section.speed);
            choices.properties.retain(|key, choice| choice.over.as_ref() == setting(&section, key));
            choices.speed.is_some() || !choices.properties.is_empty()
        });
    }

    pub fn forget_monitor(&mut self, monitor: &Monitor, present: &[Monitor]) {
        self.scene.forget(monitor, present);
        self.fit.forget(monitor, present);
    }

    pub fn forget_scene(&mut self, spec: &str) {
        self.scenes.remove(spec);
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
