//! Paces the frames of one surface, and detects when it is hidden.

/// A frame callback that is this many seconds late means that nobody sees the output.
const HIDDEN_AFTER: f64 = 0.1;
/// niri and COSMIC answer a covered surface about once a second, so a callback this late is no proof of visibility.
const THROTTLED_CALLBACK_DELAY: f64 = 0.5;

/// Allows a frame when the last frame callback has arrived and the cap on the frame rate permits.
#[derive(Debug, Clone, Copy, Default)]
pub struct FramePacer {
    /// When the pending frame callback was requested.
    requested_at: Option<f64>,
    is_hidden: bool,
    /// The cap allows no frame before this time.
    next_frame_at: f64,
}

impl FramePacer {
    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// Returns when a frame may be presented, or `None` while a callback is pending, since presenting could block.
    pub fn ready_at(&self) -> Option<f64> {
        self.requested_at.is_none().then_some(self.next_frame_at)
    }

    /// Returns when the output will count as hidden, unless its callback comes first.
    pub fn hides_at(&self) -> Option<f64> {
        self.requested_at.filter(|_| !self.is_hidden).map(|requested_at| requested_at + HIDDEN_AFTER)
    }

    /// Records that a frame which was begun at `start` has been presented, with a request for a callback.
    pub fn record_present(&mut self, start: f64, now: f64, fps: f64) {
        self.requested_at = Some(now);
        // The half period of slack lets ticks at the same rate through, however they jitter.
        self.next_frame_at = (self.next_frame_at + 1.0 / fps).max(start + 0.5 / fps);
    }

    /// Returns whether to ask for a callback without a frame, to learn if the output is really back.
    pub fn wants_probe(&self) -> bool {
        self.is_hidden && self.requested_at.is_none()
    }

    pub fn record_probe(&mut self, now: f64) {
        self.requested_at = Some(now);
    }

    pub fn record_callback(&mut self, now: f64) {
        if let Some(requested_at) = self.requested_at.take() {
            let is_throttled = now - requested_at >= THROTTLED_CALLBACK_DELAY;
            self.is_hidden &= is_throttled;
        }
    }

    /// Marks the output as hidden if its callback is late, unless a frame that is still on the GPU explains the delay.
    pub fn update_visibility(&mut self, now: f64, is_gpu_busy: impl FnOnce() -> bool) {
        if self.hides_at().is_some_and(|deadline| now >= deadline) {
            if is_gpu_busy() {
                self.requested_at = Some(now);
            } else {
                self.is_hidden = true;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waiting() -> FramePacer {
        let mut pacer = FramePacer::default();
        pacer.record_present(1.0, 1.0, 30.0);
        pacer
    }

    #[test]
    fn a_withheld_callback_hides_the_output_until_a_probe_is_answered() {
        let mut pacer = waiting();
        pacer.update_visibility(1.09, || false);
        assert!(!pacer.is_hidden());
        pacer.update_visibility(1.11, || false);
        assert_eq!((pacer.is_hidden(), pacer.ready_at(), pacer.hides_at()), (true, None, None));

        pacer.record_callback(60.0);
        assert!(pacer.wants_probe());
        pacer.record_probe(60.0);
        pacer.record_callback(60.016);
        assert!(!pacer.is_hidden());
    }

    #[test]
    fn an_output_with_throttled_callbacks_stays_hidden() {
        let mut pacer = waiting();
        pacer.update_visibility(1.2, || false);
        for second in 2..10 {
            pacer.record_callback(second.into());
            assert!(pacer.is_hidden());
            pacer.record_probe(second.into());
        }
    }

    #[test]
    fn a_slow_gpu_is_not_a_hidden_output() {
        let mut pacer = waiting();
        for step in 1..20 {
            pacer.update_visibility(1.0 + 0.11 * f64::from(step), || true);
        }
        pacer.record_callback(3.2);
        assert!(!pacer.is_hidden());
    }

    #[test]
    fn the_cap_holds_and_lets_ticks_at_its_own_rate_through() {
        let frames_in_ten_seconds = |ticks_per_second: u32| {
            let mut pacer = FramePacer::default();
            let mut draw = |tick: &u32| {
                let now = 1.0 + f64::from(*tick) / f64::from(ticks_per_second) + f64::from(tick % 3) * 0.002;
                let is_ready = pacer.ready_at().is_some_and(|at| at <= now);
                if is_ready {
                    pacer.record_present(now, now, 30.0);
                    pacer.record_callback(now);
                }
                is_ready
            };
            (0..10 * ticks_per_second).filter(&mut draw).count()
        };
        assert_eq!(frames_in_ten_seconds(30), 300);
        assert_eq!(frames_in_ten_seconds(144), 301);
    }
}
