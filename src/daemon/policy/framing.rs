//! The framing and colour of a scene on an output: what was chosen, or else what the config or the scene says.

use walld_base::options::{ADJUSTMENT_KEYS, Adjustment, Fit, Framing};
use walld_format::wallpaper::PlayerSettings;

use super::assignments::Assignment;
use super::outputs::Targets;
use super::preferences::Preferences;
use crate::config::Monitor;
use crate::dbus::FramingOptions;
use crate::library::SceneRef;
use crate::playlist::PlaylistKey;

impl Preferences {
    /// What was chosen for a scene wins over what was chosen for the playlist that shows it.
    pub fn framing(&self, shown: &Assignment, own: &PlayerSettings, monitor: &Monitor, present: &[Monitor]) -> Framing {
        let [config, baseline] = [&self.config, self.baseline()].map(|config| config.for_scene(&shown.scene));
        let of_scene = self.state.scenes.get(&shown.scene.spec).map(|choices| (choices, &*baseline));
        let of_playlist =
            shown.playlist.as_ref().and_then(|_| self.state.scenes.get(PlaylistKey::name_in(&shown.spec())));
        let chosen = || of_scene.into_iter().chain(of_playlist.map(|choices| (choices, self.baseline())));

        let fit: Option<Fit> = chosen().find_map(|(choices, over)| choices.fit.get(monitor, present, over).copied());
        let adjustment = |name: &str| -> Option<Adjustment> {
            let value = chosen().find_map(|(choices, over)| choices.adjustments.get(name)?.get(monitor, present, over));
            value.copied().or_else(|| config.for_monitor(monitor, |section| section.adjustments.get(name).copied()))
        };
        own.framing_with(fit.or_else(|| config.for_monitor(monitor, |section| section.fit)))
            .adjusted(ADJUSTMENT_KEYS.iter().filter_map(|key| adjustment(key.name)))
    }

    /// `spec` is that of a scene or of a playlist, and `scene` is `None` for a playlist.
    pub fn choose_framing(
        &mut self,
        spec: &str,
        scene: Option<&SceneRef>,
        options: &FramingOptions,
        targets: &Targets,
    ) {
        if options.is_empty() {
            return;
        }
        let baseline = &self.config_state.baseline;
        let for_scene = scene.map(|scene| baseline.for_scene(scene));
        let config = for_scene.as_deref().unwrap_or(baseline);
        let choices = self.state.scene_choices(PlaylistKey::name_in(spec));
        if let Some(fit) = options.fit {
            targets.choose(&mut choices.fit, fit, config);
        }
        for &adjustment in &options.adjustments {
            targets.choose(choices.adjustments.entry(adjustment.name().into()).or_default(), adjustment, config);
        }
    }

    pub fn forget_framing(&mut self, spec: &str, targets: &Targets, present: &[Monitor]) {
        let Some(choices) = self.state.scenes.get_mut(PlaylistKey::name_in(spec)) else { return };
        if targets.is_all {
            (choices.fit, choices.adjustments) = Default::default();
        } else {
            targets.monitors.iter().for_each(|monitor| choices.forget_framing(monitor, present));
        }
    }
}
