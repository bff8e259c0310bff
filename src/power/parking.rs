//! What scenes do while nobody is at the computer.

use walld_base::anim::Ramp;
use walld_base::options::IdleBehavior;

/// A fade moves in steps of at least half an 8-bit level.
const MIN_VISIBLE_FADE: f64 = 0.5 / 255.0;

/// The config's `[idle]` section. All times are in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct IdleTimes {
    /// The time without input before parking begins. Zero means never.
    pub after: f64,
    pub slow_down: f64,
    pub speed_up: f64,
    /// The time without a frame before the GPU is released.
    pub release_gpu: f64,
}

impl Default for IdleTimes {
    fn default() -> Self {
        Self { after: 300.0, slow_down: 40.0, speed_up: 15.0, release_gpu: 30.0 }
    }
}

/// The ramp that all outputs share. It is up while the user is there, and down once the scenes are parked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct IdleRamp(Ramp);

impl Default for IdleRamp {
    fn default() -> Self {
        Self(Ramp::ONE)
    }
}

impl IdleRamp {
    pub fn set_idle(&mut self, is_idle: bool, times: &IdleTimes, now: f64) {
        if is_idle == self.0.is_rising() {
            let seconds = if is_idle { times.slow_down } else { times.speed_up };
            self.0 = self.0.towards(!is_idle, seconds, now);
        }
    }

    pub fn parks_at(self) -> Option<f64> {
        (!self.0.is_rising()).then(|| self.0.end_time())
    }

    pub fn is_parked(self, now: f64) -> bool {
        self.0.has_reached_zero(now)
    }

    /// Returns the factor of a scene's time. A scene that fades keeps its full speed for as long as it shows.
    pub fn time_scale(self, idle: IdleBehavior) -> Ramp {
        match idle {
            IdleBehavior::Freeze => self.0,
            IdleBehavior::Fade => self.0.to_step(),
        }
    }

    /// Returns how much of a scene shows over the backdrop.
    pub fn fade(self, idle: IdleBehavior) -> Ramp {
        match idle {
            IdleBehavior::Freeze => Ramp::ONE,
            IdleBehavior::Fade => self.0,
        }
    }
}

/// Returns when a fade that was last drawn at the level `drawn` needs its next frame.
pub fn next_fade_step(fade: Ramp, drawn: f64) -> Option<f64> {
    let (goal, step) = if fade.is_rising() { (1.0, MIN_VISIBLE_FADE) } else { (0.0, -MIN_VISIBLE_FADE) };
    if drawn == goal {
        None
    } else if (goal - drawn).abs() <= MIN_VISIBLE_FADE {
        Some(fade.end_time())
    } else {
        Some(fade.time_at_value(drawn + step))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn idle_since_100() -> IdleRamp {
        let mut ramp = IdleRamp::default();
        ramp.set_idle(true, &IdleTimes::default(), 100.0);
        ramp.set_idle(true, &IdleTimes::default(), 110.0);
        ramp
    }

    #[test]
    fn a_freeze_scene_coasts_to_a_stop_in_full_view() {
        let ramp = idle_since_100();
        assert_eq!(
            [100.0, 120.0, 140.0].map(|now| ramp.time_scale(IdleBehavior::Freeze).value_at(now)),
            [1.0, 0.5, 0.0]
        );
        assert_eq!(ramp.fade(IdleBehavior::Freeze).value_at(140.0), 1.0);
        assert_eq!([139.9, 140.0].map(|now| ramp.is_parked(now)), [false, true]);
    }

    #[test]
    fn a_fade_scene_is_at_full_speed_whenever_it_shows() {
        let mut ramp = idle_since_100();
        let both = |ramp: IdleRamp, now| {
            [ramp.time_scale(IdleBehavior::Fade).value_at(now), ramp.fade(IdleBehavior::Fade).value_at(now)]
        };
        assert_eq!([120.0, 140.0].map(|now| both(ramp, now)), [[1.0, 0.5], [0.0, 0.0]]);
        ramp.set_idle(false, &IdleTimes::default(), 500.0);
        assert_eq!([500.0, 507.5, 515.0].map(|now| both(ramp, now)), [[1.0, 0.0], [1.0, 0.5], [1.0, 1.0]]);
    }

    #[test]
    fn a_fade_draws_only_steps_that_show_and_ends_on_the_bare_backdrop() {
        let fade = idle_since_100().fade(IdleBehavior::Fade);
        let mut drawn = 1.0;
        let mut frames = 0;
        while let Some(now) = next_fade_step(fade, drawn) {
            drawn = fade.value_at(now);
            frames += 1;
        }
        assert!(drawn == 0.0 && (509..=511).contains(&frames), "{frames}");
    }
}
