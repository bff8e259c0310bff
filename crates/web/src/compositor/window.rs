//! The browser's one window: the size that it is given, and what it has drawn. Any other window is never shown.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use walld_av::page::protocol::Controls;
use wayland_protocols::wp::fractional_scale::v1::server::wp_fractional_scale_v1::WpFractionalScaleV1;
use wayland_protocols::wp::presentation_time::server::wp_presentation_feedback::{Kind, WpPresentationFeedback};
use wayland_protocols::xdg::shell::server::xdg_surface::XdgSurface;
use wayland_protocols::xdg::shell::server::xdg_toplevel::{State, XdgToplevel};
use wayland_server::Resource;
use wayland_server::protocol::wl_buffer::WlBuffer;
use wayland_server::protocol::wl_callback::WlCallback;
use wayland_server::protocol::wl_output::{Mode, Subpixel, Transform, WlOutput};
use wayland_server::protocol::wl_surface::WlSurface;

/// Wayland's scales count in 120ths.
const SCALE_STEPS: f32 = 120.0;

pub struct Window {
    controls: Controls,
    outputs: Vec<WlOutput>,
    scales: Vec<WpFractionalScaleV1>,
    toplevel: Option<Toplevel>,
    last_serial: u32,
    pub acknowledged_serial: u32,
    /// The latest buffer that has not been passed on, and all that waits for its presentation.
    pub committed: Commit,
}

pub struct Toplevel {
    pub surface: WlSurface,
    pub xdg_surface: XdgSurface,
    pub role: XdgToplevel,
}

#[derive(Default)]
pub struct Commit {
    pub buffer: Option<WlBuffer>,
    pub callbacks: Vec<WlCallback>,
    pub feedbacks: Vec<WpPresentationFeedback>,
}

impl Window {
    pub fn new(controls: Controls) -> Self {
        Self {
            controls,
            outputs: Vec::new(),
            scales: Vec::new(),
            toplevel: None,
            last_serial: 0,
            acknowledged_serial: 0,
            committed: Commit::default(),
        }
    }

    pub fn period(&self) -> Duration {
        Duration::from_secs_f64(self.controls.fps.recip())
    }

    pub fn set_controls(&mut self, controls: Controls) {
        let old = std::mem::replace(&mut self.controls, controls);
        if (old.size, old.scale, old.fps) != (controls.size, controls.scale, controls.fps) {
            self.configure();
        }
    }

    pub fn add_output(&mut self, output: WlOutput) {
        self.outputs.push(output);
        self.configure();
    }

    pub fn add_scale(&mut self, scale: WpFractionalScaleV1) {
        scale.preferred_scale(self.preferred_scale());
        self.scales.retain(Resource::is_alive);
        self.scales.push(scale);
    }

    pub fn add_toplevel(&mut self, toplevel: Toplevel) {
        if self.toplevel.as_ref().is_none_or(|first| !first.role.is_alive()) {
            self.outputs.iter().for_each(|output| toplevel.surface.enter(output));
            self.toplevel = Some(toplevel);
            self.configure();
        }
    }

    pub fn commit(&mut self, surface: &WlSurface, new: Commit) {
        if self.toplevel.as_ref().is_none_or(|toplevel| toplevel.surface != *surface) {
            new.buffer.iter().for_each(WlBuffer::release);
            return new.feedbacks.iter().for_each(WpPresentationFeedback::discarded);
        }
        if let Some(buffer) = new.buffer
            && let Some(skipped) = self.committed.buffer.replace(buffer.clone()).filter(|skipped| *skipped != buffer)
        {
            skipped.release();
        }
        self.committed.callbacks.extend(new.callbacks);
        self.committed.feedbacks.extend(new.feedbacks);
    }

    /// Returns whether the browser has taken on the size that it was last given.
    pub fn has_size(&self) -> bool {
        self.toplevel.is_some() && self.acknowledged_serial == self.last_serial
    }

    pub fn awaits_refresh(&self) -> bool {
        !self.committed.callbacks.is_empty() || !self.committed.feedbacks.is_empty()
    }

    /// Lets the browser draw again. It takes the period for that of its screen, and so times its animations by it.
    pub fn refresh(&mut self, late_by: Duration) {
        let now = Duration::try_from(clock_gettime(ClockId::Monotonic)).unwrap_or_default();
        let (time, period) = (now.saturating_sub(late_by), self.period().as_nanos() as u32);
        for feedback in self.committed.feedbacks.drain(..) {
            let seconds = time.as_secs();
            feedback.presented((seconds >> 32) as u32, seconds as u32, time.subsec_nanos(), period, 0, 0, Kind::Vsync);
        }
        self.committed.callbacks.drain(..).for_each(|callback| callback.done(time.as_millis() as u32));
    }

    fn preferred_scale(&self) -> u32 {
        (self.controls.scale * SCALE_STEPS).round().max(1.0) as u32
    }

    fn configure(&mut self) {
        let [width, height] = self.controls.size.map(|side| side as i32);
        for output in &self.outputs {
            output.geometry(0, 0, 0, 0, Subpixel::None, "walld".into(), "wallpaper".into(), Transform::Normal);
            output.mode(Mode::Current, width, height, (1000.0 * self.controls.fps) as i32);
            output.scale(1);
            output.done();
        }
        self.scales.iter().for_each(|scale| scale.preferred_scale(self.preferred_scale()));
        if let Some(Toplevel { xdg_surface, role, .. }) = &self.toplevel {
            let states = [State::Fullscreen, State::Activated].map(|state| u32::from(state).to_ne_bytes());
            role.configure(width, height, states.concat());
            self.last_serial += 1;
            xdg_surface.configure(self.last_serial);
        }
    }
}
