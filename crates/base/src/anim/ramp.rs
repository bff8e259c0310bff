//! A reversible ease between 0 and 1, for fades and for slowing a scene to a stop.

/// A smoothstep between 0 and 1, as a function of real time in seconds. It can reverse midway without a jump.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ramp {
    /// The linear progress at `start`, before the smoothstep is applied.
    from: f64,
    /// Either 0 or 1.
    target: f64,
    start: f64,
    /// The duration of a full ramp from one end to the other.
    seconds: f64,
}

impl Ramp {
    /// A ramp that is always 1.
    pub const ONE: Self = Self { from: 1.0, target: 1.0, start: f64::NEG_INFINITY, seconds: 0.0 };
    /// A ramp that is always 0.
    pub const ZERO: Self = Self { from: 0.0, target: 0.0, ..Self::ONE };

    /// Returns a ramp that starts from this one's value at `now`, and heads for 1 if `rising` or else for 0.
    pub fn towards(self, rising: bool, seconds: f64, now: f64) -> Self {
        Self { from: self.progress(now), target: rising.into(), start: now, seconds }
    }

    /// Returns a ramp that is 1 until this one has fallen to 0, and 0 from then on.
    pub fn to_step(self) -> Self {
        if self.is_rising() { Self::ONE } else { Self { target: 0.0, start: self.end_time(), ..Self::ONE } }
    }

    pub fn is_rising(self) -> bool {
        self.target > 0.0
    }

    pub fn end_time(self) -> f64 {
        self.start + (self.target - self.from).abs() * self.seconds
    }

    /// Returns whether the ramp has fallen to 0, where it stays.
    pub fn has_reached_zero(self, now: f64) -> bool {
        !self.is_rising() && now >= self.end_time()
    }

    pub fn value_at(self, now: f64) -> f64 {
        smoothstep(self.progress(now))
    }

    /// Returns the time at which the ramp reaches `value`, or the time that it ends if it never does.
    pub fn time_at_value(self, value: f64) -> f64 {
        // This is the inverse of the smoothstep.
        let progress = 0.5 - ((1.0 - 2.0 * value.clamp(0.0, 1.0)).asin() / 3.0).sin();
        let distance = (progress - self.from) * if self.is_rising() { 1.0 } else { -1.0 };
        (self.start + distance.max(0.0) * self.seconds).min(self.end_time())
    }

    /// Returns the integral of the ramp's value between two times.
    pub fn integral(self, since: f64, until: f64) -> f64 {
        let antiderivative = |progress: f64| progress.powi(3) * (1.0 - progress / 2.0);
        let before = (self.start.min(until) - since).max(0.0) * smoothstep(self.from);
        let during = (antiderivative(self.progress(until)) - antiderivative(self.progress(since))).abs();
        before + during * self.seconds + (until - self.end_time().max(since)).max(0.0) * self.target
    }

    fn progress(self, now: f64) -> f64 {
        if now >= self.end_time() {
            self.target
        } else if now <= self.start {
            self.from
        } else {
            self.from + ((now - self.start) / self.seconds).copysign(self.target - self.from)
        }
    }
}

fn smoothstep(progress: f64) -> f64 {
    progress * progress * (3.0 - 2.0 * progress)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_falls_by_a_smoothstep_and_reverses_without_a_jump() {
        let falling = Ramp::ONE.towards(false, 40.0, 100.0);
        assert_eq!([90.0, 110.0, 120.0, 140.0, 999.0].map(|now| falling.value_at(now)), [1.0, 0.84375, 0.5, 0.0, 0.0]);
        let rising = falling.towards(true, 16.0, 120.0);
        assert_eq!([120.0, 124.0, 128.0].map(|now| rising.value_at(now)), [0.5, 0.84375, 1.0]);
        assert!(
            (falling.time_at_value(0.84375) - 110.0).abs() < 1e-9
                && (rising.time_at_value(0.84375) - 124.0).abs() < 1e-9
        );
        assert!((falling.time_at_value(-1.0) - 140.0).abs() < 1e-9);
    }

    #[test]
    fn the_integral_matches_a_sum_of_samples() {
        let falling = Ramp::ONE.towards(false, 4.0, 3.0);
        let sudden = Ramp::ZERO.towards(true, 0.0, 2.0);
        for ramp in [falling, falling.towards(true, 2.0, 6.0), falling.to_step(), sudden, Ramp::ONE, Ramp::ZERO] {
            let sum: f64 = (0..10_000).map(|step| ramp.value_at((f64::from(step) + 0.5) / 1e3) / 1e3).sum();
            assert!((ramp.integral(0.0, 5.0) + ramp.integral(5.0, 10.0) - sum).abs() < 1e-4, "{ramp:?}");
        }
    }
}
