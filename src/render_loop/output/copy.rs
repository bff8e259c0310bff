//! Renews the copy of the wallpaper that the window system keeps for other programs, where it keeps one.

use walld_render::enlarge;

use super::OutputState;

/// Each copy makes those programs repaint, so a scene that moves gives them one only this often.
const INTERVAL_SECONDS: f64 = 10.0;

#[derive(Default)]
pub struct CopySchedule {
    /// Whether a frame has been presented since the last copy.
    pub is_stale: bool,
    next_copy_at: f64,
}

impl OutputState {
    pub(super) fn copy_due_at(&self) -> Option<f64> {
        (self.copy.is_stale && self.content.transition.is_none()).then_some(self.copy.next_copy_at)
    }

    pub(super) fn renew_copy_if_due(&mut self, now: f64) {
        if self.copy_due_at().is_none_or(|at| at > now) {
            return;
        }
        self.copy = CopySchedule { is_stale: false, next_copy_at: now + INTERVAL_SECONDS };
        let result = self.presenter.snapshot().and_then(|image| match image.zip(self.size) {
            Some((image, size)) => self.shared.surface.set_copy(enlarge(image, size.pixels)),
            None => Ok(()),
        });
        if let Err(error) = result {
            tracing::warn!("cannot copy the wallpaper of {} for other programs: {error:#}", self.output.name);
        }
    }
}
