//! Easing functions, which map linear progress from 0 to 1 to eased progress.

use std::str::FromStr;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Easing {
    #[default]
    Linear,
    InQuad,
    OutQuad,
    InOutQuad,
}

impl Easing {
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
        match name {
            "linear" => Ok(Self::Linear),
            "in-quad" => Ok(Self::InQuad),
            "out-quad" => Ok(Self::OutQuad),
            "in-out-quad" => Ok(Self::InOutQuad),
            _ => Err(format!("unknown easing {name:?}; use linear, in-quad, out-quad or in-out-quad")),
        }
    }
}
