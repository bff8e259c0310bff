/// A frame callback that is this late means that nobody sees the output.
const HIDDEN_AFTER: f64 = 0.1;
/// niri and COSMIC answer a covered surface about once a second. An answer this late proves nothing.
const TRICKLE_AFTER: f64 = 0.5;

/// Paces the frames of one surface by its callbacks and its cap, and tells when it is hidden.
#[derive(Debug, Clone, Copy, Default)]
pub struct FramePacer {
    /// When the callback that is still out was asked for.
    asked: Option<f64>,
    hidden: bool,
    /// The cap allows no frame before this.
    next_frame: f64,
}

impl FramePacer {
    pub fn is_hidden(&self) -> bool {
        self.hidden
    }

    /// When a frame may be presented. `None` while a callback is out, since presenting could block.
    pub fn opens_at(&self) -> Option<f64> {
        self.asked.is_none().then_some(self.next_frame)
    }

    /// When the output will count as hidden, unless its callback comes first.
    pub fn hides_at(&self) -> Option<f64> {
        self.asked.filter(|_| !self.hidden).map(|asked| asked + HIDDEN_AFTER)
    }

    /// A frame that was begun at `start` has been presented, with a callback.
    pub fn presented(&mut self, start: f64, now: f64, fps: f64) {
        self.asked = Some(now);
        // The half period of slack lets ticks at the same rate through, however they jitter.
        self.next_frame = (self.next_frame + 1.0 / fps).max(start + 0.5 / fps);
    }

    /// Whether to ask for a callback without a frame, to learn if the output is really back.
    pub fn wants_probe(&self) -> bool {
        self.hidden && self.asked.is_none()
    }

    pub fn probed(&mut self, now: f64) {
        self.asked = Some(now);
    }

    pub fn answered(&mut self, now: f64) {
        if let Some(asked) = self.asked.take() {
            self.hidden &= now - asked >= TRICKLE_AFTER;
        }
    }

    /// `is_drawing` is asked only once the callback is late. A frame still on the GPU explains that.
    pub fn check(&mut self, now: f64, is_drawing: impl FnOnce() -> bool) {
        if self.hides_at().is_some_and(|deadline| now >= deadline) {
            if is_drawing() {
                self.asked = Some(now);
            } else {
                self.hidden = true;
            }
        }
    }
}

/// Spaces out the retries of something that keeps failing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Backoff {
    failures: u32,
    retry_at: f64,
}

impl Backoff {
    pub fn fail(&mut self, now: f64) {
        self.retry_at = now + (0.1 * 2_f64.powi(self.failures as i32)).min(60.0);
        self.failures = (self.failures + 1).min(16);
    }

    /// Whether it has failed too often to try again for a picture that nobody is there to see.
    pub fn is_spent(&self) -> bool {
        self.failures >= 5
    }

    pub fn retry_at(&self) -> f64 {
        self.retry_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waiting() -> FramePacer {
        let mut pacer = FramePacer::default();
        pacer.presented(1.0, 1.0, 30.0);
        pacer
    }

    #[test]
    fn a_withheld_callback_hides_the_output_until_a_probe_is_answered() {
        let mut pacer = waiting();
        pacer.check(1.09, || false);
        assert!(!pacer.is_hidden());
        pacer.check(1.11, || false);
        assert_eq!((pacer.is_hidden(), pacer.opens_at(), pacer.hides_at()), (true, None, None));

        pacer.answered(60.0);
        assert!(pacer.wants_probe());
        pacer.probed(60.0);
        pacer.answered(60.016);
        assert!(!pacer.is_hidden());
    }

    #[test]
    fn a_trickle_of_callbacks_stays_hidden() {
        let mut pacer = waiting();
        pacer.check(1.2, || false);
        for second in 2..10 {
            pacer.answered(second.into());
            assert!(pacer.is_hidden());
            pacer.probed(second.into());
        }
    }

    #[test]
    fn a_slow_gpu_is_not_a_hidden_output() {
        let mut pacer = waiting();
        (1..20).for_each(|step| pacer.check(1.0 + 0.11 * f64::from(step), || true));
        pacer.answered(3.2);
        assert!(!pacer.is_hidden());
    }

    #[test]
    fn the_cap_holds_and_lets_ticks_at_its_own_rate_through() {
        let frames_in_ten_seconds = |ticks_per_second: u32| {
            let mut pacer = FramePacer::default();
            let mut draw = |tick: &u32| {
                let now = 1.0 + f64::from(*tick) / f64::from(ticks_per_second) + f64::from(tick % 3) * 0.002;
                let is_open = pacer.opens_at().is_some_and(|at| at <= now);
                if is_open {
                    pacer.presented(now, now, 30.0);
                    pacer.answered(now);
                }
                is_open
            };
            (0..10 * ticks_per_second).filter(&mut draw).count()
        };
        assert_eq!(frames_in_ten_seconds(30), 300);
        assert_eq!(frames_in_ten_seconds(144), 301);
    }

    #[test]
    fn retries_slow_down_to_once_a_minute() {
        let mut backoff = Backoff::default();
        let waits: Vec<_> = (0..30).map(|_| (backoff.fail(0.0), backoff.retry_at()).1).collect();
        assert_eq!((waits[0], waits[2], waits[29]), (0.1, 0.4, 60.0));
    }
}
