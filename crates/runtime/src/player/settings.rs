//! The frame rate and speed at which a scene plays.

use walld_base::anim::Ramp;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PlaybackSettings {
    /// The ticks to a second.
    pub fps: f64,
    /// The most frames that are drawn of them in a second.
    pub drawn_fps: f64,
    pub speed: f64,
    /// A pause eases the scene to a stop.
    pub paused: bool,
    /// Multiplies scene time. At 0 the scene stops at once, without easing.
    pub time_scale: Ramp,
}

impl Default for PlaybackSettings {
    fn default() -> Self {
        Self { fps: 30.0, drawn_fps: f64::INFINITY, speed: 1.0, paused: false, time_scale: Ramp::ONE }
    }
}
