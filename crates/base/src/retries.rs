//! Spaces out the attempts at something that may fail again right after it has worked.

use crate::backoff::Backoff;

/// A failure that follows this many seconds of success is a new fault, and its first retry is prompt again.
const STABLE_SECONDS: f64 = 10.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Retries {
    backoff: Backoff,
    working_since: Option<f64>,
}

impl Retries {
    pub fn record_success(&mut self, now: f64) {
        self.working_since.get_or_insert(now);
    }

    pub fn record_failure(&mut self, now: f64) {
        if self.working_since.take().is_some_and(|since| now - since >= STABLE_SECONDS) {
            self.backoff = Backoff::default();
        }
        self.backoff.record_failure(now);
    }

    pub fn retry_at(&self) -> f64 {
        self.backoff.retry_at()
    }

    /// Returns whether the latest attempt was one of many failures in a short time.
    pub fn is_exhausted(&self) -> bool {
        self.working_since.is_none() && self.backoff.is_exhausted()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lasting_success_resets_the_delay() {
        let mut retries = Retries::default();
        let mut delay_after_working_for = |seconds: f64| {
            let began = retries.retry_at();
            retries.record_success(began);
            retries.record_failure(began + seconds);
            ((retries.retry_at() - began - seconds) * 10.0).round()
        };
        assert_eq!([0.0, 1.0, 9.0, 0.0, 11.0].map(&mut delay_after_working_for), [1.0, 2.0, 4.0, 8.0, 1.0]);
    }
}
