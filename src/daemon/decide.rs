//! What each output should show. Every event ends here, and nothing else tells the stage.

use std::collections::BTreeSet;

use super::Daemon;
use crate::config::{Monitor, Origin};
use crate::control::{Error, Reply, SetOptions, Signal, USER_REASON};
use crate::library::{DEFAULT_SCENE, Location, Source};
use crate::paths;
use crate::power::Hold;
use crate::render::TransitionKind;
use crate::script::Surroundings;
use crate::stage::Command;

pub struct PendingSet {
    pub source: Source,
    /// None means all, and those plugged in later.
    pub monitors: Vec<Monitor>,
    pub options: SetOptions,
    pub reply: Reply,
}

#[derive(Clone)]
pub struct Showing {
    pub source: Source,
    pub origin: Origin,
    /// It stands in for a scene that was wanted more.
    is_fallback: bool,
    /// Why what is wanted is not on show.
    pub errors: Vec<String>,
}

impl Daemon {
    pub(super) fn decide(&mut self) {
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
        self.save_state();
        self.announce();
        answers.into_iter().for_each(|(reply, error)| answer_load(reply, error));
        if self.scenes.are_settled() {
            for reply in std::mem::take(&mut self.reloads) {
                let errors = self.config_error.iter().chain(self.showing.values().flat_map(|showing| &showing.errors));
                answer_load(reply, errors.into_iter().next().cloned());
            }
        }
    }

    /// Turns each `Set` whose scene is ready into a choice. Returns their transition, and their errors.
    fn commit_sets(&mut self) -> (Option<TransitionKind>, Vec<(Reply, Option<String>)>) {
        let (mut transition, mut answers) = (None, Vec::new());
        while let Some(scene) = self.sets.front().and_then(|set| self.scenes.get(&set.source.location))
            && scene.is_settled()
        {
            let error = scene.error.clone();
            let Some(set) = self.sets.pop_front() else { break };
            if error.is_none() {
                self.commit(&set);
                transition = set.options.transition;
            }
            answers.push((set.reply, error));
        }
        (transition, answers)
    }

    fn commit(&mut self, set: &PendingSet) {
        let (state, config) = (&mut self.state, &self.config);
        if set.monitors.is_empty() {
            state.scene.choose_for_all(set.source.spec.clone(), config);
            state.fit.clear_outputs();
            set.options.fit.into_iter().for_each(|fit| state.fit.choose_for_all(fit, config));
            self.holds.lift_for_all(USER_REASON, Hold::Stop);
        }
        for monitor in &set.monitors {
            state.scene.choose(set.source.spec.clone(), monitor, config);
            set.options.fit.into_iter().for_each(|fit| state.fit.choose(fit, monitor, config));
            if self.holds.of(&monitor.connector).get(USER_REASON) == Some(Hold::Stop) {
                self.holds.set(&monitor.connector, USER_REASON, None);
            }
        }
    }

    /// The best scene that is ready. What is on show stays while a better one loads, or if that fails.
    fn choose(&self, monitor: &Monitor, before: Option<&Showing>, wanted: &mut Vec<Source>) -> Option<Showing> {
        let chosen = self.state.scene.get(monitor, &self.monitors()).map(|spec| (spec.clone(), Origin::Wallctl));
        let configured =
            self.config.for_monitor(monitor, |section| section.scene.clone()).unwrap_or(DEFAULT_SCENE.into());
        let backdrop = Source::color(self.config.theme_for(Some(monitor)).backdrop_levels());
        let last_resorts = [configured, backdrop.spec].map(|spec| (spec, Origin::Config));

        let mut errors = Vec::new();
        for (spec, origin) in chosen.into_iter().chain(last_resorts) {
            let is_fallback = !errors.is_empty();
            match self.library.resolve(&spec, &paths::config_folder()) {
                Ok(source) => {
                    wanted.push(source.clone());
                    let scene = self.scenes.get(&source.location);
                    errors.extend(scene.and_then(|scene| scene.error.clone()));
                    match scene {
                        Some(scene) if scene.loaded.is_some() => {
                            return Some(Showing { source, origin, is_fallback, errors });
                        }
                        Some(scene) if scene.error.is_some() => {}
                        _ => break,
                    }
                }
                Err(error) => errors.push(error.to_string()),
            }
            if before.is_some_and(|before| !before.is_fallback) {
                break;
            }
        }
        before.map(|before| Showing { errors, ..before.clone() })
    }

    /// Loads what the outputs and the `Set` calls need. Everything else is dropped.
    fn load_wanted(&mut self, mut wanted: Vec<Source>) {
        wanted.splice(..0, self.sets.iter().map(|set| set.source.clone()));
        wanted.extend(self.showing.values().map(|showing| showing.source.clone()));
        if self.scenes.keep(&wanted.iter().map(|source| source.location.clone()).collect::<BTreeSet<Location>>()) {
            self.watch_files();
        }
        let first_size = self.outputs.first().and_then(|output| output.pixels);
        let screen = first_size.map_or(Surroundings::default().screen, |size| size.as_vec2());
        for source in wanted {
            let settings = self.state.settings(&source.spec, &source.name, &self.config);
            let options = self.config.import_options(settings);
            let storage = Some(paths::storage_file(&source.spec));
            self.scenes.load(&source.location, options, Surroundings { screen, is_live: true, storage });
        }
    }
}

fn answer_load(reply: Reply, error: Option<String>) {
    reply.send(error.map(Error::LoadFailed).map_or(Ok(()), Err));
}
