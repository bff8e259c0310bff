//! The scene clock, which turns real time into scene time.

/// The longest step in seconds, so that a stall never makes the scene jump further than this.
pub const MAX_STEP: f64 = 0.25;
const MIN_STEP: f64 = 0.0001;
/// Scene time wraps to 0 after five days.
pub const WRAP_SECONDS: f64 = 432_000.0;
const MIN_SPEED: f64 = 0.1;
/// The fraction of the remaining distance that the pause ease covers in a second.
const EASE_RATE: f32 = 6.0;
/// The pause ease ends once it is this close to its target.
const EASE_SNAP_DISTANCE: f32 = 0.01;

/// The one clock that everything in a scene reads.
#[derive(Debug, Clone, Copy)]
pub struct SceneClock {
    time: f64,
    speed: f64,
    paused: bool,
    /// A factor on the speed that eases between 1 (playing) and 0 (paused).
    gain: f32,
}

impl Default for SceneClock {
    fn default() -> Self {
        Self { time: 0.0, speed: 1.0, paused: false, gain: 1.0 }
    }
}

impl SceneClock {
    #[inline]
    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn set_time(&mut self, time: f64) {
        self.time = time;
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// A speed of 0 stops the clock as a pause does.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = if speed.is_finite() { speed } else { 1.0 };
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Skips the rest of the ease into or out of a pause.
    pub fn finish_easing(&mut self) {
        self.gain = self.target_gain();
    }

    #[inline]
    pub fn is_easing(&self) -> bool {
        self.gain != self.target_gain()
    }

    /// Returns whether the clock is paused and the ease into the pause is over.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.target_gain() == 0.0 && self.gain == 0.0
    }

    /// Advances by `wall_delta` seconds of real time, and returns the step in scene seconds.
    ///
    /// `time_scale` applies after the step is clamped, so it can bring the step down to 0.
    pub fn tick(&mut self, wall_delta: f64, time_scale: f64) -> f64 {
        if self.is_stopped() {
            return 0.0;
        }
        let wall_delta = clamp_step(wall_delta);
        let target_gain = self.target_gain();
        if (self.gain - target_gain).abs() < EASE_SNAP_DISTANCE {
            self.gain = target_gain;
        } else {
            self.gain += (target_gain - self.gain) * (wall_delta as f32 * EASE_RATE).min(1.0);
        }
        let delta = self.scene_delta(wall_delta) * time_scale;
        self.time += delta;
        if self.time as f32 > WRAP_SECONDS as f32 {
            self.time = 0.0;
        }
        delta
    }

    /// Returns the scene seconds that a tick of `wall_delta` real seconds covers at the current speed and gain.
    pub fn scene_delta(&self, wall_delta: f64) -> f64 {
        clamp_step(clamp_step(wall_delta) * self.speed.max(MIN_SPEED) * f64::from(self.gain))
    }

    /// Skips `seconds` of scene time at once, after a sleep that is too long to replay tick by tick.
    pub fn skip(&mut self, seconds: f64) {
        self.time = (self.time + seconds) % WRAP_SECONDS;
    }

    fn target_gain(&self) -> f32 {
        if self.paused || self.speed == 0.0 { 0.0 } else { 1.0 }
    }
}

fn clamp_step(seconds: f64) -> f64 {
    seconds.clamp(MIN_STEP, MAX_STEP)
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const TICK: f64 = 1.0 / 60.0;

    #[test]
    fn a_pause_stops_the_clock_on_the_45th_tick() {
        let mut clock = SceneClock::default();
        clock.set_paused(true);
        let mut last_step = TICK;
        for _ in 0..44 {
            let step = clock.tick(TICK, 1.0);
            assert!(step < last_step && !clock.is_stopped());
            last_step = step;
        }
        clock.tick(TICK, 1.0);
        assert!(clock.is_stopped());
        assert_eq!(clock.tick(TICK, 1.0), 0.0);
    }

    #[test]
    fn the_first_tick_after_a_long_pause_is_at_full_speed() {
        let mut clock = SceneClock::default();
        clock.set_paused(true);
        clock.finish_easing();
        clock.set_paused(false);
        assert_eq!(clock.tick(3600.0, 1.0), MAX_STEP);
        assert_eq!(clock.tick(TICK, 1.0), TICK);
    }

    #[test]
    fn time_wraps_after_five_days() {
        let mut clock = SceneClock::default();
        clock.set_time(WRAP_SECONDS - 0.25);
        clock.tick(0.25, 1.0);
        assert_eq!(clock.time(), WRAP_SECONDS);
        // An f32 cannot tell this from 432,000 yet.
        clock.tick(0.01, 1.0);
        assert!(clock.time() > WRAP_SECONDS);
        assert_eq!(clock.tick(0.01, 1.0), 0.01);
        assert_eq!(clock.time(), 0.0);
    }

    #[test]
    fn a_speed_change_affects_only_the_next_step() {
        let mut clock = SceneClock::default();
        for _ in 0..600 {
            clock.tick(TICK, 1.0);
        }
        let before = clock.time();
        clock.set_speed(3.0);
        assert_eq!(clock.time(), before);
        clock.tick(TICK, 1.0);
        assert_eq!(clock.time(), before + 3.0 * TICK);
    }

    #[test]
    fn steps_and_speeds_are_clamped() {
        let step = |speed, wall_delta| {
            let mut clock = SceneClock::default();
            clock.set_speed(speed);
            clock.tick(wall_delta, 1.0)
        };
        assert_eq!(step(1.0, 0.0), MIN_STEP);
        assert_eq!(step(100.0, TICK), MAX_STEP);
        assert_eq!(step(0.5, 10.0), 0.125);
        assert_eq!(step(0.001, 0.25), 0.025);
        assert_eq!(step(f64::NAN, TICK), TICK);
    }

    #[test]
    fn speed_zero_is_a_pause() {
        let mut clock = SceneClock::default();
        clock.set_speed(0.0);
        for _ in 0..45 {
            clock.tick(TICK, 1.0);
        }
        assert!(clock.is_stopped());
    }

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), ..Config::default() })]

        #[test]
        fn time_is_the_sum_of_bounded_steps_whatever_is_done_to_the_clock(
            ticks in proptest::collection::vec((0.0..2.0, 0.0..100.0, 0.0..=1.0, 0..8), 1..200),
        ) {
            let mut clock = SceneClock::default();
            let mut sum = 0.0;
            for (wall_delta, speed, time_scale, call) in ticks {
                match call {
                    0 => clock.set_speed(speed),
                    1 | 2 => clock.set_paused(call == 1),
                    _ => {}
                }
                let was_stopped = clock.is_stopped();
                let step = clock.tick(wall_delta, time_scale);
                sum += step;
                assert!((0.0..=MAX_STEP).contains(&step) && !(was_stopped && step > 0.0));
                assert_eq!(clock.time(), sum);
            }
        }
    }
}
