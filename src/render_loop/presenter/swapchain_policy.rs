//! Decides when an output's frames are worth a swapchain.
//!
//! A swapchain saves copying each frame, but it is slow to make, and some drivers leak with each one. So a lone frame,
//! such as that of a clock, goes through shared memory.

use walld_base::retries::Retries;

/// This many frames, each soon after the one before, count as lasting motion.
const FRAMES_OF_MOTION: u32 = 5;
const MAX_GAP_SECONDS: f64 = 0.25;

#[derive(Default)]
pub struct SwapchainPolicy {
    frames_in_a_row: u32,
    last_frame_at: f64,
    pub retries: Retries,
}

impl SwapchainPolicy {
    /// Counts a frame, and returns whether it should get a swapchain. After many failures none does.
    pub fn record_frame(&mut self, now: f64) -> bool {
        let follows_closely = now - self.last_frame_at <= MAX_GAP_SECONDS;
        self.frames_in_a_row = if follows_closely { self.frames_in_a_row.saturating_add(1) } else { 1 };
        self.last_frame_at = now;
        self.frames_in_a_row >= FRAMES_OF_MOTION && self.retries.retry_at() <= now && !self.retries.is_exhausted()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lasting_motion_gets_a_swapchain() {
        let first_swapchain = |period: f64| {
            let mut policy = SwapchainPolicy::default();
            (1..100).find(|&frame| policy.record_frame(f64::from(frame) * period))
        };
        assert_eq!([1.0 / 30.0, 1.0, 60.0].map(first_swapchain), [Some(5), None, None]);
    }

    #[test]
    fn a_swapchain_that_always_fails_is_given_up() {
        let mut policy = SwapchainPolicy::default();
        let mut attempts = 0;
        for now in (0..30_000).map(|frame| f64::from(frame) / 30.0) {
            if policy.record_frame(now) {
                attempts += 1;
                policy.retries.record_failure(now);
            }
        }
        assert_eq!(attempts, 5);
    }
}
