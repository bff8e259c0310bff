use glam::{IVec2, UVec2};
use smithay_client_toolkit::output::{OutputHandler, OutputState};
use wayland_client::protocol::wl_output::{Transform, WlOutput};
use wayland_client::{Connection, QueueHandle};

use super::{Event, Shell};

#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    pub id: u32,
    /// The connector, such as `DP-1`.
    pub name: String,
    pub description: String,
    /// In hertz.
    pub refresh: Option<f64>,
    /// In pixels, as the user sees it: turned, if the output is.
    pub pixels: Option<UVec2>,
    /// Its corner and size on the desktop.
    pub logical: Option<(IVec2, IVec2)>,
    pub(super) scale: u32,
    pub(super) proxy: WlOutput,
}

impl OutputHandler for Shell {
    fn output_state(&mut self) -> &mut OutputState {
        &mut self.outputs
    }

    fn new_output(&mut self, connection: &Connection, queue: &QueueHandle<Self>, proxy: WlOutput) {
        self.update_output(connection, queue, proxy);
    }

    fn update_output(&mut self, _: &Connection, _: &QueueHandle<Self>, proxy: WlOutput) {
        let Some(info) = self.outputs.info(&proxy) else { return };
        let mode = info.modes.iter().find(|mode| mode.current);
        let on_its_side =
            matches!(info.transform, Transform::_90 | Transform::_270 | Transform::Flipped90 | Transform::Flipped270);
        let turn = |(width, height)| if on_its_side { IVec2::new(height, width) } else { IVec2::new(width, height) };
        self.events.push(Event::Output(Output {
            id: info.id,
            refresh: mode.map(|mode| f64::from(mode.refresh_rate) / 1000.0).filter(|hertz| *hertz >= 1.0),
            pixels: mode.and_then(|mode| turn(mode.dimensions).try_into().ok()),
            logical: info.logical_position.zip(info.logical_size).map(|(corner, size)| (corner.into(), size.into())),
            scale: info.scale_factor.max(1).unsigned_abs(),
            name: info.name.unwrap_or_else(|| format!("output-{}", info.id)),
            description: info.description.unwrap_or_else(|| format!("{} {}", info.make, info.model)),
            proxy,
        }));
    }

    fn output_destroyed(&mut self, _: &Connection, _: &QueueHandle<Self>, proxy: WlOutput) {
        self.events.extend(self.outputs.info(&proxy).map(|info| Event::OutputGone(info.id)));
    }
}
