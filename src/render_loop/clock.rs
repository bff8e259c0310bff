//! The steady clock of the render loop, and deadlines on it.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// A distant deadline must still fit a `Duration`.
const MAX_SLEEP_SECONDS: f64 = 1e6;

/// Returns seconds on the steady clock, which stands still while the machine is suspended.
pub fn now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

/// A source of steady time in seconds: [`now`], or a test's own.
pub type Clock<'a> = &'a dyn Fn() -> f64;

/// A time at which the render loop has work to do.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Deadline {
    pub at: f64,
    /// The label in the idle trace.
    pub purpose: &'static str,
}

impl Deadline {
    pub fn maybe(at: Option<f64>, purpose: &'static str) -> Option<Self> {
        Some(Self { at: at?, purpose })
    }

    pub fn earliest(deadlines: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        deadlines.into_iter().flatten().min_by(|a, b| a.at.total_cmp(&b.at))
    }

    /// Returns how long to sleep until the deadline.
    pub fn timeout(self) -> Duration {
        Duration::from_secs_f64((self.at - now()).clamp(0.0, MAX_SLEEP_SECONDS))
    }
}
