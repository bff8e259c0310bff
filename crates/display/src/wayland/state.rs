//! The globals of the connection, and what their event handlers record.

use std::collections::BTreeMap;

use glam::UVec2;
use smithay_client_toolkit::compositor::CompositorState;
use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::dmabuf::DmabufState;
use smithay_client_toolkit::output::OutputState;
use smithay_client_toolkit::registry::{ProvidesRegistryState, RegistryState};
use smithay_client_toolkit::seat::SeatState;
use smithay_client_toolkit::seat::pointer::ThemedPointer;
use smithay_client_toolkit::shm::Shm;
use smithay_client_toolkit::{delegate_dispatch2, delegate_registry, registry_handlers};
use wayland_client::globals::GlobalList;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Proxy, QueueHandle};
use wayland_protocols::wp::fractional_scale::v1::client::wp_fractional_scale_manager_v1::WpFractionalScaleManagerV1;
use wayland_protocols::wp::viewporter::client::wp_viewporter::WpViewporter;

use super::idle::IdleMonitor;
use super::record::SurfaceRecord;
use super::role::Shell;
use super::toplevels::Toplevels;
use crate::backend::{MissingProtocol, WindowSystem};
use crate::event::{Event, SurfaceEvent};
use crate::output::OutputId;
use crate::surface::SurfaceId;

/// The registries that this many swapchains leave behind get a few kilobytes for each hotplug, which any socket holds.
const SWAPCHAINS_PER_CONNECTION: u32 = 16;

pub struct State {
    pub events: Vec<Event>,
    pub queue: QueueHandle<Self>,
    pub registry: RegistryState,
    pub seats: SeatState,
    pub pointers: Vec<(WlSeat, ThemedPointer)>,
    pub outputs: OutputState,
    pub output_records: BTreeMap<OutputId, OutputRecord>,
    pub surface_records: BTreeMap<SurfaceId, SurfaceRecord>,
    pub swapchains_left: u32,
    pub shell: Shell,
    pub window_system: WindowSystem,
    pub compositor: CompositorState,
    pub shm: Shm,
    pub viewporter: WpViewporter,
    pub fractional_scale: Option<WpFractionalScaleManagerV1>,
    pub idle: IdleMonitor,
    pub dmabuf: DmabufState,
    pub toplevels: Toplevels,
}

/// What a surface needs to know of its output.
pub struct OutputRecord {
    pub id: OutputId,
    pub name: String,
    pub proxy: WlOutput,
    pub integer_scale: u32,
    pub pixels: Option<UVec2>,
    /// The logical size of an ordinary window that fills the output.
    pub window_size: Option<UVec2>,
}

impl State {
    pub fn bind(globals: &GlobalList, queue: QueueHandle<Self>) -> Result<Self, MissingProtocol> {
        let (shell, window_system) = Shell::bind(globals, &queue)?;
        Ok(Self {
            events: Vec::new(),
            registry: RegistryState::new(globals),
            seats: SeatState::new(globals, &queue),
            pointers: Vec::new(),
            outputs: OutputState::new(globals, &queue),
            output_records: BTreeMap::new(),
            surface_records: BTreeMap::new(),
            swapchains_left: SWAPCHAINS_PER_CONNECTION,
            shell,
            window_system,
            compositor: CompositorState::bind(globals, &queue).map_err(|_| MissingProtocol("wl_compositor"))?,
            shm: Shm::bind(globals, &queue).map_err(|_| MissingProtocol("wl_shm"))?,
            viewporter: globals.bind(&queue, 1..=1, IgnoreEvents).map_err(|_| MissingProtocol("wp_viewporter"))?,
            fractional_scale: globals.bind(&queue, 1..=1, IgnoreEvents).ok(),
            idle: IdleMonitor::new(globals.bind(&queue, 1..=2, IgnoreEvents).ok()),
            dmabuf: DmabufState::new(globals, &queue),
            toplevels: Toplevels::new(),
            queue,
        })
    }

    /// Queues an event and returns the surface's record, unless the surface has been closed.
    pub fn queue_surface_event(&mut self, proxy: &WlSurface, event: SurfaceEvent) -> Option<&mut SurfaceRecord> {
        let (&id, record) = self.surface_records.iter_mut().find(|(_, record)| record.proxy == *proxy)?;
        self.events.push(Event::Surface(id, event));
        Some(record)
    }
}

/// The user data of objects that have no events, or none that walld needs.
pub struct IgnoreEvents;

impl<I: Proxy> Dispatch2<I, State> for IgnoreEvents {
    fn event(&self, _: &mut State, _: &I, _: I::Event, _: &Connection, _: &QueueHandle<State>) {}
}

impl ProvidesRegistryState for State {
    fn registry(&mut self) -> &mut RegistryState {
        &mut self.registry
    }

    registry_handlers![OutputState, SeatState];
}

delegate_registry!(State);
delegate_dispatch2!(State);
