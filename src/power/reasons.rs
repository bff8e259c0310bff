use std::collections::BTreeMap;

/// Why an output draws nothing. The greater wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PauseMode {
    Pause,
    /// Pause at once, and free the memory.
    Stop,
}

/// Who holds an output. Each lifts only its own hold, so a tool never undoes the user's pause.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PauseReasons(BTreeMap<String, PauseMode>);

impl PauseReasons {
    pub fn set(&mut self, reason: &str, hold: Option<PauseMode>) {
        match hold {
            Some(hold) => self.0.insert(reason.into(), hold),
            None => self.0.remove(reason),
        };
    }

    pub fn get(&self, reason: &str) -> Option<PauseMode> {
        self.0.get(reason).copied()
    }

    pub fn hold(&self) -> Option<PauseMode> {
        self.0.values().copied().max()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}
