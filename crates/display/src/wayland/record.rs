//! The protocol objects that make a `wl_surface` a wallpaper, and what the compositor says about them.

use glam::UVec2;
use smithay_client_toolkit::compositor::CompositorHandler;
use smithay_client_toolkit::dispatch2::Dispatch2;
use walld_base::options::StackingLayer;
use wayland_client::protocol::wl_callback::WlCallback;
use wayland_client::protocol::wl_output::{Transform, WlOutput};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Proxy, QueueHandle};
use wayland_protocols::wp::fractional_scale::v1::client::wp_fractional_scale_v1::{self, WpFractionalScaleV1};
use wayland_protocols::wp::viewporter::client::wp_viewport::WpViewport;

use super::role::Role;
use super::state::{IgnoreEvents, OutputRecord, State};
use crate::event::SurfaceEvent;
use crate::output::OutputId;

/// Exists for as long as its surface is open. The `wl_surface` itself may live longer, since a driver may hold it.
pub struct SurfaceRecord {
    pub proxy: WlSurface,
    pub viewport: WpViewport,
    pub output: OutputId,
    /// This is `None` until the surface is configured.
    pub logical_size: Option<UVec2>,
    pub scale_120ths: Option<u32>,
    pub accepts_pointer: bool,
    /// The frame callback that was requested last.
    pub frame_callback: Option<WlCallback>,
    role: Role,
    fractional_scale: Option<WpFractionalScaleV1>,
}

impl SurfaceRecord {
    /// Gives a surface its role. The compositor configures it after the first commit.
    pub fn new(state: &State, proxy: WlSurface, output: &OutputRecord, layer: StackingLayer) -> Self {
        let queue = &state.queue;
        let listener = SurfaceListener(proxy.clone());
        let viewport = state.viewporter.get_viewport(&proxy, queue, IgnoreEvents);
        let fractional_scale =
            state.fractional_scale.as_ref().map(|manager| manager.get_fractional_scale(&proxy, queue, listener));
        let role = Role::new(state, &proxy, output, layer);

        let everything = state.compositor.wl_compositor().create_region(queue, IgnoreEvents);
        everything.add(0, 0, i32::MAX, i32::MAX);
        proxy.set_opaque_region(Some(&everything));
        everything.destroy();
        Self {
            proxy,
            viewport,
            output: output.id,
            logical_size: None,
            scale_120ths: None,
            accepts_pointer: false,
            frame_callback: None,
            role,
            fractional_scale,
        }
    }

    /// Takes the surface off the screen.
    pub fn destroy(self, connection: &Connection) {
        self.role.destroy();
        self.viewport.destroy();
        if let Some(fractional_scale) = self.fractional_scale {
            fractional_scale.destroy();
        }
        // Only its answer frees a callback otherwise, and none will come.
        if let Some(callback) = self.frame_callback {
            connection.backend().destroy_object(&callback.id()).ok();
        }
    }
}

/// The user data of the objects that extend one surface.
pub struct SurfaceListener(pub WlSurface);

impl Dispatch2<WpFractionalScaleV1, State> for SurfaceListener {
    fn event(
        &self,
        state: &mut State,
        _: &WpFractionalScaleV1,
        event: wp_fractional_scale_v1::Event,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        if let wp_fractional_scale_v1::Event::PreferredScale { scale } = event
            && let Some(record) = state.queue_surface_event(&self.0, SurfaceEvent::Configured)
        {
            record.scale_120ths = Some(scale);
        }
    }
}

/// A wallpaper stays on one output, and that output's own events give its scale and transform.
impl CompositorHandler for State {
    fn frame(&mut self, _: &Connection, _: &QueueHandle<Self>, surface: &WlSurface, _: u32) {
        self.queue_surface_event(surface, SurfaceEvent::FrameDone);
    }

    fn scale_factor_changed(&mut self, _: &Connection, _: &QueueHandle<Self>, _: &WlSurface, _: i32) {}
    fn transform_changed(&mut self, _: &Connection, _: &QueueHandle<Self>, _: &WlSurface, _: Transform) {}
    fn surface_enter(&mut self, _: &Connection, _: &QueueHandle<Self>, _: &WlSurface, _: &WlOutput) {}
    fn surface_leave(&mut self, _: &Connection, _: &QueueHandle<Self>, _: &WlSurface, _: &WlOutput) {}
}
