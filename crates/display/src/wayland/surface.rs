//! The layer surface that covers one output.

use std::ptr::NonNull;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{UVec2, Vec2};
use parking_lot::Mutex;
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WaylandWindowHandle, WindowHandle,
};
use smithay_client_toolkit::compositor::{CompositorHandler, FrameCallbackData};
use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::shell::WaylandSurface;
use smithay_client_toolkit::shell::wlr_layer::{Anchor, Layer, LayerShellHandler, LayerSurface, LayerSurfaceConfigure};
use walld_base::options::StackingLayer;
use walld_base::rect::Rect;
use wayland_client::protocol::wl_output::{Transform, WlOutput};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Proxy, QueueHandle};
use wayland_protocols::wp::fractional_scale::v1::client::wp_fractional_scale_v1::{self, WpFractionalScaleV1};
use wayland_protocols::wp::viewporter::client::wp_viewport::WpViewport;

use super::shm::ShmBuffer;
use super::state::{IgnoreEvents, State, SurfaceRecord};
use crate::buffer::PixelBuffer;
use crate::event::SurfaceEvent;
use crate::output::OutputId;
use crate::surface::{Crop, SharedWindowHandle, Surface, SurfaceId, SurfaceSize};

/// wp-fractional-scale counts in 120ths.
const SCALE_DENOMINATOR: u32 = 120;
/// The source rectangle by which wp-viewporter means the whole buffer.
const NO_CROP: Crop = Crop { corner: Vec2::NEG_ONE, size: Vec2::NEG_ONE };

pub struct WallpaperSurface {
    id: SurfaceId,
    output: OutputId,
    layer_surface: LayerSurface,
    viewport: WpViewport,
    fractional_scale: Option<WpFractionalScaleV1>,
    accepts_pointer: bool,
    state: Arc<Mutex<State>>,
    connection: Connection,
}

impl WallpaperSurface {
    pub fn new(
        shared: &Arc<Mutex<State>>,
        connection: &Connection,
        output: OutputId,
        layer: StackingLayer,
    ) -> Result<Self> {
        let state = &mut *shared.lock();
        let wl_output = &state.output_records.get(&output).context("the output is gone")?.proxy;
        let queue = &state.queue;
        let proxy = state.compositor.create_surface(queue);
        let viewport = state.viewporter.get_viewport(&proxy, queue, IgnoreEvents);
        let fractional_scale = state
            .fractional_scale
            .as_ref()
            .map(|manager| manager.get_fractional_scale(&proxy, queue, ScaleListener(proxy.clone())));
        let layer = match layer {
            StackingLayer::Background => Layer::Background,
            StackingLayer::Bottom => Layer::Bottom,
        };
        let layer_surface =
            state.layer_shell.create_layer_surface(queue, proxy.clone(), layer, Some("walld"), Some(wl_output));
        layer_surface.set_anchor(Anchor::all());
        // This makes the surface reach under bars, and lets niri use it as its backdrop.
        layer_surface.set_exclusive_zone(-1);

        let everything = state.compositor.wl_compositor().create_region(queue, IgnoreEvents);
        everything.add(0, 0, i32::MAX, i32::MAX);
        layer_surface.set_opaque_region(Some(&everything));
        everything.destroy();
        commit_input_region(&layer_surface, false, state);

        state.last_surface_id += 1;
        let id = SurfaceId(state.last_surface_id);
        state.surface_records.insert(id, SurfaceRecord { proxy, logical_size: None, scale_120ths: None });
        Ok(Self {
            id,
            output,
            layer_surface,
            viewport,
            fractional_scale,
            accepts_pointer: false,
            state: shared.clone(),
            connection: connection.clone(),
        })
    }

    fn set_viewport(&self, Crop { corner, size }: Crop) {
        self.viewport.set_source(corner.x.into(), corner.y.into(), size.x.into(), size.y.into());
        self.set_viewport_destination();
    }

    fn set_viewport_destination(&self) {
        if let Some(size) = self.state.lock().surface_records[&self.id].logical_size {
            self.viewport.set_destination(size.x as i32, size.y as i32);
        }
    }
}

impl Surface for WallpaperSurface {
    fn id(&self) -> SurfaceId {
        self.id
    }

    fn size(&self) -> Option<SurfaceSize> {
        let state = self.state.lock();
        let record = &state.surface_records[&self.id];
        let output = state.output_records.get(&self.output)?;
        let logical = record.logical_size?;
        let scale_120ths = record.scale_120ths.unwrap_or(output.integer_scale * SCALE_DENOMINATOR);
        Some(SurfaceSize { logical, pixels: buffer_size(logical, scale_120ths, output.pixels) })
    }

    fn set_accepts_pointer(&mut self, accepts: bool) {
        if accepts != self.accepts_pointer {
            self.accepts_pointer = accepts;
            commit_input_region(&self.layer_surface, accepts, &self.state.lock());
        }
    }

    fn request_frame(&mut self) {
        let proxy = self.layer_surface.wl_surface();
        proxy.frame(&self.state.lock().queue, FrameCallbackData(proxy.clone()));
    }

    fn probe_visibility(&mut self) {
        self.set_viewport_destination();
        self.request_frame();
        // Some compositors answer only a commit that gives them something to draw.
        self.layer_surface.wl_surface().damage_buffer(0, 0, 1, 1);
        self.layer_surface.commit();
    }

    fn present(&mut self, buffer: &PixelBuffer, crop: Option<Crop>, damage: Rect) {
        self.set_viewport(crop.unwrap_or(NO_CROP));
        self.layer_surface.attach(Some(&buffer.mark_busy::<ShmBuffer>().proxy), 0, 0);
        let corner = damage.min.as_ivec2();
        let size = damage.size().as_ivec2();
        self.layer_surface.wl_surface().damage_buffer(corner.x, corner.y, size.x, size.y);
        self.layer_surface.commit();
    }

    fn window_handle(&self) -> Option<SharedWindowHandle> {
        Some(Arc::new(Window { layer_surface: self.layer_surface.clone(), display: self.connection.backend() }))
    }

    fn prepare_swapchain_present(&mut self) {
        self.set_viewport(NO_CROP);
    }
}

impl Drop for WallpaperSurface {
    fn drop(&mut self) {
        self.state.lock().surface_records.remove(&self.id);
        self.viewport.destroy();
        if let Some(fractional_scale) = &self.fractional_scale {
            fractional_scale.destroy();
        }
    }
}

fn commit_input_region(layer_surface: &LayerSurface, accepts_pointer: bool, state: &State) {
    // On KDE, a background that takes no input drops behind Plasma's own.
    let takes_input =
        accepts_pointer || std::env::var("XDG_CURRENT_DESKTOP").is_ok_and(|desktops| desktops.contains("KDE"));
    let nothing = state.compositor.wl_compositor().create_region(&state.queue, IgnoreEvents);
    layer_surface.set_input_region(if takes_input { None } else { Some(&nothing) });
    nothing.destroy();
    layer_surface.commit();
}

/// Returns the panel's size if the scaled size is close to it, since the logical size was rounded.
fn buffer_size(logical: UVec2, scale_120ths: u32, panel: Option<UVec2>) -> UVec2 {
    let exact = logical.as_dvec2() * f64::from(scale_120ths) / f64::from(SCALE_DENOMINATOR);
    let scaled = exact.round().as_uvec2().max(UVec2::ONE);
    let tolerance = scale_120ths.div_ceil(SCALE_DENOMINATOR);
    panel.filter(|panel| panel.chebyshev_distance(scaled) <= tolerance).unwrap_or(scaled)
}

/// The raw handles of a surface, for a swapchain.
struct Window {
    layer_surface: LayerSurface,
    display: wayland_backend::client::Backend,
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let pointer = NonNull::new(self.layer_surface.wl_surface().id().as_ptr()).ok_or(HandleError::Unavailable)?;
        // SAFETY: the `wl_surface` is destroyed only with the last clone of its layer surface, and `self` holds one.
        Ok(unsafe { WindowHandle::borrow_raw(WaylandWindowHandle::new(pointer.cast()).into()) })
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.display.display_handle()
    }
}

/// Records the preferred scale of one surface.
struct ScaleListener(WlSurface);

impl Dispatch2<WpFractionalScaleV1, State> for ScaleListener {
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

impl LayerShellHandler for State {
    fn closed(&mut self, _: &Connection, _: &QueueHandle<Self>, surface: &LayerSurface) {
        self.queue_surface_event(surface.wl_surface(), SurfaceEvent::Closed);
    }

    fn configure(
        &mut self,
        _: &Connection,
        _: &QueueHandle<Self>,
        surface: &LayerSurface,
        configure: LayerSurfaceConfigure,
        _: u32,
    ) {
        if let Some(record) = self.queue_surface_event(surface.wl_surface(), SurfaceEvent::Configured) {
            let size = UVec2::from(configure.new_size);
            record.logical_size = (size.min_element() > 0).then_some(size);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_buffer_has_the_size_of_the_panel_at_a_fractional_scale() {
        let size = |logical: [u32; 2], scale, panel: [u32; 2]| {
            buffer_size(logical.into(), scale, Some(panel.into())).to_array()
        };
        assert_eq!(size([1092, 614], 150, [1366, 768]), [1366, 768]);
        assert_eq!(size([4096, 1728], 150, [5120, 2160]), [5120, 2160]);
        // This compositor keeps part of the output for itself.
        assert_eq!(size([960, 500], 240, [1920, 1080]), [1920, 1000]);
    }
}
