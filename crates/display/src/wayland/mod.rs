//! The compositor: its outputs, and a surface behind the windows of each.
//!
//! Handlers only queue [`Event`]s. Whoever owns the [`Shell`] takes them after each dispatch.

#[path = "surface.rs"]
mod backdrop;
#[path = "dmabuf_feedback.rs"]
mod gpu_hint;
mod idle;
mod lock;
mod outputs;
mod pointer;
mod shm;
mod toplevels;

use anyhow::{Context, Result};
pub use backdrop::{Backdrop, Crop, SurfaceId};
use glam::UVec2;
pub use outputs::Output;
pub use pointer::PointerEvent;
pub use shm::PixelBuffer;
use smithay_client_toolkit::compositor::CompositorState;
use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::output::OutputState;
use smithay_client_toolkit::registry::{ProvidesRegistryState, RegistryState};
use smithay_client_toolkit::seat::SeatState;
use smithay_client_toolkit::seat::pointer::ThemedPointer;
use smithay_client_toolkit::shell::wlr_layer::LayerShell;
use smithay_client_toolkit::shm::Shm;
use smithay_client_toolkit::{delegate_dispatch2, delegate_registry, registry_handlers};
use wayland_client::globals::registry_queue_init;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, EventQueue, Proxy, QueueHandle};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notifier_v1::ExtIdleNotifierV1;
use wayland_protocols::wp::fractional_scale::v1::client::wp_fractional_scale_manager_v1::WpFractionalScaleManagerV1;
use wayland_protocols::wp::viewporter::client::wp_viewporter::WpViewporter;

use crate::CoveringWindow;

/// A fault that starting again cannot mend.
#[derive(Debug, thiserror::Error)]
#[error(
    "this compositor does not offer {0}, so walld cannot draw a wallpaper on it. GNOME is one such; sway, Hyprland, niri and KDE have it"
)]
pub struct MissingProtocol(&'static str);

#[derive(Debug)]
pub enum Event {
    /// A new output, or new facts about one.
    Output(Output),
    OutputGone(u32),
    Surface(SurfaceId, SurfaceEvent),
    /// The PCI address of the compositor's GPU.
    Gpu(String),
    Locked(bool),
    /// [`Shell::is_idle_for`] may have a new answer.
    Idleness,
}

impl Event {
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Output(_) | Self::OutputGone(_) => "a change of outputs",
            Self::Surface(_, SurfaceEvent::FrameDone) => "a frame callback",
            Self::Surface(_, SurfaceEvent::Pointer(_)) => "the pointer",
            Self::Surface(..) => "a change of the surface",
            Self::Gpu(_) => "the compositor's GPU",
            Self::Locked(_) => "the lock screen",
            Self::Idleness => "the user left or came back",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum SurfaceEvent {
    /// The logical size.
    Configured(UVec2),
    /// In 120ths.
    Scaled(u32),
    FrameDone,
    Closed,
    Pointer(PointerEvent),
}

pub struct Shell {
    pub events: Vec<Event>,
    connection: Connection,
    queue: QueueHandle<Self>,
    registry: RegistryState,
    outputs: OutputState,
    compositor: CompositorState,
    layers: LayerShell,
    shm: Shm,
    seats: SeatState,
    pointers: Vec<(WlSeat, ThemedPointer)>,
    viewporter: WpViewporter,
    fractional_scale: Option<WpFractionalScaleManagerV1>,
    idle_notifier: Option<ExtIdleNotifierV1>,
    idle_watches: Vec<idle::IdleWatch>,
    toplevels: Option<toplevels::Toplevels>,
    /// As last taken.
    covers: Vec<CoveringWindow>,
}

impl Shell {
    /// The outputs that exist already are in `events` on return.
    pub fn connect() -> Result<(Self, EventQueue<Self>)> {
        let connection = Connection::connect_to_env().context(
            "cannot reach a Wayland compositor. Start walld inside one; for the service, run \
             `systemctl --user import-environment WAYLAND_DISPLAY` there first",
        )?;
        let (globals, mut event_queue) = registry_queue_init(&connection).context("the compositor did not answer")?;
        let queue = event_queue.handle();
        let mut shell = Self {
            events: Vec::new(),
            registry: RegistryState::new(&globals),
            seats: SeatState::new(&globals, &queue),
            pointers: Vec::new(),
            outputs: OutputState::new(&globals, &queue),
            layers: LayerShell::bind(&globals, &queue).map_err(|_| MissingProtocol("wlr-layer-shell"))?,
            compositor: CompositorState::bind(&globals, &queue).map_err(|_| MissingProtocol("wl_compositor"))?,
            shm: Shm::bind(&globals, &queue).map_err(|_| MissingProtocol("wl_shm"))?,
            viewporter: globals.bind(&queue, 1..=1, Unheard).map_err(|_| MissingProtocol("wp_viewporter"))?,
            fractional_scale: globals.bind(&queue, 1..=1, Unheard).ok(),
            idle_notifier: globals.bind(&queue, 1..=2, Unheard).ok(),
            idle_watches: Vec::new(),
            toplevels: None,
            covers: Vec::new(),
            connection,
            queue,
        };
        gpu_hint::ask(&globals, &shell.queue);
        lock::ask(&globals, &shell.queue);
        event_queue.roundtrip(&mut shell).context("the compositor did not answer")?;
        Ok((shell, event_queue))
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }
}

/// Asks over a new connection.
pub fn is_compositor_running() -> bool {
    Connection::connect_to_env().is_ok_and(|connection| connection.roundtrip().is_ok())
}

/// The data of objects that have no events, or none that walld needs.
struct Unheard;

impl<I: Proxy> Dispatch2<I, Shell> for Unheard {
    fn event(&self, _: &mut Shell, _: &I, _: I::Event, _: &Connection, _: &QueueHandle<Shell>) {}
}

impl ProvidesRegistryState for Shell {
    fn registry(&mut self) -> &mut RegistryState {
        &mut self.registry
    }

    registry_handlers![OutputState, SeatState];
}

delegate_registry!(Shell);
delegate_dispatch2!(Shell);
