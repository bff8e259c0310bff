//! Brings what the first release stored into today's form. It had one fit for all scenes, and remembered a scene of the
//! library by its file name. Only the config and the library can say what those stand for, so this follows the load.

use super::State;
use crate::config::{Config, PLAYLIST_PREFIX};
use crate::library::{DEFAULT_SCENE, is_name};

impl State {
    /// Gives the fit for all scenes to each that the choices or the config put on an output.
    pub fn migrate_fit(&mut self, config: &Config) {
        let fit = std::mem::take(&mut self.fit_of_all_scenes);
        if fit.is_empty() {
            return;
        }
        let default = config.default.scene.as_deref().unwrap_or(DEFAULT_SCENE);
        let configured = config.outputs.iter().filter_map(|(_, section)| section.scene.as_deref()).chain([default]);
        for spec in self.scene.values().map(String::as_str).chain(configured) {
            self.scenes.entry(spec.into()).or_default().fit = fit.clone();
        }
    }

    /// Returns the stored specs that are mere names, which a namesake could take over.
    pub fn names_to_migrate(&self) -> impl Iterator<Item = &String> {
        let themed = self.last_on_change.iter().map(|(_, spec)| spec);
        let specs = self.scene.values().chain(self.scenes.keys()).chain(self.crashes.specs()).chain(themed);
        specs.filter(|spec| is_name(spec) && !spec.starts_with(PLAYLIST_PREFIX))
    }

    pub fn migrate_name(&mut self, name: &String, spec: &String) {
        self.scene.replace_value(name, spec);
        if let Some(choices) = self.scenes.remove(name) {
            self.scenes.entry(spec.clone()).or_default().fill_in(choices);
        }
        self.crashes.rename(name, spec);
        if let Some((_, themed)) = self.last_on_change.as_mut().filter(|(_, themed)| themed == name) {
            themed.clone_from(spec);
        }
    }
}
