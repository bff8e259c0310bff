//! The interface of a connection to a window system.

use std::fmt::Debug;
use std::io;
use std::sync::Arc;

use anyhow::Result;
use calloop::LoopHandle;
use glam::UVec2;
use raw_window_handle::HasDisplayHandle;
use walld_base::options::StackingLayer;

use crate::buffer::PixelBuffer;
use crate::event::Event;
use crate::output::OutputId;
use crate::surface::Surface;

/// A connection to a window system. It only queues events, and its owner takes them after each dispatch.
///
/// The owner must drop a swapchain before its surface, and every surface and buffer before the back end.
pub trait Backend: Send {
    /// Inserts the event sources that fill the queue. The owner calls this once, on the thread that dispatches.
    fn register(&mut self, event_loop: &LoopHandle<()>) -> Result<()>;

    /// Empties the queue of events.
    fn take_events(&mut self) -> Vec<Event>;

    /// Sets what the back end reports, and queues an event for each answer that has changed.
    ///
    /// The owner calls this after every dispatch, even with an unchanged subscription.
    fn subscribe(&mut self, subscription: &Subscription);

    /// Creates an opaque surface that fills an output and lets clicks through.
    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Box<dyn Surface>>;

    /// Creates a black buffer, which any surface of this back end can present.
    fn create_buffer(&mut self, size: UVec2) -> io::Result<PixelBuffer>;

    /// Returns what a GPU driver needs in order to present on this connection, if it can.
    fn display_handle(&self) -> Option<SharedDisplayHandle>;

    /// Explains a dispatch that has failed. Returns `None` if the window system has simply exited.
    fn connection_error(&self) -> Option<anyhow::Error>;
}

/// The optional events that a back end should report. Each kind costs wake-ups.
#[derive(Debug, Clone, Copy)]
pub struct Subscription<'a> {
    /// Whether to report [`Event::CoveringWindows`].
    pub covering_windows: bool,
    /// The seconds without input before [`Event::Idle`], counted from the first subscription with this value.
    /// Zero means never.
    pub idle_after: f64,
    /// The names of the outputs that get no frame callbacks. A window whose output is unknown counts as covering these.
    pub hidden_outputs: &'a [&'a str],
}

/// A handle that keeps its connection open.
pub type SharedDisplayHandle = Arc<dyn DisplayHandleOwner>;

pub trait DisplayHandleOwner: HasDisplayHandle + Debug + Send + Sync {}

impl<T: HasDisplayHandle + Debug + Send + Sync> DisplayHandleOwner for T {}

/// The compositor lacks a protocol that walld needs, so a restart cannot help.
#[derive(Debug, thiserror::Error)]
#[error(
    "this compositor does not offer {0}, so walld cannot draw a wallpaper on it. GNOME is one such; sway, Hyprland, niri and KDE have it"
)]
pub struct MissingProtocol(pub(crate) &'static str);

/// The compositor has closed the connection without a protocol error.
///
/// A compositor drops a client whose events overflow its socket. Mesa leaves a few `wl_registry` objects behind with
/// each swapchain, and each of them receives every hotplug. After some hundred swapchains, one hotplug is enough.
#[derive(Debug, thiserror::Error)]
#[error("the compositor is running, but has dropped walld's connection")]
pub struct ConnectionDropped;
