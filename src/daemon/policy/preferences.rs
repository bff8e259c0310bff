//! What the user wants: the config, the choices made with `wallctl`, and the library that both refer to.

use std::collections::BTreeSet;
use std::path::Path;

use walld_base::options::Fit;
use walld_scene::properties::Settings;

use super::context::Context;
use crate::config::{Config, Monitor};
use crate::dbus::{Error, Signal};
use crate::library::{DEFAULT_SCENE, Library, ResolveError, SceneRef};
use crate::paths;
use crate::state::{Origin, State};

pub struct Preferences {
    /// The last config that could be read.
    pub config: Config,
    pub config_error: Option<String>,
    pub state: State,
    /// Why the last save of the state failed.
    pub save_error: Option<String>,
    pub library: Library,
}

/// A scene or a playlist that an output could show.
pub struct Candidate {
    pub spec: String,
    pub origin: Origin,
}

impl Preferences {
    pub fn new(state: State) -> Self {
        Self { config: Config::default(), config_error: None, state, save_error: None, library: Library::default() }
    }

    /// Keeps these scenes from playing until the user sets them again.
    pub fn quarantine(&mut self, specs: BTreeSet<String>) {
        for spec in specs {
            tracing::warn!("{}", quarantine_notice(&spec));
            self.state.quarantined.insert(spec);
        }
    }

    /// Also drops the choices whose config values have changed.
    pub fn replace_config(&mut self, config: Config) {
        self.state.drop_stale_choices(&config);
        self.config = config;
    }

    pub fn scan_library(&mut self, cx: &mut Context) {
        let library = cx.system.scan_library(&self.library, &self.config);
        if library.list() != self.library.list() {
            cx.emit(Signal::LibraryChanged);
        }
        self.library = library;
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

    /// Resolves a spec from the config or the state. A quarantined scene is an error.
    pub fn resolve_stored(&self, spec: &str) -> Result<SceneRef, String> {
        let scene = self.library.resolve(spec, &paths::config_folder()).map_err(|error| error.to_string())?;
        if self.state.quarantined.contains(&scene.spec) { Err(quarantine_notice(&scene.spec)) } else { Ok(scene) }
    }

    /// Resolves a name from a call, with relative paths starting at `folder`. The library is scanned first, since the
    /// scene may have been dropped there this very moment.
    pub fn resolve_argument(&mut self, name: &str, folder: Option<&Path>, cx: &mut Context) -> Result<SceneRef, Error> {
        self.scan_library(cx);
        self.library.resolve(name, folder.unwrap_or(&paths::config_folder())).map_err(|error| match error {
            ResolveError::Unknown(..) => Error::UnknownScene(error.to_string()),
            ResolveError::Ambiguous(..) => Error::AmbiguousScene(error.to_string()),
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
    format!("\"{spec}\" is set aside, since walld went down while playing it; `wallctl set` tries it again")
}
