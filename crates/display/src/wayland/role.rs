//! Gives a `wl_surface` its place on the screen: as a layer surface, or on GNOME as an ordinary window.

use glam::UVec2;
use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::reexports::protocols_wlr::layer_shell::v1::client::{
    zwlr_layer_shell_v1::{Layer, ZwlrLayerShellV1},
    zwlr_layer_surface_v1::{self, Anchor, ZwlrLayerSurfaceV1},
};
use walld_base::options::StackingLayer;
use wayland_client::globals::GlobalList;
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, QueueHandle};
use wayland_protocols::xdg::shell::client::xdg_surface::{self, XdgSurface};
use wayland_protocols::xdg::shell::client::xdg_toplevel::XdgToplevel;
use wayland_protocols::xdg::shell::client::xdg_wm_base::{self, XdgWmBase};

use super::record::SurfaceListener;
use super::state::{IgnoreEvents, OutputRecord, State};
use crate::backend::{MissingProtocol, WindowSystem};
use crate::event::SurfaceEvent;

/// The global that gives roles.
pub enum Shell {
    Layer(ZwlrLayerShellV1),
    Xdg(XdgWmBase),
}

impl Shell {
    pub fn bind(globals: &GlobalList, queue: &QueueHandle<State>) -> Result<(Self, WindowSystem), MissingProtocol> {
        let offers = |interface| globals.contents().with_list(|list| list.iter().any(|it| it.interface == interface));
        if let Ok(shell) = globals.bind(queue, 1..=4, IgnoreEvents) {
            let system = if offers("org_kde_plasma_shell") { WindowSystem::KWin } else { WindowSystem::LayerShell };
            return Ok((Self::Layer(shell), system));
        }
        match globals.bind(queue, 1..=1, PingListener) {
            Ok(shell) if offers("gtk_shell1") => Ok((Self::Xdg(shell), WindowSystem::Mutter)),
            _ => Err(MissingProtocol("wlr-layer-shell")),
        }
    }
}

pub enum Role {
    Layer(ZwlrLayerSurfaceV1),
    Toplevel(XdgSurface, XdgToplevel),
}

impl Role {
    pub fn new(state: &State, surface: &WlSurface, output: &OutputRecord, layer: StackingLayer) -> Self {
        let (queue, listener) = (&state.queue, SurfaceListener(surface.clone()));
        match &state.shell {
            Shell::Layer(shell) => {
                let (layer, namespace) = match (layer, state.window_system) {
                    // KWin takes a window's type from its namespace, and Peek at Desktop hides every other type.
                    (StackingLayer::Background, WindowSystem::KWin) => (Layer::Background, "desktop"),
                    (StackingLayer::Background, _) => (Layer::Background, "walld"),
                    (StackingLayer::Bottom, _) => (Layer::Bottom, "walld"),
                };
                let role =
                    shell.get_layer_surface(surface, Some(&output.proxy), layer, namespace.into(), queue, listener);
                role.set_anchor(Anchor::all());
                // This makes the surface reach under bars, and lets niri use it as its backdrop.
                role.set_exclusive_zone(-1);
                Self::Layer(role)
            }
            Shell::Xdg(shell) => {
                let xdg_surface = shell.get_xdg_surface(surface, queue, listener);
                let toplevel = xdg_surface.get_toplevel(queue, IgnoreEvents);
                toplevel.set_app_id("walld".into());
                // The Shell extension reads from the title which monitor the window belongs on.
                toplevel.set_title(output.name.clone());
                Self::Toplevel(xdg_surface, toplevel)
            }
        }
    }

    pub fn destroy(self) {
        match self {
            Self::Layer(role) => role.destroy(),
            Self::Toplevel(xdg_surface, toplevel) => {
                toplevel.destroy();
                xdg_surface.destroy();
            }
        }
    }
}

impl Dispatch2<ZwlrLayerSurfaceV1, State> for SurfaceListener {
    fn event(
        &self,
        state: &mut State,
        layer_surface: &ZwlrLayerSurfaceV1,
        event: zwlr_layer_surface_v1::Event,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        match event {
            zwlr_layer_surface_v1::Event::Configure { serial, width, height } => {
                if let Some(record) = state.queue_surface_event(&self.0, SurfaceEvent::Configured) {
                    layer_surface.ack_configure(serial);
                    record.logical_size = (width > 0 && height > 0).then_some(UVec2::new(width, height));
                }
            }
            zwlr_layer_surface_v1::Event::Closed => {
                state.queue_surface_event(&self.0, SurfaceEvent::Closed);
            }
            _ => {}
        }
    }
}

/// A window has the size of its output, whatever the compositor proposes.
impl Dispatch2<XdgSurface, State> for SurfaceListener {
    fn event(
        &self,
        state: &mut State,
        role: &XdgSurface,
        event: xdg_surface::Event,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        let xdg_surface::Event::Configure { serial } = event else { return };
        let Some(record) = state.surface_records.values().find(|record| record.proxy == self.0) else { return };
        let size = state.output_records.get(&record.output).and_then(|output| output.window_size);
        if let Some(record) = state.queue_surface_event(&self.0, SurfaceEvent::Configured) {
            role.ack_configure(serial);
            // The compositor moves the window only once its configure is committed, and a still has no next frame.
            if std::mem::replace(&mut record.logical_size, size).is_some() {
                record.proxy.commit();
            }
        }
    }
}

struct PingListener;

impl Dispatch2<XdgWmBase, State> for PingListener {
    fn event(
        &self,
        _: &mut State,
        shell: &XdgWmBase,
        event: xdg_wm_base::Event,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        if let xdg_wm_base::Event::Ping { serial } = event {
            shell.pong(serial);
        }
    }
}
