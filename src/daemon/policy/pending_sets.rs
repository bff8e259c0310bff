//! The `Set` calls that wait for their scenes. Each becomes a choice only once its scene has loaded, so a call that
//! fails loses nothing.
//!
//! No call waits for another, yet the choices end up as if the calls had finished in the order in which they came.

use walld_base::options::TransitionSetting;

use super::context::Context;
use super::outputs::Targets;
use super::playlists::Playlists;
use super::preferences::Preferences;
use super::scenes::SceneStore;
use super::set_choice::SetChoice;
use crate::config::Monitor;
use crate::dbus::{Error, FramingOptions, Reply, SetOptions};
use crate::library::SceneRef;
use crate::paths;
use crate::playlist::PlaylistKey;

/// The oldest call comes first.
#[derive(Default)]
pub struct PendingSets(Vec<PendingSet>);

struct PendingSet {
    number: u64,
    choice: SetChoice,
    targets: Targets,
    options: SetOptions,
    reply: Reply,
    /// The choices of the later calls that have finished already. They are made again after this one's.
    overtaken_by: Vec<Commit>,
}

/// The change that a call makes to the state.
#[derive(Clone)]
struct Commit {
    number: u64,
    spec: String,
    /// `None` for a playlist.
    scene: Option<SceneRef>,
    targets: Targets,
    framing: FramingOptions,
    span: Option<bool>,
}

pub struct FinishedSet {
    pub targets: Targets,
    pub transition: Vec<TransitionSetting>,
    /// What the call has chosen, unless it has failed or has gone back to an earlier wallpaper.
    pub new_spec: Option<String>,
    pub reply: Reply,
    /// Why the scene did not load.
    pub error: Option<String>,
}

impl PendingSets {
    pub fn choices(&self) -> impl Iterator<Item = &SetChoice> {
        self.0.iter().map(|set| &set.choice)
    }

    pub fn choices_with_targets(&self) -> impl Iterator<Item = (&SetChoice, &Targets)> {
        self.0.iter().map(|set| (&set.choice, &set.targets))
    }

    /// Returns the scene that the latest call for a monitor waits for, once that is known.
    pub fn loading_for(&self, monitor: &Monitor, preferences: &Preferences, playlists: &Playlists) -> Option<SceneRef> {
        self.0.iter().rfind(|set| set.targets.monitors.contains(monitor))?.choice.scene(preferences, playlists)?.ok()
    }

    /// Returns whether a part of the call with this reply still waits. `Back` has one for each wallpaper.
    pub fn has_part_of(&self, reply: &Reply) -> bool {
        self.0.iter().any(|set| set.reply.is_same_as(reply))
    }

    pub fn push(&mut self, choice: SetChoice, targets: Targets, options: SetOptions, reply: Reply) {
        let numbers =
            self.0.iter().flat_map(|set| set.overtaken_by.iter().map(|later| later.number).chain([set.number]));
        let number = numbers.max().map_or(0, |last| last + 1);
        self.0.push(PendingSet { number, choice, targets, options, reply, overtaken_by: Vec::new() });
    }

    /// Goes on finding what each call means. A call whose name is good supersedes the earlier ones that chose something
    /// else for none but its outputs.
    pub fn resolve(
        &mut self,
        preferences: &mut Preferences,
        playlists: &Playlists,
        scenes: &mut SceneStore,
        cx: &mut Context,
    ) {
        for mut set in std::mem::take(&mut self.0) {
            match set.choice.advance(preferences, playlists, scenes, cx) {
                Ok(is_newly_resolved) => {
                    if is_newly_resolved {
                        self.supersede(&set, cx);
                    }
                    self.0.push(set);
                }
                Err(error) => cx.reply(set.reply, Err(error)),
            }
        }
    }

    /// Removes a call whose scene has loaded or failed, and records its choice. `present` is every monitor that is
    /// plugged in.
    pub fn pop_finished(
        &mut self,
        preferences: &mut Preferences,
        playlists: &Playlists,
        scenes: &SceneStore,
        present: &[Monitor],
    ) -> Option<FinishedSet> {
        let outcome = |set: &PendingSet| match set.choice.scene(preferences, playlists)? {
            Ok(scene) => Some(scenes.get(&scene.location).filter(|state| state.is_settled())?.error.clone()),
            Err(error) => Some(Some(error)),
        };
        let (index, error) = self.0.iter().enumerate().find_map(|(index, set)| Some((index, outcome(set)?)))?;
        let PendingSet { number, choice, targets, options, reply, overtaken_by } = self.0.remove(index);
        if let (Some(spec), None) = (choice.spec(), &error) {
            let scene = if let SetChoice::Scene(scene) = &choice { Some(scene.clone()) } else { None };
            let commit =
                Commit { number, spec, scene, targets: targets.clone(), framing: options.framing, span: options.span };
            for commit in [&commit].into_iter().chain(&overtaken_by) {
                commit.apply(preferences, present);
            }
            for earlier in &mut self.0[..index] {
                earlier.overtaken_by.retain(|other| !commit.undoes(other));
                earlier.overtaken_by.push(commit.clone());
                earlier.overtaken_by.sort_by_key(|commit| commit.number);
            }
        }
        let new_spec = choice.spec().filter(|_| error.is_none() && !options.goes_back);
        Some(FinishedSet { targets, transition: options.transition, new_spec, reply, error })
    }

    fn supersede(&mut self, later: &PendingSet, cx: &mut Context) {
        let spec = later.choice.spec();
        let message = format!(
            "\"{}\" was chosen before this scene had loaded",
            PlaylistKey::name_in(spec.as_deref().unwrap_or_default())
        );
        for earlier in self.0.extract_if(.., |set| later.targets.covers(&set.targets) && set.choice.spec() != spec) {
            cx.reply(earlier.reply, Err(Error::Superseded(message.clone())));
        }
    }
}

impl Commit {
    /// Returns whether nothing is left of `other` after this one.
    fn undoes(&self, other: &Self) -> bool {
        let undoes_framing =
            other.framing.is_empty() || (self.spec == other.spec && self.framing.covers(&other.framing));
        self.number > other.number && self.targets.covers(&other.targets) && undoes_framing
    }

    fn apply(&self, preferences: &mut Preferences, present: &[Monitor]) {
        let Self { spec, targets, .. } = self;
        preferences.choose_framing(spec, self.scene.as_ref(), &self.framing, targets);
        let (state, config) = (&mut preferences.state, &preferences.config_state.baseline);
        state.crashes.release(spec);
        state.forget_old_pictures_in(&paths::piped_folder());
        targets.choose(&mut state.scene, spec.clone(), config);
        if targets.is_all {
            state.span = Default::default();
        } else {
            targets.monitors.iter().for_each(|monitor| state.span.forget(monitor, present));
        }
        if let Some(span) = self.span {
            targets.choose(&mut state.span, span, config);
        }
    }
}
