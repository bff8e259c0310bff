//! Identifies an output, and matches it against the patterns of the config and of `wallctl --output`.

use serde::{Deserialize, Serialize};
use walld_base::text;
use walld_format::json::is_listed;
use wildmatch::WildMatch;

/// The kernel's names for the kinds of connector.
const CONNECTOR_KINDS: &str =
    "VGA DVI-I DVI-D DVI-A Composite SVIDEO LVDS Component DIN DP HDMI-A HDMI-B TV eDP Virtual DSI DPI SPI USB";

/// An output, as the config and the saved state know it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredMonitor")]
pub struct Monitor {
    pub connector: String,
    /// The make, model and serial number. The connector that some compositors append is left out, so that the
    /// description stays the same when the monitor is plugged in elsewhere.
    pub description: String,
}

/// The first release stored the descriptions of niri and COSMIC with their connector.
#[derive(Deserialize)]
struct StoredMonitor {
    connector: String,
    description: String,
}

impl From<StoredMonitor> for Monitor {
    fn from(stored: StoredMonitor) -> Self {
        Self::new(&stored.connector, &stored.description)
    }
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
        // wlroots has the first ending, and Smithay the second.
        let endings = [format!(" ({connector})"), format!(" - {connector}")];
        let description = endings.iter().find_map(|ending| description.strip_suffix(ending)).unwrap_or(description);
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

/// Says which monitor a pattern that matches none was likely meant for. It may just name one that is unplugged, so
/// another number or another kind of connector is no slip.
pub fn describe_near_miss(pattern: &str, monitors: &[Monitor]) -> Option<String> {
    let without_numbers = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "").to_ascii_lowercase();
    let is_connector = pattern.rsplit_once('-').is_some_and(|(kind, _)| is_listed(kind, CONNECTOR_KINDS));
    if is_connector || monitors.iter().any(|monitor| monitor.match_rank(pattern).is_some()) {
        return None;
    }
    let names = || monitors.iter().flat_map(|monitor| [monitor.connector.as_str(), &monitor.description]);
    if names().any(|name| without_numbers(name) == without_numbers(pattern)) {
        return None;
    }
    let containing = || names().find(|name| name.to_lowercase().contains(&pattern.to_lowercase()));
    let meant = text::near_miss(pattern, names()).or_else(containing).or_else(|| {
        // X11 leaves out the letter of `HDMI-A-1`.
        names().find(|name| name.replace("-A-", "-").eq_ignore_ascii_case(pattern))
    })?;
    Some(format!("there is no output \"{pattern}\"; did you mean \"{meant}\"?"))
}
