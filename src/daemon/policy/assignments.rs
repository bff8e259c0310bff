//! What each output should show. Every event ends here, and nothing else tells the stage.

use std::collections::BTreeSet;

use walld_runtime::script::ScriptEnvironment;

use super::Daemon;
use super::scenes::LoadState;
use super::suspects::Suspects;
use crate::config::{Monitor, PLAYLIST_PREFIX};
use crate::dbus::{Error, Reply, Signal};
use crate::library::{DEFAULT_SCENE, Location, SceneRef};
use crate::paths;
use crate::render_loop::Command;
use crate::state::Origin;

#[derive(Clone)]
pub struct Showing {
    pub source: SceneRef,
    pub origin: Origin,
    pub playlist: Option<String>,
    /// It stands in for a scene that was wanted more.
    pub is_fallback: bool,
    /// Why what is wanted is not on show.
    pub errors: Vec<String>,
}

impl Daemon {
    pub(super) fn decide(&mut self) {
        self.turn_playlists();
        let (transition, answers) = self.commit_sets();
        let (previous, mut wanted) = (std::mem::take(&mut self.showing), Vec::new());
        for monitor in self.monitors() {
            let before = previous.get(&monitor.connector);
            let Some(showing) = self.choose(&monitor, before, &mut wanted) else { continue };
            if before.is_none_or(|before| before.source.location != showing.source.location) {
                self.server.emit(Signal::SceneChanged {
                    output: monitor.connector.clone(),
                    scene: showing.source.name.clone(),
                });
            }
            self.showing.insert(monitor.connector, showing);
        }

        self.senses.watch_windows(self.config.rules.concern_windows() && self.can_move());
        let plan = self.make_plan(transition);
        if plan != self.plan {
            self.stage.send(Command::Plan(plan.clone(), self.scenes.take_fresh(&plan)));
            self.scenes.forget_dropped(&plan);
            self.plan = plan;
        }
        self.load_wanted(wanted);
        self.follow_stage();
        self.await_playlists();
        answers.into_iter().for_each(|(reply, error)| answer_load(reply, error));
        if self.scenes.are_settled() {
            for reply in std::mem::take(&mut self.reloads) {
                let errors = self.config_error.iter().chain(self.showing.values().flat_map(|showing| &showing.errors));
                answer_load(reply, errors.into_iter().next().cloned());
            }
        }
    }

    /// What depends on how far the stage has got.
    pub(super) fn follow_stage(&mut self) {
        for show in self.outputs.iter().filter_map(|output| self.arrived_on(&output.name)).collect::<Vec<_>>() {
            self.scenes.note_arrival(show);
        }
        self.note_suspects();
        self.follow_on_change();
        self.save_state();
        self.announce();
    }

    /// The scenes or playlists for a monitor, the most wanted first.
    pub(super) fn wishes(&self, monitor: &Monitor) -> Vec<(String, Origin)> {
        let chosen = self.state.scene.get(monitor, &self.monitors()).map(|spec| (spec.clone(), Origin::Wallctl));
        let configured =
            self.config.for_monitor(monitor, |section| section.scene.clone()).unwrap_or(DEFAULT_SCENE.into());
        let backdrop = SceneRef::color(self.config.theme_for(Some(monitor)).backdrop_levels());
        chosen.into_iter().chain([configured, backdrop.spec].map(|spec| (spec, Origin::Config))).collect()
    }

    /// The scene that a wish stands for now.
    pub(super) fn source_of(&self, spec: &str) -> Result<SceneRef, String> {
        let spec = spec.strip_prefix(PLAYLIST_PREFIX).map_or(Ok(spec), |name| self.playlist_item(name))?;
        let source = self.library.resolve(spec, &paths::config_folder()).map_err(|error| error.to_string())?;
        if self.state.set_aside.contains(&source.spec) { Err(set_aside_notice(&source.spec)) } else { Ok(source) }
    }

    /// Why a wish cannot play, if that is known yet.
    pub(super) fn fault_of(&self, spec: &str) -> Option<String> {
        let failed = |source: SceneRef| {
            self.scenes
                .get(&source.location)
                .filter(|scene| scene.is_settled() && scene.loaded.is_none())?
                .error
                .clone()
        };
        self.source_of(spec).map_or_else(Some, failed)
    }

    /// The best scene that is ready. What is on show stays while a better one loads, or if that fails.
    fn choose(&self, monitor: &Monitor, before: Option<&Showing>, wanted: &mut Vec<SceneRef>) -> Option<Showing> {
        let mut errors = Vec::new();
        for (spec, origin) in self.wishes(monitor) {
            let is_fallback = !errors.is_empty();
            match self.source_of(&spec) {
                Ok(source) => {
                    wanted.push(source.clone());
                    let scene = self.scenes.get(&source.location);
                    errors.extend(scene.and_then(|scene| scene.error.clone()));
                    match scene {
                        Some(scene) if scene.loaded.is_some() => {
                            let playlist = spec.strip_prefix(PLAYLIST_PREFIX).map(String::from);
                            return Some(Showing { source, origin, playlist, is_fallback, errors });
                        }
                        Some(scene) if scene.error.is_some() => {}
                        _ => break,
                    }
                }
                Err(error) => errors.push(error),
            }
            if before.is_some_and(|before| !before.is_fallback) {
                break;
            }
        }
        before.map(|before| Showing { errors, ..before.clone() })
    }

    /// Loads what the outputs and the `Set` calls need. Everything else is dropped.
    fn load_wanted(&mut self, mut wanted: Vec<SceneRef>) {
        wanted.splice(..0, self.sets.iter().flat_map(|set| self.source_of_set(set)));
        wanted.extend(self.showing.values().map(|showing| showing.source.clone()));
        if self.scenes.keep(&wanted.iter().map(|source| source.location.clone()).collect::<BTreeSet<Location>>()) {
            self.watch_scenes();
        }
        // Before a load can crash.
        self.wanted = wanted;
        self.note_suspects();
        let first_size = self.outputs.first().and_then(|output| output.pixels);
        let screen = first_size.map_or(ScriptEnvironment::default().screen, |size| size.as_vec2());
        for source in &self.wanted {
            let settings = self.state.settings(&source.spec, &source.name, &self.config);
            let options = self.config.import_options(settings, &self.library.steam);
            let storage = Some(paths::storage_file(&source.spec));
            self.scenes.load(&source.location, options, ScriptEnvironment { screen, is_live: true, storage });
        }
    }

    fn note_suspects(&mut self) {
        let is_starting = |source: &&SceneRef| self.scenes.get(&source.location).is_some_and(LoadState::is_starting);
        let spec = |source: &SceneRef| (!matches!(source.location, Location::Color(_))).then(|| source.spec.clone());
        self.suspects.replace(Suspects {
            starting: self.wanted.iter().filter(is_starting).filter_map(spec).collect(),
            on_show: self.showing.values().filter_map(|showing| spec(&showing.source)).collect(),
        });
    }
}

pub fn set_aside_notice(spec: &str) -> String {
    format!("\"{spec}\" is set aside, since walld went down while playing it; `wallctl set` tries it again")
}

fn answer_load(reply: Reply, error: Option<String>) {
    reply.send(error.map(Error::LoadFailed).map_or(Ok(()), Err));
}
