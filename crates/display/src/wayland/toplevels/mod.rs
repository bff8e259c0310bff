//! Finds out which windows fill an output, from wlr-foreign-toplevel or from its near copy in COSMIC.
//!
//! The protocols tell of no workspaces, and most compositors leave a window on its output when its workspace goes out of
//! view. So a window counts as in view from when it gets the focus until another window on its output gets the focus,
//! or no window has it.

mod protocols;

use std::collections::HashMap;

use protocols::{cosmic, wlr};
use smithay_client_toolkit::output::OutputState;
use smithay_client_toolkit::registry::RegistryState;
use wayland_client::backend::ObjectId;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::{Proxy, QueueHandle};

use super::state::State;
use crate::window::CoveringWindow;

pub struct Toplevels {
    /// Whether a window may call itself fullscreen while it has an ordinary size. It then counts only on an output that
    /// gets no frame callbacks.
    has_windowed_fullscreen: bool,
    /// The manager is bound only while windows are watched.
    manager: Option<Owned>,
    windows: HashMap<ObjectId, Window>,
    last_reported: Vec<CoveringWindow>,
}

/// An object of either protocol, which is released when this is dropped.
struct Owned {
    id: ObjectId,
    release: Box<dyn Fn() + Send>,
}

impl Owned {
    fn new<P: Proxy + Send + 'static>(proxy: P, release: fn(&P)) -> Self {
        Self { id: proxy.id(), release: Box::new(move || release(&proxy)) }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        (self.release)();
    }
}

struct Window {
    _handle: Owned,
    app_id: String,
    outputs: Vec<WlOutput>,
    states: Vec<u32>,
    is_in_view: bool,
}

/// Both protocols give the states these numbers.
#[derive(Clone, Copy)]
enum WindowState {
    Maximized = 0,
    Minimized = 1,
    Activated = 2,
    Fullscreen = 3,
}

/// An event of a window, from either protocol.
enum Change {
    AppId(String),
    Enter(WlOutput),
    Leave(WlOutput),
    States(Vec<u8>),
    Closed,
}

impl Window {
    fn is(&self, state: WindowState) -> bool {
        self.states.contains(&(state as u32))
    }

    fn is_covering(&self) -> bool {
        let is_large = self.is(WindowState::Fullscreen) || self.is(WindowState::Maximized);
        self.is_in_view && is_large && !self.is(WindowState::Minimized)
    }
}

impl Toplevels {
    pub fn new() -> Self {
        let has_windowed_fullscreen = std::env::var_os("NIRI_SOCKET").is_some();
        Self { has_windowed_fullscreen, manager: None, windows: HashMap::new(), last_reported: Vec::new() }
    }

    /// While this is enabled, every change of a window's title wakes walld.
    pub fn set_enabled(&mut self, is_enabled: bool, registry: &RegistryState, queue: &QueueHandle<State>) {
        if !is_enabled {
            self.windows.clear();
            self.manager = None;
        } else if self.manager.is_none() {
            self.manager = wlr::bind(registry, queue).or_else(|| cosmic::bind(registry, queue));
        }
    }

    /// A manager that has been stopped may still announce a window, which is released at once.
    fn add(&mut self, manager: ObjectId, handle: Owned) {
        if self.manager.as_ref().is_some_and(|own| own.id == manager) {
            let id = handle.id.clone();
            let (app_id, outputs, states) = Default::default();
            self.windows.insert(id, Window { _handle: handle, app_id, outputs, states, is_in_view: false });
        }
    }

    fn apply(&mut self, id: ObjectId, change: Change) {
        let Some(window) = self.windows.get_mut(&id) else { return };
        match change {
            Change::AppId(app_id) => window.app_id = app_id,
            Change::Enter(output) => window.outputs.push(output),
            Change::Leave(output) => window.outputs.retain(|other| *other != output),
            Change::States(bytes) => {
                window.states = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
            }
            Change::Closed => drop(self.windows.remove(&id)),
        }
    }

    /// Returns the covering windows, if they have changed since the last call. This must be called between batches of
    /// events, because no window has the focus in the middle of a batch.
    pub fn take_change(&mut self, outputs: &OutputState, hidden_outputs: &[&str]) -> Option<Vec<CoveringWindow>> {
        self.update_windows_in_view();
        let mut covering = Vec::new();
        for window in self.windows.values().filter(|window| window.is_covering()) {
            // sway names no output for a window that opens fullscreen.
            let names: Vec<String> = if window.outputs.is_empty() {
                hidden_outputs.iter().map(|&name| name.into()).collect()
            } else {
                window.outputs.iter().filter_map(|output| outputs.info(output)?.name).collect()
            };
            let is_fullscreen = window.is(WindowState::Fullscreen);
            let is_confirmed = |name: &String| !self.has_windowed_fullscreen || hidden_outputs.contains(&name.as_str());
            for output in names.into_iter().filter(|name| !is_fullscreen || is_confirmed(name)) {
                covering.push(CoveringWindow { output, app_id: window.app_id.clone(), is_fullscreen });
            }
        }
        if covering == self.last_reported {
            return None;
        }
        self.last_reported.clone_from(&covering);
        Some(covering)
    }

    fn update_windows_in_view(&mut self) {
        let focused = self.windows.values().filter(|window| window.is(WindowState::Activated));
        let focused_outputs: Vec<_> = focused.flat_map(|window| window.outputs.clone()).collect();
        for window in self.windows.values_mut() {
            let shares_focused_output = window.outputs.iter().any(|output| focused_outputs.contains(output));
            let is_focus_elsewhere = !focused_outputs.is_empty() && !shares_focused_output;
            window.is_in_view = window.is(WindowState::Activated) || (window.is_in_view && is_focus_elsewhere);
        }
    }
}
