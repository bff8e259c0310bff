//! Spaces out the retries of something that keeps failing.

const FIRST_DELAY_SECONDS: f64 = 0.1;
const MAX_DELAY_SECONDS: f64 = 60.0;
/// The delay is at its maximum well before this many failures.
const MAX_COUNTED_FAILURES: u32 = 16;
const EXHAUSTED_AFTER_FAILURES: u32 = 5;

/// Doubles the delay with each failure.
#[derive(Debug, Clone, Copy, Default)]
pub struct Backoff {
    failures: u32,
    retry_at: f64,
}

impl Backoff {
    pub fn record_failure(&mut self, now: f64) {
        self.retry_at = now + (FIRST_DELAY_SECONDS * 2_f64.powi(self.failures as i32)).min(MAX_DELAY_SECONDS);
        self.failures = (self.failures + 1).min(MAX_COUNTED_FAILURES);
    }

    /// Returns whether there have been too many failures to keep trying while the user is away.
    pub fn is_exhausted(&self) -> bool {
        self.failures >= EXHAUSTED_AFTER_FAILURES
    }

    pub fn retry_at(&self) -> f64 {
        self.retry_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_slow_down_to_once_a_minute() {
        let mut backoff = Backoff::default();
        let mut waits = Vec::new();
        for _ in 0..30 {
            backoff.record_failure(0.0);
            waits.push(backoff.retry_at());
        }
        assert_eq!((waits[0], waits[2], waits[29]), (0.1, 0.4, 60.0));
    }
}
