//! The window system: its outputs, and a surface behind the windows of each.
//!
//! Callers see only the [`Backend`] and [`Surface`] traits and plain data. A new window system is a module that
//! implements both traits, and a case in [`connect`].

mod backend;
mod buffer;
mod event;
mod gpu;
pub mod memory;
mod output;
mod surface;
mod wayland;
mod window;
mod x11;

pub use backend::{Backend, Capabilities, MissingProtocol, Reconnection, Subscription, WindowSystem};
pub use buffer::PixelBuffer;
pub use event::{Event, PointerEvent, SurfaceEvent};
pub use output::{LogicalArea, Output, OutputId};
pub use surface::{Crop, SharedWindowHandle, Surface, SurfaceId, SurfaceSize};
pub use window::{CoveringWindow, Window, WindowMode};

/// Connects to the session's window system. The first events of the back end list the outputs that exist already.
pub fn connect() -> anyhow::Result<Box<dyn Backend>> {
    if let Ok(connection) = wayland_client::Connection::connect_to_env() {
        return Ok(Box::new(wayland::WaylandBackend::new(connection)?));
    }
    match x11::X11Backend::connect()? {
        Some(backend) => Ok(Box::new(backend)),
        None => anyhow::bail!(
            "cannot reach a Wayland compositor or an X server. Start walld inside one; for the service, run \
             `systemctl --user import-environment WAYLAND_DISPLAY DISPLAY` there first"
        ),
    }
}
