//! Identifies an output, and matches it against the patterns of the config and of `wallctl --output`.

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// An output, as the config and the saved state know it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Monitor {
    pub connector: String,
    /// The make, model and serial number. The connector that some compositors append is left out, so that the
    /// description stays the same when the monitor is plugged in elsewhere.
    pub description: String,
}

/// The ways in which a pattern can match a monitor, the best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchRank {
    Description,
    Connector,
    Glob,
}

impl Monitor {
    pub fn new(connector: &str, description: &str) -> Self {
        let description = description.strip_suffix(&format!(" ({connector})")).unwrap_or(description);
        Self { connector: connector.into(), description: description.into() }
    }

    /// Returns how a pattern matches this monitor, if it does. Letter case does not count.
    pub fn match_rank(&self, pattern: &str) -> Option<MatchRank> {
        let is_glob_of = |name| WildMatch::new_case_insensitive(pattern).matches(name);
        if Self::new(&self.connector, pattern).description.eq_ignore_ascii_case(&self.description) {
            Some(MatchRank::Description)
        } else if pattern.eq_ignore_ascii_case(&self.connector) {
            Some(MatchRank::Connector)
        } else if is_glob_of(&self.connector) || is_glob_of(&self.description) {
            Some(MatchRank::Glob)
        } else {
            None
        }
    }
}
