//! Keeps feedback effects running for a while after everything else has stopped.
//!
//! An effect that reads its own previous frame may go on changing with no new input, and only the GPU could tell when
//! it has stopped. So such an effect counts as settled after a fixed number of ticks without any other change.

const SETTLING_TICKS: u32 = 240;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct FeedbackCountdown {
    /// The number of ticks in which the effects have run.
    frame: u32,
    ticks_left: u32,
    /// The state's revision after the last step. `None` before the first.
    last_revision: Option<u64>,
}

impl FeedbackCountdown {
    /// Restarts the countdown if anything else has changed, and increases `revision` while the countdown runs.
    pub fn step(&mut self, revision: &mut u64) {
        let is_unchanged = self.last_revision == Some(*revision);
        self.ticks_left = if is_unchanged { self.ticks_left.saturating_sub(1) } else { SETTLING_TICKS };
        if self.ticks_left > 0 {
            self.frame = self.frame.wrapping_add(1);
            *revision += 1;
        }
        self.last_revision = Some(*revision);
    }

    pub fn is_settling(self) -> bool {
        self.ticks_left > 0 || self.last_revision.is_none()
    }

    pub fn frame(self) -> u32 {
        self.frame
    }
}
