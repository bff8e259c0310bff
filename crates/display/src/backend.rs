//! The interface of a connection to a window system.

use std::sync::Arc;

use anyhow::Result;
use calloop::LoopHandle;
use walld_base::options::StackingLayer;

use crate::event::Event;
use crate::output::OutputId;
use crate::surface::Surface;

/// A connection to a window system. It only queues events, and its owner takes them after each dispatch.
pub trait Backend: Send {
    /// Inserts and removes the event sources that fill the queue. The owner calls this before each dispatch.
    fn sync_event_sources(&mut self, event_loop: &LoopHandle<()>) -> Result<()>;

    /// Empties the queue of events.
    fn take_events(&mut self) -> Vec<Event>;

    /// Sets what the back end reports, and queues an event for each answer that has changed.
    ///
    /// The owner calls this after every dispatch, even with an unchanged subscription.
    fn subscribe(&mut self, subscription: &Subscription);

    fn capabilities(&self) -> Capabilities;

    /// Creates an opaque surface that fills an output and lets clicks through. The owner must close it.
    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Arc<dyn Surface>>;

    /// Connects again after a dispatch has failed. The events that follow close every surface, and list the outputs.
    fn reconnect(&mut self, event_loop: &LoopHandle<()>) -> Reconnection;
}

pub enum Reconnection {
    /// The back end works again. This is why the old connection ended.
    Connected(anyhow::Error),
    /// The window system has exited.
    Gone,
}

/// Which of the optional events the window system can give at all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Capabilities {
    pub tells_of_windows: bool,
    pub tells_of_lock: bool,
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

/// The compositor lacks a protocol that walld needs, so a restart cannot help.
#[derive(Debug, thiserror::Error)]
#[error(
    "this compositor does not offer {0}, so walld cannot draw a wallpaper on it. GNOME is one such; sway, Hyprland, niri and KDE have it"
)]
pub struct MissingProtocol(pub(crate) &'static str);
