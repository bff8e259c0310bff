//! The client's end of the in-memory back end.

use std::io;
use std::sync::Arc;

use anyhow::{Context, Result};
use calloop::LoopHandle;
use glam::{UVec2, Vec2};
use image::RgbaImage;
use parking_lot::Mutex;
use walld_base::options::StackingLayer;
use walld_base::rect::Rect;

use super::state::{Present, State, SurfaceState, UserActivity};
use crate::backend::{Backend, Capabilities, Reconnection, Subscription};
use crate::buffer::{BusyFlag, PixelBuffer};
use crate::event::Event;
use crate::output::OutputId;
use crate::surface::{Crop, SharedWindowHandle, Surface, SurfaceId, SurfaceSize};

pub struct MemoryBackend {
    state: Arc<Mutex<State>>,
}

impl MemoryBackend {
    pub fn new(state: Arc<Mutex<State>>) -> Self {
        Self { state }
    }
}

impl Backend for MemoryBackend {
    /// A test calls the client itself, so there is no event source.
    fn sync_event_sources(&mut self, _: &LoopHandle<()>) -> Result<()> {
        Ok(())
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.state.lock().events)
    }

    fn subscribe(&mut self, subscription: &Subscription) {
        let State { actual, reported, events, .. } = &mut *self.state.lock();
        let visible = UserActivity {
            covering_windows: if subscription.covering_windows { actual.covering_windows.clone() } else { Vec::new() },
            windows: if subscription.windows { actual.windows.clone() } else { Vec::new() },
            is_idle: subscription.idle_after > 0.0 && actual.is_idle,
        };
        if visible.covering_windows != reported.covering_windows {
            events.push(Event::CoveringWindows(visible.covering_windows.clone()));
        }
        if visible.windows != reported.windows {
            events.push(Event::Windows(visible.windows.clone()));
        }
        if visible.is_idle != reported.is_idle {
            events.push(Event::Idle(visible.is_idle));
        }
        *reported = visible;
    }

    fn capabilities(&self) -> Capabilities {
        let source = Some("the test");
        Capabilities { windows_source: source, lock_source: source, idle_source: source, ..Capabilities::default() }
    }

    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Option<Arc<dyn Surface>>> {
        let mut state = self.state.lock();
        let output = state.outputs.iter().find(|known| known.id == output).context("the output is gone")?;
        let surface = SurfaceState {
            output: output.name.clone(),
            layer,
            accepts_pointer: false,
            image: None,
            size: output.pixels.unwrap_or(UVec2::ONE),
            is_configured: false,
            needs_replacing: false,
            requests_callback: false,
            awaits_callback: false,
            on_screen: None,
        };
        state.last_surface_id += 1;
        let id = SurfaceId(state.last_surface_id);
        state.surfaces.insert(id, surface);
        Ok(Some(Arc::new(MemorySurface { id, state: self.state.clone() })))
    }

    fn reconnect(&mut self, _: &LoopHandle<()>) -> Reconnection {
        Reconnection::Gone
    }
}

struct MemorySurface {
    id: SurfaceId,
    state: Arc<Mutex<State>>,
}

impl MemorySurface {
    /// Returns `None` once the surface is closed.
    fn with_state<T>(&self, access: impl FnOnce(&mut SurfaceState) -> T) -> Option<T> {
        self.state.lock().surfaces.get_mut(&self.id).map(access)
    }
}

impl Surface for MemorySurface {
    fn id(&self) -> SurfaceId {
        self.id
    }

    fn size(&self) -> Option<SurfaceSize> {
        let size = self.with_state(|surface| surface.is_configured.then_some(surface.size))??;
        Some(SurfaceSize { logical: size, pixels: size })
    }

    fn close(&self) {
        self.state.lock().surfaces.remove(&self.id);
    }

    fn set_accepts_pointer(&self, accepts: bool) {
        self.with_state(|surface| surface.accepts_pointer = accepts);
    }

    fn create_buffer(&self, size: UVec2) -> io::Result<PixelBuffer> {
        PixelBuffer::new(size, |_, _, busy| Ok(Box::new(busy)))
    }

    fn request_frame(&self) {
        self.with_state(|surface| surface.requests_callback = true);
    }

    fn commit(&self) {
        self.with_state(SurfaceState::commit);
    }

    fn present(&self, buffer: &PixelBuffer, crop: Option<Crop>, damage: &[Rect]) {
        let present = self.with_state(|surface| {
            assert!(surface.is_configured, "a buffer was presented on {} before its configure", surface.output);
            if let Some(replaced) = surface.on_screen.take() {
                replaced.clear();
            }
            surface.on_screen = Some(buffer.mark_busy::<BusyFlag>().clone());
            let pixels = buffer.read().expect("a memfd can be read");
            let image = Arc::new(stretch(&pixels, crop, surface.size));
            surface.image = Some(image.clone());
            Present {
                output: surface.output.clone(),
                image,
                damage: Rect::around(damage),
                requests_callback: surface.commit(),
            }
        });
        self.state.lock().presents.extend(present);
    }

    fn window_handle(&self, _: UVec2) -> Option<SharedWindowHandle> {
        None
    }

    fn needs_replacing(&self) -> bool {
        self.with_state(|surface| surface.needs_replacing).unwrap_or(false)
    }

    fn prepare_swapchain_present(&self) {
        unreachable!("a surface without a window handle has no swapchain");
    }

    fn takes_copy(&self) -> bool {
        self.state.lock().copies.is_some()
    }

    fn set_copy(&self, image: RgbaImage) -> Result<()> {
        self.state.lock().copies.as_mut().context("no copy was asked for")?.push(image);
        Ok(())
    }
}

/// Scales the part `crop` of an image to `size`, by the nearest pixel.
fn stretch(image: &RgbaImage, crop: Option<Crop>, size: UVec2) -> RgbaImage {
    let whole = Crop { corner: Vec2::ZERO, size: UVec2::from(image.dimensions()).as_vec2() };
    let crop = crop.unwrap_or(whole);
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let center = (UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2();
        let source = (crop.corner + center * crop.size).as_uvec2();
        image[(source.x, source.y)]
    })
}
