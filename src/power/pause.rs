//! The ways to pause an output, and the reasons that were given.

use std::collections::BTreeMap;

/// How an output is paused. Where several modes apply, the greatest wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PauseMode {
    /// The scene eases to a stop.
    Pause,
    /// The scene stops at once, and its memory is freed.
    Stop,
}

/// The pauses of one output, by reason. A caller lifts only its own reason, so a tool never undoes the user's pause.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PauseReasons(BTreeMap<String, PauseMode>);

impl PauseReasons {
    pub fn set(&mut self, reason: &str, pause: Option<PauseMode>) {
        match pause {
            Some(pause) => self.0.insert(reason.into(), pause),
            None => self.0.remove(reason),
        };
    }

    pub fn get(&self, reason: &str) -> Option<PauseMode> {
        self.0.get(reason).copied()
    }

    pub fn strongest(&self) -> Option<PauseMode> {
        self.0.values().copied().max()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}
