//! A back end without a window system, for tests.
//!
//! A test keeps the [`MemoryDisplay`] and plays the compositor's part with it: nothing is configured and no frame
//! callback is answered until the test says so. The surfaces have no window handle, so GPU frames are read back.
//! A client that breaks the protocol causes a panic.

mod backend;
mod state;

use std::sync::Arc;

use backend::MemoryBackend;
use glam::{IVec2, UVec2};
use image::RgbaImage;
use parking_lot::Mutex;
use state::State;
pub use state::{Present, SurfaceState};

use crate::backend::Backend;
use crate::event::{Event, SurfaceEvent};
use crate::output::{LogicalArea, Output, OutputId};
use crate::window::{CoveringWindow, Window};

const REFRESH_HZ: f64 = 60.0;

/// The compositor's end of the in-memory back end. Its methods identify an output by name.
#[derive(Default)]
pub struct MemoryDisplay {
    state: Arc<Mutex<State>>,
}

impl MemoryDisplay {
    /// Returns the client's end.
    pub fn connect(&self) -> Box<dyn Backend> {
        Box::new(MemoryBackend::new(self.state.clone()))
    }

    /// Plugs in a 60 Hz output of scale 1, to the right of the others.
    pub fn plug(&self, name: &str, size: UVec2) {
        let mut state = self.state.lock();
        let areas = state.outputs.iter().filter_map(|output| output.logical);
        let left = areas.map(|area| area.corner.x + area.size.x).max().unwrap_or(0);
        state.last_output_id += 1;
        let output = Output {
            id: OutputId(state.last_output_id),
            name: name.into(),
            description: format!("Monitor on {name}"),
            refresh_hz: Some(REFRESH_HZ),
            pixels: Some(size),
            logical: Some(LogicalArea { corner: IVec2::new(left, 0), size: size.as_ivec2() }),
        };
        state.outputs.push(output.clone());
        state.events.push(Event::Output(output));
    }

    pub fn unplug(&self, name: &str) {
        let mut state = self.state.lock();
        if let Some(index) = state.outputs.iter().position(|output| output.name == name) {
            let output = state.outputs.remove(index);
            state.events.push(Event::OutputRemoved(output.id));
        }
    }

    /// Gives each new surface the size of its output.
    pub fn configure_surfaces(&self) {
        let State { surfaces, events, .. } = &mut *self.state.lock();
        for (&id, surface) in surfaces.iter_mut().filter(|(_, surface)| !surface.is_configured) {
            surface.is_configured = true;
            events.push(Event::Surface(id, SurfaceEvent::Configured));
        }
    }

    /// Answers the pending frame callback of each output that `is_visible` accepts.
    pub fn answer_frame_callbacks(&self, is_visible: impl Fn(&str) -> bool) {
        let State { surfaces, events, .. } = &mut *self.state.lock();
        for (&id, surface) in surfaces {
            if surface.awaits_callback && is_visible(&surface.output) {
                surface.awaits_callback = false;
                events.push(Event::Surface(id, SurfaceEvent::FrameDone));
            }
        }
    }

    pub fn close_surface(&self, output: &str) {
        let State { surfaces, events, .. } = &mut *self.state.lock();
        if let Some((&id, _)) = surfaces.iter().find(|(_, surface)| surface.output == output) {
            events.push(Event::Surface(id, SurfaceEvent::Closed));
        }
    }

    /// Sets the covering windows. The client learns of them only while it subscribes to them.
    pub fn set_covering_windows(&self, windows: Vec<CoveringWindow>) {
        self.state.lock().actual.covering_windows = windows;
    }

    /// Sets the windows in view. The client learns of them only while it subscribes to them.
    pub fn set_windows(&self, windows: Vec<Window>) {
        self.state.lock().actual.windows = windows;
    }

    /// Returns the copies of their picture that the surfaces have been given. They take some after the first call.
    pub fn take_copies(&self) -> Vec<RgbaImage> {
        std::mem::take(self.state.lock().copies.get_or_insert_default())
    }

    /// Sets whether the user is away. The client learns of it only while it subscribes with an idle time.
    pub fn set_idle(&self, is_idle: bool) {
        self.state.lock().actual.is_idle = is_idle;
    }

    pub fn set_locked(&self, is_locked: bool) {
        self.state.lock().events.push(Event::Locked(is_locked));
    }

    /// Returns whether the client has events to take, which would wake a real one.
    pub fn has_events(&self) -> bool {
        !self.state.lock().events.is_empty()
    }

    /// Returns the topmost surface on an output that has a picture, or else any that is there.
    pub fn surface(&self, output: &str) -> Option<SurfaceState> {
        self.surfaces(output).into_iter().max_by_key(|surface| surface.image.is_some())
    }

    /// Returns the surfaces on an output, oldest first.
    pub fn surfaces(&self, output: &str) -> Vec<SurfaceState> {
        self.state.lock().surfaces.values().filter(|surface| surface.output == output).cloned().collect()
    }

    /// Makes the surfaces that exist now ask to be replaced.
    pub fn ask_for_new_surfaces(&self) {
        for surface in self.state.lock().surfaces.values_mut() {
            surface.needs_replacing = true;
        }
    }

    /// Returns the presents on all outputs since the last call, oldest first.
    pub fn take_presents(&self) -> Vec<Present> {
        std::mem::take(&mut self.state.lock().presents)
    }
}
