//! A scene as the library lists it.

use serde::{Deserialize, Serialize};

/// A line of `wallctl list`. `--json` prints this type, so the names and the order of its fields are fixed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Listing {
    pub name: String,
    pub title: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// A bundled scene has no path.
    pub path: Option<String>,
    pub preview: Option<String>,
    pub supported: bool,
    /// See [`SceneRef::spec`](super::SceneRef::spec).
    pub spec: String,
    pub source: LibraryTier,
    pub favourite: bool,
}

/// Where a scene comes from. Of two scenes with the same name, the one in the earlier tier wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LibraryTier {
    User,
    Bundled,
    Steam,
    Desktop,
}
