//! The volume of all scenes, and whether they are muted.

use serde::{Deserialize, Serialize};

/// The level after an `unmute` that comes before any volume was set.
const DEFAULT_LEVEL: u32 = 50;

/// Scenes are silent until the user asks for sound.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Volume {
    /// This is `None` until the user first sets a volume or unmutes.
    level: Option<u32>,
    muted: bool,
}

impl Volume {
    pub const FULL: u32 = 100;

    pub fn level(self) -> u32 {
        self.level.unwrap_or(0).min(Self::FULL)
    }

    pub fn is_muted(self) -> bool {
        self.muted || self.level.is_none()
    }

    pub fn gain(self) -> f32 {
        if self.is_muted() { 0.0 } else { self.level() as f32 / Self::FULL as f32 }
    }

    /// Sets or changes the level. This lifts a mute, unless it is a step down.
    pub fn set(&mut self, value: i32, relative: bool) {
        let base = if relative { self.level() } else { 0 };
        self.muted = self.is_muted() && value < 0;
        self.level = Some(base.saturating_add_signed(value).min(Self::FULL));
    }

    pub fn set_muted(&mut self, muted: bool) {
        self.muted = muted;
        if !muted {
            self.level.get_or_insert(DEFAULT_LEVEL);
        }
    }
}
