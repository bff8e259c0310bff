//! What the user wants: the config, the choices made with `wallctl`, and the library that both refer to.

use walld_base::options::Fit;
use walld_scene::properties::Settings;

use super::finder::Finder;
use crate::config::{Config, Monitor};
use crate::library::{DEFAULT_SCENE, SceneRef};
use crate::state::{Origin, State};

pub struct Preferences {
    /// The last config that could be read.
    pub config: Config,
    pub config_error: Option<String>,
    pub state: State,
    pub finder: Finder,
}

/// A scene or a playlist that an output could show.
pub struct Candidate {
    pub spec: String,
    pub origin: Origin,
}

impl Preferences {
    pub fn new(state: State, finder: Finder) -> Self {
        Self { config: Config::default(), config_error: None, state, finder }
    }

    /// Also drops the choices whose config values have changed.
    pub fn replace_config(&mut self, config: Config) {
        self.state.drop_stale_choices(&config);
        self.config = config;
    }

    /// Returns what a monitor should show, best first: the user's choice, the config's scene, and the backdrop colour.
    pub fn candidates(&self, monitor: &Monitor, present: &[Monitor]) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        if let Some(chosen) = self.state.scene.get(monitor, present) {
            candidates.push(Candidate { spec: chosen.clone(), origin: Origin::Wallctl });
        }
        let configured = self.config.for_monitor(monitor, |section| section.scene.clone());
        candidates.push(Candidate { spec: configured.unwrap_or(DEFAULT_SCENE.into()), origin: Origin::Config });
        let backdrop = SceneRef::color(self.config.theme_for(Some(monitor)).backdrop_rgb8());
        candidates.push(Candidate { spec: backdrop.spec, origin: Origin::Config });
        candidates
    }

    /// Resolves a spec from the config or the state, or returns `None` while that waits for the disk. A quarantined
    /// scene is an error.
    pub fn resolve_stored(&self, spec: &str) -> Option<Result<SceneRef, String>> {
        Some(match self.finder.resolve(spec)? {
            Ok(scene) if self.state.crashes.is_quarantined(&scene.spec) => Err(quarantine_notice(&scene.spec)),
            result => result,
        })
    }

    pub fn speed(&self, scene: &SceneRef) -> f64 {
        self.state.speed(&scene.spec, &scene.name, &self.config)
    }

    pub fn property_settings(&self, scene: &SceneRef) -> Settings {
        self.state.settings(&scene.spec, &scene.name, &self.config)
    }

    pub fn fit(&self, monitor: &Monitor, present: &[Monitor]) -> Fit {
        self.state.fit.effective(monitor, present, &self.config).unwrap_or_default()
    }

    pub fn spans(&self, monitor: &Monitor, present: &[Monitor]) -> bool {
        self.state.span.effective(monitor, present, &self.config).unwrap_or_default()
    }
}

fn quarantine_notice(spec: &str) -> String {
    format!("\"{spec}\" is set aside, since it has crashed walld more than once; `wallctl set` tries it again")
}
