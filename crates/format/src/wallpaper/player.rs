//! How a wallpaper asks to be played: the settings of a Workshop preset, or of an entry in one of GNOME's lists.

use glam::Vec2;
use walld_base::limits;
use walld_base::options::{Fit, Framing};

use crate::json::{JsonExt, Value};
use crate::project::PropertyDefinition;

/// Wallpaper Engine's own volume, at which a wallpaper is as loud as walld's volume says.
const NORMAL_VOLUME: f64 = 50.0;

/// What the user chooses, or the config says, wins over each of these.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PlayerSettings {
    pub framing: Framing,
    pub is_mirrored: bool,
    pub speed: f64,
    /// From 0 to 1. A wallpaper cannot be louder than the user's volume.
    pub gain: f32,
}

impl Default for PlayerSettings {
    fn default() -> Self {
        Self { framing: Framing::default(), is_mirrored: false, speed: 1.0, gain: 1.0 }
    }
}

impl PlayerSettings {
    /// A preset has these among the values of the properties. A property of the same key takes the value instead.
    pub(super) fn of_preset(values: &[(String, Value)], properties: &[PropertyDefinition]) -> Self {
        let value = |wanted: &str| {
            let is_property = properties.iter().any(|property| property.key.eq_ignore_ascii_case(wanted));
            values.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted) && !is_property).map(|(_, value)| value)
        };
        let number = |key| value(key).and_then(JsonExt::to_number).filter(|number| number.is_finite());
        let fraction = |key| number(key).map_or(0.5, |percent| (percent as f32 / 100.0).clamp(0.0, 1.0));
        let (along, free) =
            (Vec2::splat(fraction("alignmentposition")), Vec2::new(fraction("alignmentx"), fraction("alignmenty")));
        let zoom = number("alignmentz").map_or(1.0, |percent| (percent as f32 / 100.0).clamp(0.1, 2.0));
        let framing = match number("alignment").unwrap_or(0.0) as u8 {
            1 => Framing::new(Fit::Contain, along, 1.0),
            2 => Fit::Stretch.into(),
            3 => Framing::new(Fit::Center, free, 1.0),
            4 => Framing::new(Fit::Cover, free, zoom),
            _ => Framing::new(Fit::Cover, along, 1.0),
        };
        Self {
            framing,
            is_mirrored: value("alignmentfliph").and_then(JsonExt::to_flag).unwrap_or(false),
            speed: number("rate").map_or(1.0, |percent| (percent / 100.0).clamp(0.0, limits::SPEED)),
            gain: number("volume").map_or(1.0, |volume| (volume / NORMAL_VOLUME).clamp(0.0, 1.0) as f32),
        }
    }

    /// The wallpaper's own position and zoom hold only with its own fit.
    pub fn framing_with(&self, chosen: Option<Fit>) -> Framing {
        chosen.filter(|fit| *fit != self.framing.fit).map_or(self.framing, Framing::from)
    }
}
