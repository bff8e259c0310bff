use serde::{Deserialize, Serialize};

/// For an `unmute` that comes before any volume.
const USUAL_LEVEL: u32 = 50;

/// Silent until the user asks for sound.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Volume {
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

    /// Also lifts a mute, unless it is a step down.
    pub fn set(&mut self, value: i32, relative: bool) {
        let level = if relative { self.level() } else { 0 }.saturating_add_signed(value).min(Self::FULL);
        *self = Self { level: Some(level), muted: self.is_muted() && value < 0 };
    }

    pub fn set_muted(&mut self, muted: bool) {
        *self = Self { level: self.level.or((!muted).then_some(USUAL_LEVEL)), muted };
    }
}
