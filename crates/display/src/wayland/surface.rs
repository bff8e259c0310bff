//! The layer surface that covers one output.

use std::ptr::NonNull;

use glam::{UVec2, Vec2};
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WaylandWindowHandle, WindowHandle,
};
use smithay_client_toolkit::compositor::{CompositorHandler, FrameCallbackData};
use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::shell::WaylandSurface;
use smithay_client_toolkit::shell::wlr_layer::{self, Anchor, LayerShellHandler, LayerSurface, LayerSurfaceConfigure};
use walld_base::options::StackingLayer;
use walld_base::rect::Rect;
use wayland_client::backend::{Backend, ObjectId};
use wayland_client::protocol::wl_output::{Transform, WlOutput};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Proxy, QueueHandle};
use wayland_protocols::wp::fractional_scale::v1::client::wp_fractional_scale_v1::{self, WpFractionalScaleV1};
use wayland_protocols::wp::viewporter::client::wp_viewport::WpViewport;

use super::{Event, Output, PixelBuffer, Shell, SurfaceEvent, Unheard};

pub type SurfaceId = ObjectId;

/// A part of a buffer, in its pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crop {
    pub corner: Vec2,
    pub size: Vec2,
}

pub struct Backdrop {
    surface: LayerSurface,
    viewport: WpViewport,
    fractional_scale: Option<WpFractionalScaleV1>,
    layer: StackingLayer,
    logical_size: Option<UVec2>,
    /// In 120ths.
    scale: Option<u32>,
    takes_pointer: Option<bool>,
    queue: QueueHandle<Shell>,
}

impl Backdrop {
    pub fn new(shell: &Shell, output: &Output, layer: StackingLayer) -> Self {
        let queue = &shell.queue;
        let plain = shell.compositor.create_surface(queue);
        let viewport = shell.viewporter.get_viewport(&plain, queue, Unheard);
        let fractional_scale = shell
            .fractional_scale
            .as_ref()
            .map(|manager| manager.get_fractional_scale(&plain, queue, ScaleOf(plain.id())));
        let stack = match layer {
            StackingLayer::Background => wlr_layer::Layer::Background,
            StackingLayer::Bottom => wlr_layer::Layer::Bottom,
        };
        let surface = shell.layers.create_layer_surface(queue, plain, stack, Some("walld"), Some(&output.proxy));
        surface.set_anchor(Anchor::all());
        // Reaches under bars, and lets niri use the surface as its backdrop.
        surface.set_exclusive_zone(-1);

        let region = shell.compositor.wl_compositor().create_region(queue, Unheard);
        region.add(0, 0, i32::MAX, i32::MAX);
        surface.set_opaque_region(Some(&region));
        region.destroy();
        let mut backdrop = Self {
            surface,
            viewport,
            fractional_scale,
            layer,
            logical_size: None,
            scale: None,
            queue: queue.clone(),
            takes_pointer: None,
        };
        backdrop.set_takes_pointer(shell, false);
        backdrop
    }

    /// Otherwise clicks pass through.
    pub fn set_takes_pointer(&mut self, shell: &Shell, takes_pointer: bool) {
        if self.takes_pointer.replace(takes_pointer) == Some(takes_pointer) {
            return;
        }
        // On KDE a background that takes no input drops behind Plasma's own.
        let keeps_input =
            takes_pointer || std::env::var("XDG_CURRENT_DESKTOP").is_ok_and(|desktops| desktops.contains("KDE"));
        let nothing = shell.compositor.wl_compositor().create_region(&self.queue, Unheard);
        self.surface.set_input_region((!keeps_input).then_some(&nothing));
        nothing.destroy();
        self.surface.commit();
    }

    pub fn id(&self) -> SurfaceId {
        self.surface.wl_surface().id()
    }

    pub fn layer(&self) -> StackingLayer {
        self.layer
    }

    pub fn set_logical_size(&mut self, size: UVec2) {
        self.logical_size = Some(size).filter(|size| size.min_element() > 0);
    }

    pub fn set_scale(&mut self, scale: u32) {
        self.scale = Some(scale);
    }

    /// The logical size and the size in pixels, once the compositor has given one.
    pub fn sizes(&self, output: &Output) -> Option<(UVec2, UVec2)> {
        let logical = self.logical_size?;
        Some((logical, buffer_size(logical, self.scale.unwrap_or(output.scale * 120), output.pixels)))
    }

    /// Asks for a frame callback and fits the whole of the next buffer to the output. The next commit carries both.
    pub fn prepare_frame(&self) {
        self.fit_buffer(None);
        self.ask_for_callback();
    }

    /// The next commit carries it.
    pub fn ask_for_callback(&self) {
        self.surface.wl_surface().frame(&self.queue, FrameCallbackData(self.surface.wl_surface().clone()));
    }

    /// Asks for a frame callback without a new frame.
    pub fn probe(&self) {
        self.fill_output();
        self.ask_for_callback();
        // Some compositors answer only a commit that gives them something to draw.
        self.surface.wl_surface().damage_buffer(0, 0, 1, 1);
        self.surface.commit();
    }

    /// Stretches the part `crop` of a frame, or all of it, over the output.
    pub fn show(&self, frame: &PixelBuffer, crop: Option<Crop>, damage: Rect) {
        self.fit_buffer(crop);
        self.surface.attach(Some(frame.lend()), 0, 0);
        let (corner, size) = (damage.min.as_ivec2(), damage.size().as_ivec2());
        self.surface.wl_surface().damage_buffer(corner.x, corner.y, size.x, size.y);
        self.surface.commit();
    }

    /// What a GPU needs to present here. It keeps the surface alive.
    pub fn window(&self, shell: &Shell) -> impl HasWindowHandle + HasDisplayHandle + Send + Sync + use<> {
        Window { surface: self.surface.clone(), display: shell.connection.backend() }
    }

    fn fit_buffer(&self, crop: Option<Crop>) {
        let unset = Crop { corner: Vec2::NEG_ONE, size: Vec2::NEG_ONE };
        let Crop { corner, size } = crop.unwrap_or(unset);
        self.viewport.set_source(corner.x.into(), corner.y.into(), size.x.into(), size.y.into());
        self.fill_output();
    }

    fn fill_output(&self) {
        if let Some(size) = self.logical_size {
            self.viewport.set_destination(size.x as i32, size.y as i32);
        }
    }
}

impl Drop for Backdrop {
    fn drop(&mut self) {
        self.viewport.destroy();
        self.fractional_scale.iter().for_each(WpFractionalScaleV1::destroy);
    }
}

/// A logical size is rounded, so scaling it back can miss the panel's own size by a pixel or two.
fn buffer_size(logical: UVec2, scale_120ths: u32, panel: Option<UVec2>) -> UVec2 {
    let scaled = (logical.as_dvec2() * f64::from(scale_120ths) / 120.0).round().as_uvec2().max(UVec2::ONE);
    panel.filter(|panel| panel.chebyshev_distance(scaled) <= scale_120ths.div_ceil(120)).unwrap_or(scaled)
}

struct Window {
    surface: LayerSurface,
    display: Backend,
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let pointer = NonNull::new(self.surface.wl_surface().id().as_ptr()).ok_or(HandleError::Unavailable)?;
        // SAFETY: the `wl_surface` is destroyed only with the last clone of its layer surface, and this is one.
        Ok(unsafe { WindowHandle::borrow_raw(WaylandWindowHandle::new(pointer.cast()).into()) })
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.display.display_handle()
    }
}

struct ScaleOf(SurfaceId);

impl Dispatch2<WpFractionalScaleV1, Shell> for ScaleOf {
    fn event(
        &self,
        shell: &mut Shell,
        _: &WpFractionalScaleV1,
        event: wp_fractional_scale_v1::Event,
        _: &Connection,
        _: &QueueHandle<Shell>,
    ) {
        if let wp_fractional_scale_v1::Event::PreferredScale { scale } = event {
            shell.events.push(Event::Surface(self.0.clone(), SurfaceEvent::Scaled(scale)));
        }
    }
}

impl LayerShellHandler for Shell {
    fn closed(&mut self, _: &Connection, _: &QueueHandle<Self>, surface: &LayerSurface) {
        self.events.push(Event::Surface(surface.wl_surface().id(), SurfaceEvent::Closed));
    }

    fn configure(
        &mut self,
        _: &Connection,
        _: &QueueHandle<Self>,
        surface: &LayerSurface,
        configure: LayerSurfaceConfigure,
        _: u32,
    ) {
        self.events
            .push(Event::Surface(surface.wl_surface().id(), SurfaceEvent::Configured(configure.new_size.into())));
    }
}

/// A backdrop stays on one output, whose own events tell its scale and transform.
impl CompositorHandler for Shell {
    fn frame(&mut self, _: &Connection, _: &QueueHandle<Self>, surface: &WlSurface, _: u32) {
        self.events.push(Event::Surface(surface.id(), SurfaceEvent::FrameDone));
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
        // A compositor that keeps part of the output for itself.
        assert_eq!(size([960, 500], 240, [1920, 1080]), [1920, 1000]);
    }
}
