//! Turns `wl_output` globals into events.

use glam::{IVec2, UVec2};
use smithay_client_toolkit::output::{OutputHandler, OutputState};
use wayland_client::protocol::wl_output::{Transform, WlOutput};
use wayland_client::{Connection, QueueHandle};

use super::state::{OutputRecord, State};
use crate::backend::WindowSystem;
use crate::event::{Event, SurfaceEvent};
use crate::output::{LogicalArea, Output, OutputId};

impl OutputHandler for State {
    fn output_state(&mut self) -> &mut OutputState {
        &mut self.outputs
    }

    fn new_output(&mut self, connection: &Connection, queue: &QueueHandle<Self>, proxy: WlOutput) {
        self.update_output(connection, queue, proxy);
    }

    fn update_output(&mut self, _: &Connection, _: &QueueHandle<Self>, proxy: WlOutput) {
        let Some(info) = self.outputs.info(&proxy) else { return };
        let id = OutputId(info.id);
        let mode = info.modes.iter().find(|mode| mode.current);
        let pixels = mode.and_then(|mode| rotated_size(mode.dimensions, info.transform));
        let integer_scale = info.scale_factor.max(1).unsigned_abs();
        let logical = info.logical_position.zip(info.logical_size);
        let name = info.name.unwrap_or_else(|| format!("output-{}", info.id));
        let layout_size = info.logical_size.and_then(|size| IVec2::from(size).try_into().ok());
        // Without fractional scaling, Mutter lays its monitors out in pixels, and still scales each window.
        let window_size = if layout_size == pixels { pixels.map(|size| size / integer_scale) } else { layout_size };
        if self.window_system == WindowSystem::Mutter {
            self.resize_windows(id, window_size);
        }
        self.output_records
            .insert(id, OutputRecord { id, name: name.clone(), proxy, integer_scale, pixels, window_size });
        self.events.push(Event::Output(Output {
            id,
            refresh_hz: mode.map(|mode| f64::from(mode.refresh_rate) / 1000.0).filter(|hertz| *hertz >= 1.0),
            pixels,
            logical: logical.map(|(corner, size)| LogicalArea { corner: corner.into(), size: size.into() }),
            name,
            description: info.description.unwrap_or_else(|| format!("{} {}", info.make, info.model)),
        }));
    }

    fn output_destroyed(&mut self, _: &Connection, _: &QueueHandle<Self>, proxy: WlOutput) {
        if let Some(info) = self.outputs.info(&proxy) {
            self.output_records.remove(&OutputId(info.id));
            self.events.push(Event::OutputRemoved(OutputId(info.id)));
        }
    }
}

impl State {
    /// No configure tells an ordinary window that its output has changed.
    fn resize_windows(&mut self, output: OutputId, size: Option<UVec2>) {
        for (&id, record) in &mut self.surface_records {
            if record.output == output && record.logical_size.is_some() {
                record.logical_size = size;
                self.events.push(Event::Surface(id, SurfaceEvent::Configured));
            }
        }
    }
}

/// Returns `None` for a negative size.
fn rotated_size((width, height): (i32, i32), transform: Transform) -> Option<UVec2> {
    let size = match transform {
        Transform::_90 | Transform::_270 | Transform::Flipped90 | Transform::Flipped270 => IVec2::new(height, width),
        _ => IVec2::new(width, height),
    };
    size.try_into().ok()
}
