//! When an output draws, and when it releases the GPU.

use walld_render::SceneResources;

use super::OutputState;
use crate::power::FramePacer;
use crate::render_loop::clock::Deadline;

/// Scenes are made for this rate. A higher `fps` than both it and the panel's only means "every refresh".
const USUAL_REFRESH_HZ: f64 = 60.0;

#[derive(Default)]
pub struct Schedule {
    pub pacer: FramePacer,
    /// Whether the idle ramp has reached zero.
    pub is_parked: bool,
    pub frame_count: u64,
    last_frame_at: f64,
    /// When the drawing of the frame that awaits its callback began.
    drawing_began_at: Option<f64>,
}

impl Schedule {
    pub fn new(frame_count: u64) -> Self {
        Self { frame_count, ..Self::default() }
    }

    pub fn record_frame(&mut self, step_at: f64, drawing_began_at: f64, presented_at: f64, fps: f64) {
        self.frame_count += 1;
        self.last_frame_at = presented_at;
        self.drawing_began_at = Some(drawing_began_at);
        self.pacer.record_present(step_at, presented_at, fps);
    }

    /// Returns when the drawing of the frame began, unless the callback was late because the output was hidden.
    pub fn record_callback(&mut self, now: f64) -> Option<f64> {
        let began_at = self.drawing_began_at.take().filter(|_| !self.pacer.is_hidden());
        self.pacer.record_callback(now);
        began_at
    }
}

impl OutputState {
    pub fn deadlines(&self, release_gpu: f64) -> [Option<Deadline>; 4] {
        [
            Deadline::maybe(self.frame_due_at(), "a frame is due"),
            Deadline::maybe(self.schedule.pacer.hides_at(), "a frame callback is late"),
            Deadline::maybe(self.gpu_release_due_at(release_gpu), "time to give the GPU back"),
            Deadline::maybe(self.copy_due_at(), "time to copy the wallpaper for other programs"),
        ]
    }

    /// Returns the most frames that may be drawn in a second.
    pub fn fps(&self) -> f64 {
        self.plan.map_or(1.0, |plan| plan.fps.min(plan.fps_cap.unwrap_or(f64::MAX))).min(self.refresh_hz())
    }

    /// Returns the rate at which the scene should tick. Sprite sheets and scripts count ticks, so no cap lowers it.
    pub fn ticks_per_second(&self) -> f64 {
        self.plan.map_or(1.0, |plan| plan.fps).min(self.refresh_hz().max(USUAL_REFRESH_HZ))
    }

    /// The rate is rounded up, so that a panel of 59.95 Hz does not turn a cap of 60 into an odd one.
    fn refresh_hz(&self) -> f64 {
        self.output.refresh_hz.map_or(f64::MAX, f64::ceil)
    }

    pub fn needs_resources(&self, resources: &SceneResources) -> bool {
        // An animated image would have to be decoded from its start again.
        if resources.is_animated_image() && !self.is_stopped() {
            return true;
        }
        let will_draw = self.needs_frame() || self.layout().is_none();
        let may_draw = !self.is_hidden() || self.frame_due_at().is_some();
        self.presenter.holds_device() || (will_draw && may_draw && !self.recovery.is_failing())
    }

    pub fn awaits_first_frame(&self) -> bool {
        self.content.drawn_layout.is_none() && !self.is_stopped()
    }

    /// Returns whether the frame on screen is out of date, or will be without any new draw list.
    pub(super) fn needs_frame(&self) -> bool {
        self.layout().and_then(|layout| self.content.stale_at(layout)).is_some()
    }

    /// An output that keeps failing is left alone while the user is away.
    pub(super) fn has_given_up(&self) -> bool {
        self.schedule.is_parked && self.recovery.is_exhausted()
    }

    pub(super) fn frame_due_at(&self) -> Option<f64> {
        let layout = self.layout()?;
        // A hidden output that gets a callback takes a new scene or size, but does not follow the scene's motion.
        let is_skipped = self.is_hidden() && self.content.drawn_layout == Some(layout);
        if is_skipped || self.content.draw_list.is_none() || self.has_given_up() {
            return None;
        }
        let stale_at = self.content.stale_at(layout)?;
        Some(self.schedule.pacer.ready_at()?.max(stale_at).max(self.recovery.next_attempt_at()))
    }

    pub(super) fn gpu_release_due_at(&self, release_gpu: f64) -> Option<f64> {
        let can_release = self.presenter.holds_device() && (self.is_hidden() || !self.needs_frame());
        let delay = if self.is_stopped() { 0.0 } else { release_gpu };
        can_release.then_some(self.schedule.last_frame_at + delay)
    }
}
