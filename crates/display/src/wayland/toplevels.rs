//! Finds out which windows fill an output, from wlr-foreign-toplevel.
//!
//! The protocol knows no workspaces, and most compositors leave a window on its output when its workspace goes out of
//! view. So a window counts as in view from when it gets the focus until another window on its output gets the focus,
//! or no window has it.

use std::collections::HashMap;
use std::sync::Arc;

use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::output::OutputState;
use smithay_client_toolkit::reexports::protocols_wlr::foreign_toplevel::v1::client::{
    zwlr_foreign_toplevel_handle_v1::{self as handle, State as WindowState, ZwlrForeignToplevelHandleV1 as Handle},
    zwlr_foreign_toplevel_manager_v1::{self as manager, ZwlrForeignToplevelManagerV1 as Manager},
};
use smithay_client_toolkit::registry::RegistryState;
use wayland_client::backend::ObjectData;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::{Connection, QueueHandle};

use super::state::State;
use crate::event::CoveringWindow;

#[derive(Default)]
pub struct Toplevels {
    /// The manager is bound only while windows are watched.
    manager: Option<Manager>,
    windows: HashMap<Handle, Window>,
    last_reported: Vec<CoveringWindow>,
}

#[derive(Default)]
struct Window {
    app_id: String,
    outputs: Vec<WlOutput>,
    states: Vec<u32>,
    is_in_view: bool,
}

impl Window {
    fn is(&self, state: WindowState) -> bool {
        self.states.contains(&state.into())
    }

    fn is_covering(&self) -> bool {
        let is_large = self.is(WindowState::Fullscreen) || self.is(WindowState::Maximized);
        self.is_in_view && is_large && !self.is(WindowState::Minimized)
    }
}

impl Toplevels {
    /// While this is enabled, every change of a window's title wakes walld.
    pub fn set_enabled(&mut self, is_enabled: bool, registry: &RegistryState, queue: &QueueHandle<State>) {
        if is_enabled && self.manager.is_none() {
            self.manager = registry.bind_one(queue, 1..=3, ToplevelListener).ok();
        } else if !is_enabled && let Some(manager) = self.manager.take() {
            for (handle, _) in self.windows.drain() {
                handle.destroy();
            }
            manager.stop();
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
            for output in names {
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

struct ToplevelListener;

impl Dispatch2<Manager, State> for ToplevelListener {
    fn event(
        &self,
        state: &mut State,
        source: &Manager,
        event: manager::Event,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        let manager::Event::Toplevel { toplevel } = event else { return };
        if state.toplevels.manager.as_ref() == Some(source) {
            state.toplevels.windows.insert(toplevel, Window::default());
        } else {
            toplevel.destroy();
        }
    }

    fn event_created_child(_: u16, queue: &QueueHandle<State>) -> Arc<dyn ObjectData> {
        queue.make_data::<Handle, _>(Self)
    }
}

impl Dispatch2<Handle, State> for ToplevelListener {
    fn event(&self, state: &mut State, source: &Handle, event: handle::Event, _: &Connection, _: &QueueHandle<State>) {
        let Some(window) = state.toplevels.windows.get_mut(source) else { return };
        match event {
            handle::Event::AppId { app_id } => window.app_id = app_id,
            handle::Event::OutputEnter { output } => window.outputs.push(output),
            handle::Event::OutputLeave { output } => window.outputs.retain(|other| *other != output),
            handle::Event::State { state } => {
                window.states = state.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
            }
            handle::Event::Closed => {
                state.toplevels.windows.remove(source);
                source.destroy();
            }
            _ => {}
        }
    }
}
