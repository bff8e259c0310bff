//! Decides when the config's `on_change` runs: once for each new wallpaper of one output.

use super::assignments::Assignments;
use super::context::Context;
use super::messages::{Action, OnChangeCommand};
use super::outputs::Targets;
use super::preferences::Preferences;
use super::scenes::SceneStore;
use crate::config::{Config, Monitor};
use crate::library::Fingerprint;
use crate::render_loop::Report;

#[derive(Default)]
pub struct OnChange {
    /// Why the last run failed.
    error: Option<String>,
    /// Whether the command is due even if the scene is the same as at its last run.
    is_forced: bool,
    is_running: bool,
    /// This is kept only for a wallpaper that is one file. In a folder, the command's own files could count as an edit.
    fingerprint: Option<Fingerprint>,
}

impl OnChange {
    pub fn error(&self) -> Option<&String> {
        self.error.as_ref()
    }

    /// Makes the command due if an edit of the config has changed it or its output.
    pub fn compare_configs(&mut self, old: &Config, new: &Config) {
        let has_changed = old.on_change != new.on_change || old.on_change_output != new.on_change_output;
        self.is_forced |= has_changed && !old.on_change.is_empty();
    }

    /// Makes the command due if a `Set` has succeeded on the output that it follows.
    pub fn note_set(&mut self, targets: &Targets, config: &Config, present: &[Monitor]) {
        let followed = followed_monitor(config, present);
        self.is_forced |= followed.is_some_and(|monitor| targets.is_all || targets.monitors.contains(monitor));
    }

    pub fn finish(&mut self, result: anyhow::Result<()>) {
        self.is_running = false;
        self.error = result.err().map(|error| format!("on_change: {error:#}"));
    }

    /// Starts the command if it is due, the scene has been presented, and no earlier run is still going.
    pub fn run_if_due(
        &mut self,
        preferences: &mut Preferences,
        present: &[Monitor],
        assignments: &Assignments,
        scenes: &SceneStore,
        report: &Report,
        cx: &mut Context,
    ) {
        let Preferences { config, state, .. } = preferences;
        if config.on_change.is_empty() {
            state.last_on_change = None;
            self.error = None;
            return;
        }
        let Some(monitor) = followed_monitor(config, present) else { return };
        let Some(assignment) = assignments.get(&monitor.connector) else { return };
        let scene = &assignment.scene;
        let Some(info) = scenes.loaded(&scene.location) else { return };
        // A fallback may be the theme's backdrop colour, which the command itself may change.
        if self.is_running || assignment.is_fallback || report.presented_scene(&monitor.connector) != Some(info.id) {
            return;
        }

        let fingerprint = info.fingerprint.is_single_file.then(|| info.fingerprint.clone());
        let is_edited = self.fingerprint.as_ref().zip(fingerprint.as_ref()).is_some_and(|(old, new)| old != new);
        self.fingerprint = fingerprint;
        let is_new = match state.last_on_change.replace((monitor.clone(), scene.spec.clone())) {
            // A different monitor means a hotplug, which is no new wallpaper.
            Some((last_monitor, last_spec)) => last_monitor == *monitor && (last_spec != scene.spec || is_edited),
            None => true,
        };
        if std::mem::take(&mut self.is_forced) || is_new {
            self.is_running = true;
            cx.push(Action::RunOnChange(OnChangeCommand {
                words: config.on_change.clone(),
                scene: scene.name.clone(),
                output: monitor.connector.clone(),
            }));
        }
    }
}

/// Returns the monitor that matches `on_change_output` best. Of equal matches, the first by connector wins.
fn followed_monitor<'a>(config: &Config, present: &'a [Monitor]) -> Option<&'a Monitor> {
    let pattern = config.on_change_output.as_deref().unwrap_or("*");
    let matching = present.iter().filter_map(|monitor| Some((monitor.match_rank(pattern)?, monitor)));
    matching.min_by_key(|&(rank, monitor)| (rank, &monitor.connector)).map(|(_, monitor)| monitor)
}
