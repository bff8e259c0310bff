//! The window system: its outputs, and a surface behind the windows of each.
//!
//! Callers see only the [`Backend`] and [`Surface`] traits and plain data. A new window system is a module that
//! implements both traits, and a case in [`connect`].

mod backend;
mod buffer;
mod event;
pub mod memory;
mod output;
mod surface;
mod wayland;

pub use backend::{Backend, Capabilities, MissingProtocol, Reconnection, Subscription};
pub use buffer::PixelBuffer;
pub use event::{CoveringWindow, Event, PointerEvent, SurfaceEvent};
pub use output::{LogicalArea, Output, OutputId};
pub use surface::{Crop, SharedWindowHandle, Surface, SurfaceId, SurfaceSize};

/// Connects to the session's window system. The first events of the back end list the outputs that exist already.
pub fn connect() -> anyhow::Result<Box<dyn Backend>> {
    Ok(Box::new(wayland::LayerShellBackend::connect()?))
}
