//! What `wallctl` has chosen for one key of the outputs' config.
//!
//! Each choice records the config value that it overrides, and is dropped once that value
//! changes. So the later of an edit and a command wins, even across a restart.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use walld_base::options::Fit;

use crate::config::{Config, Monitor, OutputConfig};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice<T> {
    pub value: T,
    /// What the config said when the choice was made.
    #[serde(rename = "over")]
    pub config_value: Option<T>,
}

/// A choice for all outputs, and the choices for single monitors, which win over it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices<T> {
    all: Option<ChoiceForAll<T>>,
    outputs: Vec<(Monitor, Choice<T>)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ChoiceForAll<T> {
    /// The config value of this choice is that of `[default]`.
    choice: Choice<T>,
    /// What each `[output]` section said, indexed by its pattern.
    #[serde(rename = "over_sections")]
    section_values: BTreeMap<String, T>,
    /// The patterns of the monitors that the config decides again, since their section changed or they were reset.
    except: BTreeSet<String>,
}

/// The type of a key of [`OutputConfig`] that `wallctl` can choose. Each such key has a type of its own.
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

impl OutputKey for bool {
    fn of(section: &OutputConfig) -> Option<Self> {
        section.span
    }
}

impl<T: OutputKey> Choices<T> {
    /// Returns the choice for a monitor, or else the config's value.
    pub fn effective(&self, monitor: &Monitor, connected: &[Monitor], config: &Config) -> Option<T> {
        self.get(monitor, connected).cloned().or_else(|| config.for_monitor(monitor, T::of))
    }

    /// Returns the choice for a monitor. `connected` is every monitor that is plugged in.
    pub fn get(&self, monitor: &Monitor, connected: &[Monitor]) -> Option<&T> {
        if let Some(index) = self.position(monitor, connected) {
            let (_, choice) = &self.outputs[index];
            return Some(&choice.value);
        }
        let all = self.all.as_ref()?;
        let is_excepted = all.except.iter().any(|pattern| monitor.match_rank(pattern).is_some());
        if is_excepted { None } else { Some(&all.choice.value) }
    }

    pub fn choose_for_all(&mut self, value: T, config: &Config) {
        let choice = Choice { value, config_value: T::of(&config.default) };
        self.all = Some(ChoiceForAll { choice, section_values: section_values(config), except: BTreeSet::new() });
        self.outputs.clear();
    }

    pub fn choose(&mut self, value: T, monitor: &Monitor, config: &Config) {
        self.outputs.retain(|(stored, _)| stored != monitor);
        self.outputs.push((monitor.clone(), Choice { value, config_value: config.for_monitor(monitor, T::of) }));
    }

    /// Drops the choices for single monitors.
    pub fn clear_outputs(&mut self) {
        self.outputs.clear();
    }

    /// Hands a monitor back to the config.
    pub fn forget(&mut self, monitor: &Monitor, connected: &[Monitor]) {
        while let Some(index) = self.position(monitor, connected) {
            self.outputs.remove(index);
        }
        if let Some(all) = &mut self.all {
            all.except.insert(monitor.connector.clone());
        }
    }

    /// Drops the choices whose config values have changed.
    pub(super) fn drop_stale(&mut self, config: &Config) {
        self.outputs.retain(|(monitor, choice)| choice.config_value == config.for_monitor(monitor, T::of));
        self.all.take_if(|all| all.choice.config_value != T::of(&config.default));
        if let Some(all) = &mut self.all {
            let old = &all.section_values;
            let new = section_values::<T>(config);
            let changed = old.keys().chain(new.keys()).filter(|pattern| old.get(*pattern) != new.get(*pattern));
            all.except.extend(changed.cloned());
            all.section_values = new;
        }
    }

    /// Finds a monitor's own choice. A choice moves with its monitor to another connector. While its monitor is
    /// unplugged, it stays with the connector.
    fn position(&self, monitor: &Monitor, connected: &[Monitor]) -> Option<usize> {
        let find = |matches: &dyn Fn(&Monitor) -> bool| self.outputs.iter().rposition(|(stored, _)| matches(stored));
        let has_moved_here =
            |stored: &Monitor| stored.description == monitor.description && !connected.contains(stored);
        let was_replaced_here = |stored: &Monitor| {
            stored.connector == monitor.connector
                && connected.iter().all(|other| other.description != stored.description)
        };
        find(&|stored| stored == monitor).or_else(|| find(&has_moved_here)).or_else(|| find(&was_replaced_here))
    }
}

fn section_values<T: OutputKey>(config: &Config) -> BTreeMap<String, T> {
    config.outputs.iter().filter_map(|(pattern, section)| Some((pattern.clone(), T::of(section)?))).collect()
}
