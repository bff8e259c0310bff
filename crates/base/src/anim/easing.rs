//! Easing functions, which map linear progress from 0 to 1 to eased progress.

use std::str::FromStr;

use crate::text::alternatives;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Easing {
    #[default]
    Linear,
    InQuad,
    OutQuad,
    InOutQuad,
}

impl Easing {
    pub const NAMES: [(&str, Self); 4] = [
        ("linear", Self::Linear),
        ("in-quad", Self::InQuad),
        ("out-quad", Self::OutQuad),
        ("in-out-quad", Self::InOutQuad),
    ];

    pub fn apply(self, t: f64) -> f64 {
        match self {
            Self::Linear => t,
            Self::InQuad => t * t,
            Self::OutQuad => 1.0 - (1.0 - t).powi(2),
            Self::InOutQuad if t < 0.5 => 2.0 * t * t,
            Self::InOutQuad => 1.0 - (2.0 - 2.0 * t).powi(2) / 2.0,
        }
    }

    /// Returns the linear progress that [`Self::apply`] maps to `eased`.
    pub(super) fn invert(self, eased: f64) -> f64 {
        match self {
            Self::Linear => eased,
            Self::InQuad => eased.sqrt(),
            Self::OutQuad => 1.0 - (1.0 - eased).sqrt(),
            Self::InOutQuad if eased < 0.5 => (eased / 2.0).sqrt(),
            Self::InOutQuad => 1.0 - ((1.0 - eased) / 2.0).sqrt(),
        }
    }
}

impl FromStr for Easing {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        let unknown = || format!("unknown easing {name:?}; use {}", alternatives(Self::NAMES.map(|(known, _)| known)));
        found.map(|(_, easing)| easing).ok_or_else(unknown)
    }
}
