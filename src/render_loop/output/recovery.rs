//! What an output does when its frames fail, or take seconds each.

use image::RgbaImage;
use walld_render::DeviceProvider;

use super::OutputState;
use crate::render_loop::presenter::FrameCallback;
use crate::render_loop::scene::ActiveScene;
use walld_base::retries::Retries;

/// A frame that keeps the GPU for this many seconds holds up the whole desktop.
const SLOW_FRAME_SECONDS: f64 = 3.0;
/// A scene whose frames stay slow rests up to this many times as long as it draws.
const MAX_REST_FACTOR: u32 = 9;

#[derive(Default)]
pub struct Recovery {
    retries: Retries,
    /// Why the last attempt to draw failed.
    error: Option<String>,
    /// Whether the picture on screen is a frame of this scene, or stands in for one.
    shows_own_picture: bool,
    /// How many frames in a row were slow.
    slow_frames: u32,
    rests_until: f64,
}

impl Recovery {
    pub fn record_success(&mut self, now: f64) {
        self.retries.record_success(now);
        self.error = None;
        self.shows_own_picture = true;
    }

    /// The first slow frame costs no rest, since a driver may have compiled shaders in it.
    pub fn record_frame_time(&mut self, seconds: f64, now: f64) {
        if seconds < SLOW_FRAME_SECONDS {
            self.slow_frames = 0;
        } else {
            self.rests_until = now + seconds * f64::from(self.slow_frames.min(MAX_REST_FACTOR));
            self.slow_frames += 1;
        }
    }

    /// Returns the time before which no frame may be drawn.
    pub fn next_attempt_at(&self) -> f64 {
        self.retries.retry_at().max(self.rests_until)
    }

    pub fn is_failing(&self) -> bool {
        self.error.is_some()
    }

    pub fn is_exhausted(&self) -> bool {
        self.retries.is_exhausted()
    }

    pub fn problem(&self) -> Option<String> {
        let too_slow =
            || format!("a frame takes over {SLOW_FRAME_SECONDS} s to draw, so the scene rests between frames");
        self.error.clone().or_else(|| (self.slow_frames > 1).then(too_slow))
    }
}

impl OutputState {
    /// Leaves the last picture on screen, and schedules a whole new frame.
    pub(super) fn record_failure(&mut self, error: &anyhow::Error, now: f64) {
        self.recovery.error = Some(format!("cannot draw on {}: {error:#}", self.output.name));
        self.recovery.retries.record_failure(now);
        self.presenter.abandon_gpu();
        self.content.forget_frame();
    }

    /// Shows the scene's preview on an output that would otherwise stay empty, or keep the scene before for good.
    /// An empty output gets the backdrop if there is no preview.
    pub(super) fn show_stand_in(&mut self, scene: &ActiveScene, devices: &DeviceProvider) {
        let is_needed = !self.has_picture() || self.recovery.is_exhausted();
        let (Some(layout), Some(plan)) = (self.layout(), self.plan) else { return };
        if self.recovery.shows_own_picture || !is_needed {
            return;
        }
        self.recovery.shows_own_picture = true;
        let [red, green, blue] = plan.theme.backdrop_rgb8();
        let backdrop = || RgbaImage::from_pixel(1, 1, [red, green, blue, u8::MAX].into());
        let preview = scene.draw_preview(devices, |size| layout.viewport(size));
        if let Some(image) = preview.or_else(|| (!self.has_picture()).then(backdrop))
            && self.presenter.present_image(&*self.shared.surface, image, FrameCallback::Skip).is_ok()
        {
            self.shared.mark_has_picture();
        }
    }
}
