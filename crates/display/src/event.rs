//! What a back end reports, as plain data.

use glam::Vec2;

use crate::output::{Output, OutputId};
use crate::surface::SurfaceId;

#[derive(Debug)]
pub enum Event {
    /// An output was plugged in, or has changed.
    Output(Output),
    OutputRemoved(OutputId),
    Surface(SurfaceId, SurfaceEvent),
    /// The PCI address of the compositor's GPU.
    Gpu(String),
    /// Whether the lock screen is up.
    Locked(bool),
    /// Whether the user has been away for the subscribed time.
    Idle(bool),
    /// The complete list of covering windows, which replaces the last one.
    CoveringWindows(Vec<CoveringWindow>),
}

impl Event {
    /// Returns the event's label in the idle trace.
    pub fn trace_label(&self) -> &'static str {
        match self {
            Self::Output(_) | Self::OutputRemoved(_) => "a change of outputs",
            Self::Surface(_, SurfaceEvent::FrameDone) => "a frame callback",
            Self::Surface(_, SurfaceEvent::Pointer(_)) => "the pointer",
            Self::Surface(..) => "a change of the surface",
            Self::Gpu(_) => "the compositor's GPU",
            Self::Locked(_) => "the lock screen",
            Self::Idle(_) => "the user left or came back",
            Self::CoveringWindows(_) => "word of a window or a buffer",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum SurfaceEvent {
    /// [`Surface::size`](crate::Surface::size) may have changed.
    Configured,
    /// The frame callback has arrived.
    FrameDone,
    /// The window system has withdrawn the surface, and its owner should close it.
    Closed,
    Pointer(PointerEvent),
}

#[derive(Debug, Clone, Copy)]
pub enum PointerEvent {
    /// The pointer is at this logical position on the surface.
    Moved(Vec2),
    /// The left button went down.
    Pressed,
    /// The left button went up.
    Released,
    /// The pointer has left the surface.
    Left,
}

/// A window that fills an output, on the workspace in view.
#[derive(Debug, Clone, PartialEq)]
pub struct CoveringWindow {
    /// The name of the output's connector.
    pub output: String,
    pub app_id: String,
    /// A covering window that is not fullscreen is maximized.
    pub is_fullscreen: bool,
}
