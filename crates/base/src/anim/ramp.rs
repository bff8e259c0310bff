/// A smoothstep between 0 and 1 on wall time. It can be turned around half way without a jump.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ramp {
    /// How far along it is at `start`, before the smoothstep.
    from: f64,
    goal: f64,
    start: f64,
    /// For the whole way from one end to the other.
    seconds: f64,
}

impl Ramp {
    pub const UP: Self = Self { from: 1.0, goal: 1.0, start: f64::NEG_INFINITY, seconds: 0.0 };
    pub const DOWN: Self = Self { from: 0.0, goal: 0.0, ..Self::UP };

    /// Heads for one end from wherever it is at `now`.
    pub fn towards(self, rises: bool, seconds: f64, now: f64) -> Self {
        Self { from: self.progress(now), goal: rises.into(), start: now, seconds }
    }

    /// 1 for as long as this one is above 0, and 0 after that.
    pub fn gate(self) -> Self {
        if self.rises() { Self::UP } else { Self { goal: 0.0, start: self.ends_at(), ..Self::UP } }
    }

    pub fn rises(self) -> bool {
        self.goal > 0.0
    }

    pub fn ends_at(self) -> f64 {
        self.start + (self.goal - self.from).abs() * self.seconds
    }

    pub fn is_down_for_good(self, now: f64) -> bool {
        !self.rises() && now >= self.ends_at()
    }

    pub fn level(self, now: f64) -> f64 {
        smoothstep(self.progress(now))
    }

    /// When it gets to a level. For one that it never reaches, when it ends.
    pub fn reaches(self, level: f64) -> f64 {
        let progress = 0.5 - ((1.0 - 2.0 * level.clamp(0.0, 1.0)).asin() / 3.0).sin();
        let way = (progress - self.from) * if self.rises() { 1.0 } else { -1.0 };
        (self.start + way.max(0.0) * self.seconds).min(self.ends_at())
    }

    /// The level, summed over the seconds between two moments.
    pub fn area(self, since: f64, until: f64) -> f64 {
        let under_smoothstep = |progress: f64| progress.powi(3) * (1.0 - progress / 2.0);
        let before = (self.start.min(until) - since).max(0.0) * smoothstep(self.from);
        let during = (under_smoothstep(self.progress(until)) - under_smoothstep(self.progress(since))).abs();
        before + during * self.seconds + (until - self.ends_at().max(since)).max(0.0) * self.goal
    }

    fn progress(self, now: f64) -> f64 {
        match now {
            _ if now >= self.ends_at() => self.goal,
            _ if now <= self.start => self.from,
            _ => self.from + ((now - self.start) / self.seconds).copysign(self.goal - self.from),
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
    fn it_falls_by_a_smoothstep_and_turns_around_without_a_jump() {
        let falling = Ramp::UP.towards(false, 40.0, 100.0);
        assert_eq!([90.0, 110.0, 120.0, 140.0, 999.0].map(|now| falling.level(now)), [1.0, 0.84375, 0.5, 0.0, 0.0]);
        let rising = falling.towards(true, 16.0, 120.0);
        assert_eq!([120.0, 124.0, 128.0].map(|now| rising.level(now)), [0.5, 0.84375, 1.0]);
        assert!((falling.reaches(0.84375) - 110.0).abs() < 1e-9 && (rising.reaches(0.84375) - 124.0).abs() < 1e-9);
        assert!((falling.reaches(-1.0) - 140.0).abs() < 1e-9);
    }

    #[test]
    fn its_area_is_the_sum_of_its_levels() {
        let falling = Ramp::UP.towards(false, 4.0, 3.0);
        let sudden = Ramp::DOWN.towards(true, 0.0, 2.0);
        for ramp in [falling, falling.towards(true, 2.0, 6.0), falling.gate(), sudden, Ramp::UP, Ramp::DOWN] {
            let sum: f64 = (0..10_000).map(|step| ramp.level((f64::from(step) + 0.5) / 1e3) / 1e3).sum();
            assert!((ramp.area(0.0, 5.0) + ramp.area(5.0, 10.0) - sum).abs() < 1e-4, "{ramp:?}");
        }
    }
}
