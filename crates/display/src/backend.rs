//! The interface of a connection to a window system.

use std::os::fd::OwnedFd;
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
    ///
    /// Returns `None` while the back end [needs a trusted connection](Self::needs_trusted_connection).
    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Option<Arc<dyn Surface>>>;

    /// Returns whether a surface waits for [`set_trusted_connection`](Self::set_trusted_connection).
    fn needs_trusted_connection(&self) -> bool {
        false
    }

    /// Takes a Wayland socket whose windows GNOME Shell treats as wallpapers. `None` withdraws the earlier ones, and
    /// closes their surfaces. No other window system needs this.
    fn set_trusted_connection(&mut self, _socket: Option<OwnedFd>) -> Result<()> {
        Ok(())
    }

    /// Connects again after a dispatch has failed. The events that follow close every surface, and list the outputs.
    fn reconnect(&mut self, event_loop: &LoopHandle<()>) -> Reconnection;
}

pub enum Reconnection {
    /// The back end works again. This is why the old connection ended.
    Connected(anyhow::Error),
    /// The window system has exited.
    Gone,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum WindowSystem {
    #[default]
    LayerShell,
    /// It has layer-shell too, but Plasma's own desktop lies over the wallpaper and takes all input.
    KWin,
    /// It has no layer-shell, so the wallpaper is an ordinary window that GNOME Shell keeps in place.
    Mutter,
    X11,
}

/// Which of the optional events the window system can give at all. Each source is a name for the user.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Capabilities {
    pub window_system: WindowSystem,
    pub windows_source: Option<&'static str>,
    pub lock_source: Option<&'static str>,
    pub idle_source: Option<&'static str>,
}

/// The optional events that a back end should report. Each kind costs wake-ups.
#[derive(Debug, Clone, Copy)]
pub struct Subscription<'a> {
    /// Whether to report [`Event::CoveringWindows`].
    pub covering_windows: bool,
    /// Whether to report [`Event::Windows`].
    pub windows: bool,
    /// Whether to report [`Event::Pointer`].
    pub pointer: bool,
    /// The seconds without input before [`Event::Idle`], counted from the first subscription with this value.
    /// Zero means never.
    pub idle_after: f64,
    /// The names of the outputs that get no frame callbacks. A window whose output is unknown counts as covering these.
    pub hidden_outputs: &'a [&'a str],
}

/// The window system lacks a protocol that walld needs, so a restart cannot help.
#[derive(Debug, thiserror::Error)]
#[error("this display server does not offer {0}, so walld cannot draw a wallpaper on it")]
pub struct MissingProtocol(pub &'static str);
