//! What `wallctl` has chosen for one key of the outputs' config.
//!
//! Each choice records the config value that it was made over, and is dropped once that value
//! changes. So the later of an edit and a command wins, even across a restart.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use walld_base::options::Fit;

use crate::config::{Config, Monitor, OutputConfig};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice<T> {
    pub value: T,
    pub over: Option<T>,
}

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

impl OutputKey for bool {
    fn of(section: &OutputConfig) -> Option<Self> {
        section.span
    }
}

impl<T: OutputKey> Choices<T> {
    /// The choice, or else the config's value.
    pub fn in_force(&self, monitor: &Monitor, present: &[Monitor], config: &Config) -> Option<T> {
        self.get(monitor, present).cloned().or_else(|| config.for_monitor(monitor, T::of))
    }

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
    pub fn forget(&mut self, monitor: &Monitor, present: &[Monitor]) {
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

    pub fn follow(&mut self, config: &Config) {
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
