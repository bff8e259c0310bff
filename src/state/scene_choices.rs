//! What has been chosen for one scene, or for one playlist.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use walld_base::options::{Adjustment, Fit};
use walld_scene::properties::Settings;

use super::choices::{Choice, Choices};
use crate::config::{Monitor, SceneConfig};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SceneChoices {
    speed: Option<Choice<f64>>,
    properties: BTreeMap<String, Choice<Value>>,
    #[serde(skip_serializing_if = "Choices::is_empty")]
    pub fit: Choices<Fit>,
    /// Indexed by the name of the key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub adjustments: BTreeMap<String, Choices<Adjustment>>,
}

/// Each `section` is what the config says about the scene.
impl SceneChoices {
    pub fn speed(&self, section: &SceneConfig) -> Option<f64> {
        self.speed.as_ref()?.in_force(section.speed.as_ref()).copied()
    }

    pub fn choose_speed(&mut self, value: f64, section: &SceneConfig) {
        self.speed = Some(Choice { value, config_value: section.speed });
    }

    /// Lays the chosen properties that are in force over `settings`.
    pub fn apply_properties(&self, settings: &mut Settings, section: &SceneConfig) {
        for (key, choice) in &self.properties {
            if let Some(value) = choice.in_force(configured_property(section, key)) {
                settings.retain(|other, _| !other.eq_ignore_ascii_case(key));
                settings.insert(key.clone(), value.clone());
            }
        }
    }

    pub fn choose_property(&mut self, key: &str, value: Value, section: &SceneConfig) {
        self.properties.insert(key.into(), Choice { value, config_value: configured_property(section, key).cloned() });
    }

    /// Forgets the chosen value of one property, or with no key those of all.
    pub fn forget_properties(&mut self, key: Option<&str>) {
        self.properties.retain(|other, _| key.is_some_and(|key| !key.eq_ignore_ascii_case(other)));
    }

    /// Forgets the fit and the adjustments of one monitor. `connected` is every monitor that is plugged in.
    pub fn forget_framing(&mut self, monitor: &Monitor, connected: &[Monitor]) {
        self.fit.forget(monitor, connected);
        for choices in self.adjustments.values_mut() {
            choices.forget(monitor, connected);
        }
    }

    /// Takes from `other` what has not been chosen here.
    pub(super) fn fill_in(&mut self, mut other: Self) {
        self.speed = self.speed.take().or(other.speed);
        other.properties.append(&mut self.properties);
        self.properties = other.properties;
        if self.fit.is_empty() {
            self.fit = other.fit;
        }
    }
}

fn configured_property<'a>(section: &'a SceneConfig, key: &str) -> Option<&'a Value> {
    section.properties.iter().find(|(other, _)| other.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}
