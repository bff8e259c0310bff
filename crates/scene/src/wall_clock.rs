//! The date and the time of day, which shaders, particles and scripts can read.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

const SECONDS_PER_DAY: f64 = 86_400.0;

#[derive(Debug, Clone, Copy, Default)]
pub enum WallClock {
    #[default]
    System,
    /// Moves only with the scene's ticks, so that two runs from one start read the same times.
    Simulated(Timestamp),
}

impl WallClock {
    pub fn now(self) -> Timestamp {
        match self {
            Self::System => Timestamp::now(),
            Self::Simulated(now) => now,
        }
    }

    /// Returns the fraction of the local day that has passed: 0 at midnight, and 0.5 at noon.
    pub fn time_of_day(self) -> f64 {
        let time = TimeZone::system().to_datetime(self.now()).time();
        time.duration_since(jiff::civil::Time::midnight()).as_secs_f64() / SECONDS_PER_DAY
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        if let Self::Simulated(now) = self {
            let step = SignedDuration::try_from_secs_f64(seconds).unwrap_or_default();
            *now = now.checked_add(step).unwrap_or(*now);
        }
    }
}
