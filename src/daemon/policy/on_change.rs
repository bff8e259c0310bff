//! Decides when the config's `on_change` runs: once for each new wallpaper of one output.

use walld_scene::SceneKind;

use super::context::Context;
use super::messages::{Action, FrameRequest, OnChangeCommand};
use super::outputs::Targets;
use super::snapshot::Snapshot;
use crate::config::{Config, Monitor};
use crate::library::Fingerprint;
use crate::render_loop::{Plan, Report};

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

    /// Starts the command if it is due, the scene has been presented, and no earlier run is still going. `last_seen` is
    /// the monitor and the spec that this has looked at before.
    pub fn run_if_due(
        &mut self,
        snapshot: Snapshot,
        last_seen: &mut Option<(Monitor, String)>,
        plan: &Plan,
        report: &Report,
        cx: &mut Context,
    ) {
        let preferences = snapshot.preferences;
        let config = &preferences.config;
        if config.on_change.is_empty() {
            // A config that is away will be back with its command, and with the same wallpaper.
            last_seen.take_if(|_| !preferences.config_state.is_empty());
            self.error = None;
            return;
        }
        let Some(monitor) = followed_monitor(config, snapshot.outputs.monitors()) else { return };
        let (Some((assignment, info)), Some(&plan)) =
            (snapshot.scene_on(monitor), plan.outputs.get(&monitor.connector))
        else {
            return;
        };
        let scene = &assignment.scene;
        // A fallback may be the theme's backdrop colour, which the command itself may change.
        if self.is_running || assignment.is_fallback || report.presented_scene(&monitor.connector) != Some(info.id) {
            return;
        }
        let fingerprint = info.fingerprint.is_single_file.then(|| info.fingerprint.clone());
        let is_edited = self.fingerprint.as_ref().zip(fingerprint.as_ref()).is_some_and(|(old, new)| old != new);
        self.fingerprint = fingerprint;
        let is_new = match last_seen.replace((monitor.clone(), scene.spec.clone())) {
            // A different monitor means a hotplug, which is no new wallpaper.
            Some((last_monitor, last_spec)) => last_monitor == *monitor && (last_spec != scene.spec || is_edited),
            None => true,
        };
        if std::mem::take(&mut self.is_forced) || is_new {
            self.is_running = true;
            let frame = FrameRequest {
                scene: (info.scene.kind != SceneKind::Image)
                    .then(|| (scene.location.clone(), preferences.import_options(scene))),
                scene_size: info.scene.size,
                output_size: snapshot.outputs.pixels(Some(monitor)),
                plan,
            };
            cx.push(Action::RunOnChange(Box::new(OnChangeCommand {
                words: config.on_change.clone(),
                scene: scene.name.clone(),
                title: info.title(scene),
                path: scene.location.path().map(walld_base::text::of_path).unwrap_or_default(),
                output: monitor.connector.clone(),
                frame,
            })));
        }
    }
}

/// Says so if the command follows another output than the config names.
pub fn describe_stand_in(config: &Config, present: &[Monitor]) -> Option<String> {
    let pattern = config.on_change_output.as_ref().filter(|_| !config.on_change.is_empty())?;
    let followed = followed_monitor(config, present).filter(|monitor| monitor.match_rank(pattern).is_none())?;
    Some(format!("on_change follows {}, since \"{pattern}\" is not plugged in", followed.connector))
}

/// Returns the monitor that matches `on_change_output` best, or else the first.
pub fn followed_monitor<'a>(config: &Config, present: &'a [Monitor]) -> Option<&'a Monitor> {
    let rank = |monitor: &Monitor| monitor.match_rank(config.on_change_output.as_ref()?);
    present.iter().min_by_key(|monitor| (rank(monitor).is_none(), rank(monitor)))
}
