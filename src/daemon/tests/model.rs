//! A simple, independent account of what each output should show. It shares no code with the policy.

use std::collections::{BTreeMap, BTreeSet};

use super::harness::{CallId, STILLS};
use crate::power::PauseMode;

pub const OUTPUTS: [&str; 3] = ["DP-1", "DP-2", "DP-3"];
/// The playlist holds the [`STILLS`]. The fraction keeps its steps off the whole seconds at which operations begin.
pub const PLAYLIST_SECONDS: f64 = 20.003;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Choice {
    Scene(&'static str),
    Playlist,
}

/// A call goes to one output, or with `None` to all.
pub type Target = Option<&'static str>;

#[derive(Default)]
pub struct Model {
    pub plugged: BTreeSet<&'static str>,
    pub covered: BTreeSet<&'static str>,
    pub is_locked: bool,
    /// The daemon learns of windows only while a scene moves.
    pub watches_windows: bool,
    pub default_scene: &'static str,
    /// The latest choice for each target: its call, and the default scene that it was made over.
    choices: BTreeMap<Target, (CallId, Choice, &'static str)>,
    user_pauses: BTreeMap<&'static str, Option<PauseMode>>,
    playlist_index: usize,
    playlist_since: f64,
}

impl Model {
    /// A choice holds while the config is as it was then. One for all outputs ends the earlier ones for single outputs.
    pub fn choice(&self, output: &str) -> Choice {
        let for_all = self.choices.get(&None);
        let own = self.choices.iter().find(|(target, _)| **target == Some(output)).map(|(_, choice)| choice);
        let own = own.filter(|(call, ..)| for_all.is_none_or(|(other, ..)| other < call));
        let in_force = own.into_iter().chain(for_all).find(|(.., over)| *over == self.default_scene);
        in_force.map_or(Choice::Scene(self.default_scene), |&(_, choice, _)| choice)
    }

    pub fn scene_of(&self, choice: Choice) -> &'static str {
        match choice {
            Choice::Scene(name) => name,
            Choice::Playlist => STILLS[self.playlist_index].0,
        }
    }

    pub fn scene(&self, output: &str) -> &'static str {
        self.scene_of(self.choice(output))
    }

    pub fn pause(&self, output: &str) -> Option<PauseMode> {
        self.user_pause(output).or(self.is_paused_by_rule(output).then_some(PauseMode::Pause))
    }

    pub fn is_playlist_timed(&self) -> bool {
        self.plugged.iter().any(|output| {
            self.choice(output) == Choice::Playlist
                && !self.is_paused_by_rule(output)
                && self.user_pause(output) != Some(PauseMode::Stop)
        })
    }

    /// Of two calls, the one that was made later wins, whichever finishes first.
    pub fn choose(&mut self, call: CallId, target: Target, choice: Choice) {
        if self.choices.get(&target).is_none_or(|&(other, ..)| other < call) {
            self.choices.insert(target, (call, choice, self.default_scene));
        }
        for output in outputs_of(target) {
            if self.user_pause(output) == Some(PauseMode::Stop) {
                self.user_pauses.remove(output);
            }
        }
    }

    pub fn set_user_pause(&mut self, target: Target, pause: Option<PauseMode>) {
        for output in outputs_of(target) {
            self.user_pauses.insert(output, pause);
        }
    }

    pub fn plays_playlist(&self, target: Target) -> bool {
        outputs_of(target).any(|output| self.plugged.contains(output) && self.choice(output) == Choice::Playlist)
    }

    /// Moves the playlist by `steps`, and gives the new item its full time from `now`.
    pub fn step_playlist(&mut self, steps: isize, now: f64) {
        self.playlist_index = (self.playlist_index + STILLS.len()).strict_add_signed(steps) % STILLS.len();
        self.playlist_since = now;
    }

    /// A playlist that has waited takes one step at `start`, however long it waited.
    pub fn pass_time(&mut self, start: f64, end: f64) {
        while self.is_playlist_timed() && self.playlist_since + PLAYLIST_SECONDS < end {
            self.step_playlist(1, start.max(self.playlist_since + PLAYLIST_SECONDS));
        }
    }

    fn user_pause(&self, output: &str) -> Option<PauseMode> {
        self.user_pauses.get(output).copied().flatten()
    }

    fn is_paused_by_rule(&self, output: &str) -> bool {
        self.is_locked || (self.watches_windows && self.covered.contains(output))
    }
}

fn outputs_of(target: Target) -> impl Iterator<Item = &'static str> {
    OUTPUTS.into_iter().filter(move |&output| target.is_none_or(|target| target == output))
}
