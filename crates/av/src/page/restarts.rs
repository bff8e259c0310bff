//! Decides when a page that has failed is started again, and when it is given up.

/// The wait before each further start. A page that fails once more than there are waits is given up.
const WAIT_SECONDS: [f64; 3] = [1.0, 2.0, 4.0];
/// A page that has run for this long before it fails starts with a clean record. A slow leak so never ends it.
const STABLE_SECONDS: f64 = 600.0;

#[derive(Debug, Default)]
pub struct Restarts {
    failures: usize,
    failed_at: f64,
    started_at: f64,
}

impl Restarts {
    pub fn record_start(&mut self, now: f64) {
        self.started_at = now;
    }

    pub fn record_failure(&mut self, now: f64) {
        self.failures = if now - self.started_at < STABLE_SECONDS { self.failures + 1 } else { 1 };
        self.failed_at = now;
    }

    /// Returns `None` once the page has been given up.
    pub fn may_start_at(&self) -> Option<f64> {
        match self.failures {
            0 => Some(0.0),
            failures => Some(self.failed_at + WAIT_SECONDS.get(failures - 1)?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the waits between runs that each last `seconds`.
    fn waits(seconds: f64) -> Vec<f64> {
        let mut restarts = Restarts::default();
        let run = |_| {
            let start = restarts.may_start_at()?;
            restarts.record_start(start);
            restarts.record_failure(start + seconds);
            Some(restarts.may_start_at()? - start - seconds)
        };
        (0..5).map_while(run).collect()
    }

    #[test]
    fn a_page_that_keeps_failing_is_given_up_and_one_that_seldom_fails_is_not() {
        assert_eq!(waits(30.0), [1.0, 2.0, 4.0]);
        assert_eq!(waits(3600.0), [1.0; 5]);
    }
}
