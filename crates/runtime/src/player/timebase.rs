//! Converts real time to scene time without running a tick.

use walld_base::anim::{Ramp, WRAP_SECONDS};

/// A snapshot of a scene's clock. It gives the scene time at any later moment, even while the player sleeps.
#[derive(Debug, Clone, Copy)]
pub struct Timebase {
    /// The scene time at `real_time`.
    pub(super) scene_time: f64,
    pub(super) real_time: f64,
    /// Scene seconds per real second, while the time scale is 1.
    pub(super) rate: f64,
    pub(super) time_scale: Ramp,
}

impl Timebase {
    /// Returns a timebase that always gives `scene_time`.
    pub fn frozen_at(scene_time: f64) -> Self {
        Self { scene_time, real_time: 0.0, rate: 0.0, time_scale: Ramp::ZERO }
    }

    /// Returns the scene time at `now`.
    pub fn at(&self, now: f64) -> f64 {
        (self.scene_time + self.scene_seconds_until(now)) % WRAP_SECONDS
    }

    /// Returns how much scene time passes between the snapshot and `now`.
    pub(super) fn scene_seconds_until(&self, now: f64) -> f64 {
        self.time_scale.integral(self.real_time, now.max(self.real_time)) * self.rate
    }
}
