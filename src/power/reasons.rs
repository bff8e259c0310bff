use std::collections::BTreeMap;

/// Why an output draws nothing. The greater wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    Pause,
    /// Pause at once, and free the memory.
    Stop,
}

/// Who holds an output. Each lifts only its own hold, so a tool never undoes the user's pause.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reasons(BTreeMap<String, Hold>);

impl Reasons {
    pub fn set(&mut self, reason: &str, hold: Option<Hold>) {
        match hold {
            Some(hold) => self.0.insert(reason.into(), hold),
            None => self.0.remove(reason),
        };
    }

    pub fn get(&self, reason: &str) -> Option<Hold> {
        self.0.get(reason).copied()
    }

    pub fn hold(&self) -> Option<Hold> {
        self.0.values().copied().max()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}
