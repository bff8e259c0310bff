//! What `wallctl` has chosen for one key of the outputs' config.
//!
//! Each choice records the config value that it overrides, and gives way while the config has another. So the later of
//! an edit and a command wins, even across a restart. No edit removes a choice: it is back when the edit is undone.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use walld_base::options::{Adjustment, Fit};

use crate::config::{Config, Monitor, OutputConfig};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice<T> {
    pub value: T,
    /// What the config said when the choice was made.
    #[serde(rename = "over")]
    pub config_value: Option<T>,
}

impl<T: PartialEq> Choice<T> {
    /// Returns the chosen value, unless the config has been given another since. Removing its value changes nothing.
    pub fn in_force(&self, config_value: Option<&T>) -> Option<&T> {
        (config_value.is_none() || config_value == self.config_value.as_ref()).then_some(&self.value)
    }
}

/// A choice for all outputs, and the choices for single monitors, which win over it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choices<T> {
    all: Option<ChoiceForAll<T>>,
    outputs: Vec<(Monitor, Choice<T>)>,
}

impl<T> Default for Choices<T> {
    fn default() -> Self {
        Self { all: None, outputs: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ChoiceForAll<T> {
    /// The config value of this choice is that of `[default]`.
    choice: Choice<T>,
    /// What each `[output]` section said, indexed by its pattern.
    #[serde(rename = "over_sections")]
    section_values: BTreeMap<String, T>,
    /// The patterns of the monitors that the config decides again, since they were reset.
    except: BTreeSet<String>,
}

/// A value of a key of [`OutputConfig`] that `wallctl` can choose. The value tells which key it belongs to.
pub trait OutputKey: Clone + PartialEq {
    /// Returns what a section has for the same key.
    fn in_section(&self, section: &OutputConfig) -> Option<Self>;

    /// Returns what the config has for an output that no section of its own decides.
    fn by_default(&self, config: &Config) -> Option<Self> {
        self.in_section(&config.default)
    }

    fn for_monitor(&self, monitor: &Monitor, config: &Config) -> Option<Self> {
        config.for_monitor(monitor, |section| self.in_section(section)).or_else(|| self.by_default(config))
    }
}

impl OutputKey for Adjustment {
    fn in_section(&self, section: &OutputConfig) -> Option<Self> {
        section.adjustments.get(self.name()).copied()
    }
}

impl OutputKey for f64 {
    fn in_section(&self, section: &OutputConfig) -> Option<Self> {
        section.fps
    }

    fn by_default(&self, config: &Config) -> Option<Self> {
        config.default.fps.or(Some(config.fps))
    }
}

impl OutputKey for String {
    fn in_section(&self, section: &OutputConfig) -> Option<Self> {
        section.scene.clone()
    }
}

impl OutputKey for Fit {
    fn in_section(&self, section: &OutputConfig) -> Option<Self> {
        section.fit
    }
}

impl OutputKey for bool {
    fn in_section(&self, section: &OutputConfig) -> Option<Self> {
        section.span
    }
}

impl<T: OutputKey> Choices<T> {
    /// Returns the choice that is in force for a monitor. `connected` is every monitor that is plugged in.
    pub fn get(&self, monitor: &Monitor, connected: &[Monitor], config: &Config) -> Option<&T> {
        let own = self.position(monitor, connected).and_then(|index| {
            // A choice that has followed its monitor to another connector was made over the section of the old one.
            let (chosen_for, choice) = &self.outputs[index];
            choice.in_force(choice.value.for_monitor(chosen_for, config).as_ref())
        });
        own.or_else(|| self.all.as_ref()?.in_force(monitor, config))
    }

    /// Returns every chosen value, whether or not it is in force.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        let choices = self.outputs.iter().map(|(_, choice)| choice).chain(self.all.iter().map(|all| &all.choice));
        choices.map(|choice| &choice.value)
    }

    pub fn replace_value(&mut self, old: &T, new: &T) {
        let own = self.outputs.iter_mut().map(|(_, choice)| choice);
        for choice in own.chain(self.all.iter_mut().map(|all| &mut all.choice)).filter(|choice| choice.value == *old) {
            choice.value = new.clone();
        }
    }

    /// Forgets every choice whose value matches.
    pub fn forget_values(&mut self, matches: impl Fn(&T) -> bool) {
        self.all.take_if(|all| matches(&all.choice.value));
        self.outputs.retain(|(_, choice)| !matches(&choice.value));
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_none() && self.outputs.is_empty()
    }

    pub fn choose_for_all(&mut self, value: T, config: &Config) {
        let of_section = |(pattern, section): &(String, _)| Some((pattern.clone(), value.in_section(section)?));
        let section_values = config.outputs.iter().filter_map(of_section).collect();
        let choice = Choice { config_value: value.by_default(config), value };
        self.all = Some(ChoiceForAll { choice, section_values, except: BTreeSet::new() });
        self.outputs.clear();
    }

    pub fn choose(&mut self, value: T, monitor: &Monitor, config: &Config) {
        self.outputs.retain(|(stored, _)| stored != monitor);
        self.outputs.push((monitor.clone(), Choice { config_value: value.for_monitor(monitor, config), value }));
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

impl<T: OutputKey> ChoiceForAll<T> {
    fn in_force(&self, monitor: &Monitor, config: &Config) -> Option<&T> {
        if self.except.iter().any(|pattern| monitor.match_rank(pattern).is_some()) {
            return None;
        }
        match config.deciding_section(monitor, |section| self.choice.value.in_section(section)) {
            Some((pattern, value)) => (self.section_values.get(pattern) == Some(&value)).then_some(&self.choice.value),
            None => self.choice.in_force(self.choice.value.by_default(config).as_ref()),
        }
    }
}
