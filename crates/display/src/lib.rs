//! The window system: its outputs, and a surface behind the windows of each.

mod wayland;
mod window;

pub use wayland::*;
pub use window::CoveringWindow;
