//! Which windows fill an output, from wlr-foreign-toplevel.
//!
//! The protocol knows no workspaces, and most compositors leave a window on its output when its
//! workspace goes out of view. So a window counts from when it gets the focus until another on its
//! output does, or none has it.

use std::collections::HashMap;
use std::sync::Arc;

use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::reexports::protocols_wlr::foreign_toplevel::v1::client::{
    zwlr_foreign_toplevel_handle_v1::{self as handle, State, ZwlrForeignToplevelHandleV1 as Handle},
    zwlr_foreign_toplevel_manager_v1::{self as manager, ZwlrForeignToplevelManagerV1 as Manager},
};
use wayland_client::backend::ObjectData;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::{Connection, QueueHandle};

use super::Shell;
use crate::CoveringWindow;

pub struct Toplevels {
    manager: Manager,
    windows: HashMap<Handle, Window>,
}

#[derive(Default)]
struct Window {
    app_id: String,
    outputs: Vec<WlOutput>,
    states: Vec<u32>,
    is_in_view: bool,
}

impl Window {
    fn is(&self, state: State) -> bool {
        self.states.contains(&state.into())
    }
}

impl Drop for Toplevels {
    fn drop(&mut self) {
        self.windows.keys().for_each(Handle::destroy);
        self.manager.stop();
    }
}

impl Shell {
    /// While it watches, every change of a window's title wakes walld.
    pub fn watch_windows(&mut self, watches: bool) {
        if watches != self.toplevels.is_some() {
            let manager = watches.then(|| self.registry.bind_one(&self.queue, 1..=3, Listed).ok()).flatten();
            self.toplevels = manager.map(|manager| Toplevels { manager, windows: HashMap::new() });
        }
    }

    /// The covers, if they have changed since the last call. Call it between batches of events,
    /// since no window has the focus in the middle of one.
    ///
    /// sway names no output for a window that opens fullscreen. Such a one is taken to be on the `hidden` ones.
    pub fn take_covers(&mut self, hidden: &[&String]) -> Option<Vec<CoveringWindow>> {
        let mut windows: Vec<_> = self.toplevels.iter_mut().flat_map(|all| all.windows.values_mut()).collect();
        let focused = windows.iter().filter(|window| window.is(State::Activated));
        let focused: Vec<_> = focused.flat_map(|window| window.outputs.clone()).collect();
        let mut covers = Vec::new();
        for window in &mut windows {
            let focus_is_elsewhere = !focused.is_empty() && !window.outputs.iter().any(|own| focused.contains(own));
            window.is_in_view = window.is(State::Activated) || (window.is_in_view && focus_is_elsewhere);
            let is_fullscreen = window.is(State::Fullscreen);
            if window.is_in_view && !window.is(State::Minimized) && (is_fullscreen || window.is(State::Maximized)) {
                let names = window.outputs.iter().filter_map(|output| self.outputs.info(output)?.name);
                let guessed = hidden.iter().filter(|_| window.outputs.is_empty()).map(|&name| name.clone());
                let cover = |output| CoveringWindow { output, app_id: window.app_id.clone(), is_fullscreen };
                covers.extend(names.chain(guessed).map(cover));
            }
        }
        (covers != self.covers).then(|| {
            self.covers.clone_from(&covers);
            covers
        })
    }
}

struct Listed;

impl Dispatch2<Manager, Shell> for Listed {
    fn event(
        &self,
        shell: &mut Shell,
        source: &Manager,
        event: manager::Event,
        _: &Connection,
        _: &QueueHandle<Shell>,
    ) {
        if let manager::Event::Toplevel { toplevel } = event {
            match shell.toplevels.as_mut().filter(|toplevels| toplevels.manager == *source) {
                Some(toplevels) => drop(toplevels.windows.insert(toplevel, Window::default())),
                None => toplevel.destroy(),
            }
        }
    }

    fn event_created_child(_: u16, queue: &QueueHandle<Shell>) -> Arc<dyn ObjectData> {
        queue.make_data::<Handle, _>(Self)
    }
}

impl Dispatch2<Handle, Shell> for Listed {
    fn event(&self, shell: &mut Shell, source: &Handle, event: handle::Event, _: &Connection, _: &QueueHandle<Shell>) {
        let Some(Toplevels { windows, .. }) = &mut shell.toplevels else { return };
        let Some(window) = windows.get_mut(source) else { return };
        match event {
            handle::Event::AppId { app_id } => window.app_id = app_id,
            handle::Event::OutputEnter { output } => window.outputs.push(output),
            handle::Event::OutputLeave { output } => window.outputs.retain(|other| *other != output),
            handle::Event::State { state } => {
                window.states = state.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
            }
            handle::Event::Closed => {
                windows.remove(source);
                source.destroy();
            }
            _ => {}
        }
    }
}
