//! What a back end reports, as plain data.

use glam::Vec2;

use crate::output::{Output, OutputId};
use crate::surface::SurfaceId;
use crate::window::{CoveringWindow, Window};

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
    /// The complete list of covering windows, from a compositor that does not tell where windows are.
    CoveringWindows(Vec<CoveringWindow>),
    /// The complete list of the windows in view.
    Windows(Vec<Window>),
    /// The pointer, where the surfaces get no input. Its positions are in the desktop's layout.
    Pointer(PointerEvent),
    /// What keeps the wallpaper from being seen, if anything does.
    Problem(Option<String>),
    /// What works less well on this desktop than it could, if anything does.
    Hint(Option<String>),
}

impl Event {
    /// Returns the event's label in the idle trace.
    pub fn trace_label(&self) -> &'static str {
        match self {
            Self::Output(_) | Self::OutputRemoved(_) => "a change of outputs",
            Self::Surface(_, SurfaceEvent::FrameDone) => "a frame callback",
            Self::Surface(_, SurfaceEvent::Pointer(_)) | Self::Pointer(_) => "the pointer",
            Self::Surface(..) => "a change of the surface",
            Self::Gpu(_) => "the compositor's GPU",
            Self::Locked(_) => "the lock screen",
            Self::Idle(_) => "the user left or came back",
            Self::CoveringWindows(_) | Self::Windows(_) => "word of a window or a buffer",
            Self::Problem(_) | Self::Hint(_) => "news of the desktop",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum SurfaceEvent {
    /// [`Surface::size`](crate::Surface::size) may have changed.
    Configured,
    /// The frame callback has arrived.
    FrameDone,
    /// The window system has lost part of the picture, and needs a whole frame.
    Exposed,
    /// The window system has withdrawn the surface, and its owner should close it.
    Closed,
    Pointer(PointerEvent),
}

#[derive(Debug, Clone, Copy, PartialEq)]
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
