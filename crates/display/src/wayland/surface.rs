//! The surface that covers one output.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use glam::{UVec2, Vec2};
use parking_lot::Mutex;
use smithay_client_toolkit::compositor::FrameCallbackData;
use walld_base::options::StackingLayer;
use walld_base::rect::Rect;
use wayland_client::Connection;

use super::client::Client;
use super::record::SurfaceRecord;
use super::shm::{self, ShmBuffer};
use super::state::{IgnoreEvents, State};
use super::window::Window;
use crate::backend::WindowSystem;
use crate::buffer::PixelBuffer;
use crate::output::OutputId;
use crate::surface::{Crop, SharedWindowHandle, Surface, SurfaceId, SurfaceSize};

/// wp-fractional-scale counts in 120ths.
const SCALE_DENOMINATOR: u32 = 120;
/// The source rectangle by which wp-viewporter means the whole buffer.
const NO_CROP: Crop = Crop { corner: Vec2::NEG_ONE, size: Vec2::NEG_ONE };

pub struct WallpaperSurface {
    id: SurfaceId,
    window: Arc<Window>,
    /// False if the connection was used up already when the surface was made. A new one would then be no better.
    began_with_swapchains_left: bool,
    has_refused_swapchain: AtomicBool,
    swapchain_size: Mutex<UVec2>,
    state: Arc<Mutex<State>>,
    connection: Connection,
}

impl WallpaperSurface {
    pub fn new(client: &Client, id: SurfaceId, output: OutputId, layer: StackingLayer) -> Result<Self> {
        let state = &mut *client.state.lock();
        let output = state.output_records.get(&output).context("the output is gone")?;
        let proxy = state.compositor.create_surface(&state.queue);
        let record = SurfaceRecord::new(state, proxy.clone(), output, layer);
        commit_input_region(&record, state);
        state.surface_records.insert(id, record);
        Ok(Self {
            id,
            window: Arc::new(Window { proxy, display: client.connection.backend() }),
            began_with_swapchains_left: state.swapchains_left > 0,
            has_refused_swapchain: AtomicBool::new(false),
            swapchain_size: Mutex::default(),
            state: client.state.clone(),
            connection: client.connection.clone(),
        })
    }

    /// Returns the size, and how many pixels of the output the compositor gives to the surface.
    fn geometry(&self) -> Option<(SurfaceSize, UVec2)> {
        let state = self.state.lock();
        let record = state.surface_records.get(&self.id)?;
        let output = state.output_records.get(&record.output)?;
        let logical = record.logical_size?;
        let scale_120ths = record.scale_120ths.unwrap_or(output.integer_scale * SCALE_DENOMINATOR);
        let size = SurfaceSize { logical, pixels: buffer_size(logical, scale_120ths, output.pixels) };
        Some((size, scaled_size(logical, scale_120ths)))
    }

    /// Returns the source rectangle for a whole buffer. sway rounds a logical size down, and so may give the surface a
    /// pixel less than the panel has. Squeezing the buffer into that would blur all of it.
    fn whole(&self, buffer_size: UVec2) -> Crop {
        match self.geometry() {
            Some((size, shown)) if size.pixels == buffer_size && shown.cmplt(buffer_size).any() => {
                Crop { corner: Vec2::ZERO, size: shown.min(buffer_size).as_vec2() }
            }
            _ => NO_CROP,
        }
    }

    /// Commits what `prepare` requests, unless the surface is closed.
    fn commit_with(&self, prepare: impl FnOnce(&SurfaceRecord)) {
        if let Some(record) = self.state.lock().surface_records.get(&self.id) {
            set_viewport_destination(record);
            prepare(record);
            record.proxy.commit();
        }
        self.flush();
    }

    /// The thread that dispatches may be asleep, so it cannot be left to send the requests. It does see any error.
    fn flush(&self) {
        self.connection.flush().ok();
    }
}

impl Surface for WallpaperSurface {
    fn id(&self) -> SurfaceId {
        self.id
    }

    fn size(&self) -> Option<SurfaceSize> {
        self.geometry().map(|(size, _)| size)
    }

    fn close(&self) {
        if let Some(record) = self.state.lock().surface_records.remove(&self.id) {
            record.destroy(&self.connection);
        }
        self.flush();
    }

    fn set_accepts_pointer(&self, accepts: bool) {
        let state = &mut *self.state.lock();
        if let Some(record) = state.surface_records.get_mut(&self.id)
            && record.accepts_pointer != accepts
        {
            record.accepts_pointer = accepts;
            commit_input_region(&state.surface_records[&self.id], state);
            self.flush();
        }
    }

    fn create_buffer(&self, size: UVec2) -> io::Result<PixelBuffer> {
        shm::create_buffer(&self.state.lock(), &self.connection, size)
    }

    fn request_frame(&self) {
        let State { surface_records, queue, .. } = &mut *self.state.lock();
        if let Some(record) = surface_records.get_mut(&self.id) {
            record.frame_callback = Some(record.proxy.frame(queue, FrameCallbackData(record.proxy.clone())));
        }
    }

    fn commit(&self) {
        // Some compositors answer only a commit that gives them something to draw.
        self.commit_with(|record| record.proxy.damage_buffer(0, 0, 1, 1));
    }

    fn present(&self, buffer: &PixelBuffer, crop: Option<Crop>, damage: &[Rect]) {
        let crop = crop.unwrap_or_else(|| self.whole(buffer.size()));
        self.commit_with(|record| {
            set_viewport_source(record, crop);
            record.proxy.attach(Some(&buffer.mark_busy::<ShmBuffer>().proxy), 0, 0);
            for rect in damage {
                let (corner, size) = (rect.min.as_ivec2(), rect.size().as_ivec2());
                record.proxy.damage_buffer(corner.x, corner.y, size.x, size.y);
            }
        });
    }

    fn window_handle(&self, size: UVec2) -> Option<SharedWindowHandle> {
        *self.swapchain_size.lock() = size;
        let mut state = self.state.lock();
        if state.swapchains_left == 0 {
            self.has_refused_swapchain.store(true, Relaxed);
            return None;
        }
        state.swapchains_left -= 1;
        Some(self.window.clone())
    }

    fn needs_replacing(&self) -> bool {
        self.began_with_swapchains_left && self.has_refused_swapchain.load(Relaxed)
    }

    fn prepare_swapchain_present(&self) {
        let crop = self.whole(*self.swapchain_size.lock());
        if let Some(record) = self.state.lock().surface_records.get(&self.id) {
            set_viewport_source(record, crop);
            set_viewport_destination(record);
        }
    }
}

fn set_viewport_source(record: &SurfaceRecord, Crop { corner, size }: Crop) {
    record.viewport.set_source(corner.x.into(), corner.y.into(), size.x.into(), size.y.into());
}

fn set_viewport_destination(record: &SurfaceRecord) {
    if let Some(size) = record.logical_size {
        record.viewport.set_destination(size.x as i32, size.y as i32);
    }
}

fn commit_input_region(record: &SurfaceRecord, state: &State) {
    // Plasma and GNOME need the clicks for their own desktop, and tell of the pointer in another way.
    let takes_input = record.accepts_pointer && state.window_system == WindowSystem::LayerShell;
    let nothing = state.compositor.wl_compositor().create_region(&state.queue, IgnoreEvents);
    record.proxy.set_input_region(if takes_input { None } else { Some(&nothing) });
    nothing.destroy();
    record.proxy.commit();
}

fn scaled_size(logical: UVec2, scale_120ths: u32) -> UVec2 {
    let exact = logical.as_dvec2() * f64::from(scale_120ths) / f64::from(SCALE_DENOMINATOR);
    exact.round().as_uvec2().max(UVec2::ONE)
}

/// Returns the panel's size if the scaled size is close to it, since the logical size was rounded.
fn buffer_size(logical: UVec2, scale_120ths: u32, panel: Option<UVec2>) -> UVec2 {
    let scaled = scaled_size(logical, scale_120ths);
    let tolerance = scale_120ths.div_ceil(SCALE_DENOMINATOR);
    panel.filter(|panel| panel.chebyshev_distance(scaled) <= tolerance).unwrap_or(scaled)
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
