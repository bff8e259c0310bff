//! The pauses and stops that calls have asked for. They outlast a replug, but not the daemon.

use std::collections::BTreeMap;

use crate::power::{PauseMode, PauseReasons};

#[derive(Default)]
pub struct Pauses {
    /// These apply to the outputs that no call has named, including those that are plugged in later.
    common: PauseReasons,
    by_connector: BTreeMap<String, PauseReasons>,
}

impl Pauses {
    pub fn of(&self, connector: &str) -> &PauseReasons {
        self.by_connector.get(connector).unwrap_or(&self.common)
    }

    pub fn set(&mut self, connector: &str, reason: &str, pause: Option<PauseMode>) {
        self.by_connector.entry(connector.into()).or_insert_with(|| self.common.clone()).set(reason, pause);
    }

    pub fn set_for_all(&mut self, reason: &str, pause: Option<PauseMode>) {
        for reasons in self.all_mut() {
            reasons.set(reason, pause);
        }
    }

    /// Lifts a reason if it is a stop, and leaves it if it is a pause.
    pub fn lift_stop(&mut self, connector: &str, reason: &str) {
        if self.of(connector).get(reason) == Some(PauseMode::Stop) {
            self.set(connector, reason, None);
        }
    }

    pub fn lift_stop_for_all(&mut self, reason: &str) {
        for reasons in self.all_mut() {
            if reasons.get(reason) == Some(PauseMode::Stop) {
                reasons.set(reason, None);
            }
        }
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut PauseReasons> {
        self.by_connector.values_mut().chain([&mut self.common])
    }
}
