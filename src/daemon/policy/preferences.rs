//! What the user wants: the config, the choices made with `wallctl`, and the library that both refer to.

use serde_json::Value;
use walld_format::wallpaper::PlayerSettings;
use walld_scene::ImportOptions;
use walld_scene::properties::Settings;

use super::config_state::ConfigState;
use super::context::Context;
use super::finder::Finder;
use crate::config::{Config, Monitor, OutputConfig, PLAYLIST_PREFIX};
use crate::daemon::files::Read;
use crate::library::{DEFAULT_SCENE, SceneRef};
use crate::playlist::PlaylistKey;
use crate::state::{Origin, State};

pub struct Preferences {
    pub config: Config,
    pub config_state: ConfigState,
    pub state: State,
    pub finder: Finder,
    /// The colour scheme of the desktop.
    pub prefers_dark: bool,
}

/// A scene or a playlist that an output could show.
pub struct Candidate {
    pub spec: String,
    pub origin: Origin,
}

impl Preferences {
    pub fn new(state: State, finder: Finder) -> Self {
        Self { config: Config::default(), config_state: ConfigState::default(), state, finder, prefers_dark: false }
    }

    pub fn read_config(&self, cx: &mut Context) {
        cx.read(Read::Config(self.state.last_good_config.clone()));
    }

    /// Does all that waits for the library to say what a name means.
    pub fn follow_library(&mut self, cx: &mut Context) {
        self.config_state.is_audit_due |= self.finder.scan.advance(cx);
        self.config_state.update_baseline(&self.config, &self.finder, &mut self.state.last_good_config);
        self.config_state.start_audit_if_due(&self.config, &self.finder, cx);
        let resolve = |name: &String| Some((name.clone(), self.finder.resolve(name)?.ok()?.spec));
        for (name, spec) in Vec::from_iter(self.state.names_to_migrate().filter_map(resolve)) {
            self.state.migrate_name(&name, &spec);
        }
    }

    /// Returns the config that a choice is made over, and gives way to.
    pub fn baseline(&self) -> &Config {
        &self.config_state.baseline
    }

    /// Returns what a monitor should show, best first: the user's choice, the config's scene, and the backdrop colour.
    pub fn candidates(&self, monitor: &Monitor, present: &[Monitor]) -> Vec<Candidate> {
        let chosen = self.state.scene.get(monitor, present, self.baseline());
        let mut candidates =
            Vec::from_iter(chosen.map(|spec| Candidate { spec: self.spec_on(spec, monitor), origin: Origin::Wallctl }));
        let mut configured =
            |spec: String| candidates.push(Candidate { spec: self.spec_on(&spec, monitor), origin: Origin::Config });
        let of_section =
            |section: &OutputConfig| section.dark.clone().filter(|_| self.prefers_dark).or(section.scene.clone());
        let scene_in = |config: &Config| config.for_monitor(monitor, of_section);
        let scene = scene_in(&self.config);
        // The baseline differs where the config names something that does not exist.
        let last_good =
            scene_in(self.baseline()).filter(|last_good| scene.as_ref().is_some_and(|scene| scene != last_good));
        configured(scene.unwrap_or(DEFAULT_SCENE.into()));
        last_good.into_iter().for_each(&mut configured);
        configured(SceneRef::color(self.config.theme_for(Some(monitor)).backdrop_rgb8()).spec);
        candidates
    }

    /// Gives a monitor its own copy of a playlist that each output plays by itself. Any other spec stays as it is.
    fn spec_on(&self, spec: &str, monitor: &Monitor) -> String {
        let Some(key) = spec.strip_prefix(PLAYLIST_PREFIX).map(PlaylistKey::parse) else { return spec.into() };
        let output = self.config.plays_per_output(&key).then(|| monitor.connector.clone());
        format!("{PLAYLIST_PREFIX}{}", PlaylistKey { output, ..key }.to_text())
    }

    /// Resolves a spec from the config or the state, or returns `None` while that waits for the disk. A quarantined
    /// scene is an error.
    pub fn resolve_stored(&self, spec: &str) -> Option<Result<SceneRef, String>> {
        Some(match self.finder.resolve(spec)? {
            Ok(scene) if self.state.crashes.is_quarantined(&scene.spec) => Err(quarantine_notice(&scene.name)),
            result => result,
        })
    }

    pub fn speed(&self, scene: &SceneRef, own: &PlayerSettings) -> f64 {
        let chosen =
            self.state.scenes.get(&scene.spec).and_then(|choices| choices.speed(&self.baseline().scene(scene)));
        chosen.or_else(|| self.config.scene(scene).speed).unwrap_or(own.speed)
    }

    pub fn choose_speed(&mut self, scene: &SceneRef, speed: f64) {
        let section = self.baseline().scene(scene);
        self.state.scene_choices(&scene.spec).choose_speed(speed, &section);
    }

    /// Returns the values of a scene's properties: those of the config, overridden by the chosen ones.
    pub fn property_settings(&self, scene: &SceneRef) -> Settings {
        let mut settings = self.config.scene(scene).properties;
        if let Some(choices) = self.state.scenes.get(&scene.spec) {
            choices.apply_properties(&mut settings, &self.baseline().scene(scene));
        }
        settings
    }

    pub fn import_options(&self, scene: &SceneRef) -> ImportOptions {
        let options =
            self.config.import_options(scene, self.property_settings(scene), &self.finder.scan.other_programs.steam);
        ImportOptions { prefers_dark: self.prefers_dark, ..options }
    }

    pub fn choose_property(&mut self, scene: &SceneRef, key: &str, value: Value) {
        let section = self.baseline().scene(scene);
        self.state.scene_choices(&scene.spec).choose_property(key, value, &section);
    }

    pub fn fps(&self, monitor: &Monitor, present: &[Monitor]) -> f64 {
        let chosen = self.state.fps.get(monitor, present, self.baseline()).copied();
        chosen.or_else(|| self.config.for_monitor(monitor, |section| section.fps)).unwrap_or(self.config.fps)
    }

    pub fn spans(&self, monitor: &Monitor, present: &[Monitor]) -> bool {
        let chosen = self.state.span.get(monitor, present, self.baseline()).copied();
        chosen.or_else(|| self.config.for_monitor(monitor, |section| section.span)).unwrap_or_default()
    }
}

fn quarantine_notice(name: &str) -> String {
    format!("\"{name}\" is set aside, since it has crashed walld more than once; `wallctl set` tries it again")
}
