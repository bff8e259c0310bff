//! `Set` calls. Each becomes a choice only once its scene has loaded, so one that fails loses nothing.

use walld_base::options::TransitionKind;

use super::Daemon;
use crate::config::{Monitor, PLAYLIST_PREFIX};
use crate::dbus::{Error, Reply, SetOptions, SetTarget, USER_REASON};
use crate::library::SceneRef;
use crate::paths;
use crate::power::PauseMode;

pub struct PendingSet {
    /// What to remember: the scene, or a playlist.
    pub spec: String,
    /// `None` for a playlist, whose item may yet be skipped.
    scene: Option<SceneRef>,
    /// None means all, and those plugged in later.
    monitors: Vec<Monitor>,
    options: SetOptions,
    reply: Reply,
}

impl Daemon {
    pub(super) fn set(&mut self, wish: SetTarget, options: SetOptions, monitors: Vec<Monitor>, reply: Reply) {
        let (spec, scene) = match self.find_wish(wish, &options) {
            Ok(found) => found,
            Err(error) => return reply.fail(error),
        };
        if monitors.is_empty() {
            let (same, others) = self.sets.drain(..).partition(|earlier| earlier.spec == spec);
            self.sets = same;
            for PendingSet { reply, .. } in others {
                reply.fail(Error::Superseded(format!("\"{spec}\" was chosen before this scene had loaded")));
            }
        }
        self.scenes.notice_edits();
        let set = PendingSet { spec, scene, monitors, options, reply };
        self.source_of_set(&set).iter().for_each(|source| self.scenes.retry(&source.location));
        self.sets.push_back(set);
        self.decide();
    }

    pub(super) fn source_of_set(&self, set: &PendingSet) -> Result<SceneRef, String> {
        set.scene.clone().map_or_else(|| self.source_of(&set.spec), Ok)
    }

    /// Turns each `Set` whose scene is ready into a choice. Returns their transition, and their errors.
    pub(super) fn commit_sets(&mut self) -> (Option<TransitionKind>, Vec<(Reply, Option<String>)>) {
        let (mut transition, mut answers) = (None, Vec::new());
        while let Some(error) = self.sets.front().and_then(|set| self.outcome_of(set))
            && let Some(set) = self.sets.pop_front()
        {
            if error.is_none() {
                self.commit(&set);
                transition = set.options.transition;
            }
            answers.push((set.reply, error));
        }
        (transition, answers)
    }

    fn find_wish(&mut self, wish: SetTarget, options: &SetOptions) -> Result<(String, Option<SceneRef>), Error> {
        match wish {
            SetTarget::Scene(scene) => {
                self.resolve(&scene, options.folder.as_deref()).map(|source| (source.spec.clone(), Some(source)))
            }
            SetTarget::Playlist(name) => {
                let path = paths::expand(&name, options.folder.as_deref().unwrap_or(&paths::config_folder()));
                let is_folder = name.contains('/') || (self.config.playlist(&name).is_err() && path.is_dir());
                let name = if is_folder && !name.is_empty() { path.to_string_lossy().into() } else { name };
                self.scan_library();
                self.resume_playlist(&name).map_err(Error::UnknownPlaylist)?;
                Ok((format!("{PLAYLIST_PREFIX}{name}"), None))
            }
        }
    }

    /// `None` while its scene loads, and then its error.
    fn outcome_of(&self, set: &PendingSet) -> Option<Option<String>> {
        match self.source_of_set(set) {
            Ok(source) => {
                self.scenes.get(&source.location).filter(|scene| scene.is_settled()).map(|scene| scene.error.clone())
            }
            Err(error) => Some(Some(error)),
        }
    }

    fn commit(&mut self, PendingSet { spec, monitors, options, .. }: &PendingSet) {
        let (present, themed) = (self.monitors(), self.themed_monitor());
        self.theming.is_asked_for |= themed.is_some_and(|themed| monitors.is_empty() || monitors.contains(&themed));
        let (state, config) = (&mut self.state, &self.config);
        state.set_aside.remove(spec);
        if monitors.is_empty() {
            state.scene.choose_for_all(spec.clone(), config);
            state.fit.clear_outputs();
            options.fit.into_iter().for_each(|fit| state.fit.choose_for_all(fit, config));
            state.span = Default::default();
            options.span.into_iter().for_each(|span| state.span.choose_for_all(span, config));
            self.holds.lift_for_all(USER_REASON, PauseMode::Stop);
        }
        for monitor in monitors {
            state.scene.choose(spec.clone(), monitor, config);
            options.fit.into_iter().for_each(|fit| state.fit.choose(fit, monitor, config));
            state.span.forget(monitor, &present);
            options.span.into_iter().for_each(|span| state.span.choose(span, monitor, config));
            if self.holds.of(&monitor.connector).get(USER_REASON) == Some(PauseMode::Stop) {
                self.holds.set(&monitor.connector, USER_REASON, None);
            }
        }
    }
}
