use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// An output, as the config and the saved state know it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Monitor {
    pub connector: String,
    /// Without the connector that some compositors append, so that it follows the monitor.
    pub description: String,
}

impl Monitor {
    pub fn new(connector: &str, description: &str) -> Self {
        let description = description.strip_suffix(&format!(" ({connector})")).unwrap_or(description);
        Self { connector: connector.into(), description: description.into() }
    }

    /// How well a pattern matches, 0 being best: by description, by connector, or as a glob of either.
    pub fn rank(&self, pattern: &str) -> Option<u8> {
        let is_glob_of = |name| WildMatch::new_case_insensitive(pattern).matches(name);
        if Self::new(&self.connector, pattern).description.eq_ignore_ascii_case(&self.description) {
            Some(0)
        } else if pattern.eq_ignore_ascii_case(&self.connector) {
            Some(1)
        } else {
            (is_glob_of(&self.connector) || is_glob_of(&self.description)).then_some(2)
        }
    }
}
