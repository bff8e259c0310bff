use std::collections::BTreeMap;

use crate::power::{PauseMode, PauseReasons};

/// The pauses and stops that were asked for. They outlast a replug, but not the daemon.
#[derive(Default)]
pub struct Holds {
    /// For the outputs that no call has singled out, and those plugged in later.
    common: PauseReasons,
    by_connector: BTreeMap<String, PauseReasons>,
}

impl Holds {
    pub fn of(&self, connector: &str) -> &PauseReasons {
        self.by_connector.get(connector).unwrap_or(&self.common)
    }

    pub fn set(&mut self, connector: &str, reason: &str, hold: Option<PauseMode>) {
        self.by_connector.entry(connector.into()).or_insert_with(|| self.common.clone()).set(reason, hold);
    }

    pub fn set_for_all(&mut self, reason: &str, hold: Option<PauseMode>) {
        self.by_connector.values_mut().chain([&mut self.common]).for_each(|reasons| reasons.set(reason, hold));
    }

    /// Lifts a reason wherever it is that kind of hold.
    pub fn lift_for_all(&mut self, reason: &str, hold: PauseMode) {
        let all = self.by_connector.values_mut().chain([&mut self.common]);
        all.filter(|reasons| reasons.get(reason) == Some(hold)).for_each(|reasons| reasons.set(reason, None));
    }
}
