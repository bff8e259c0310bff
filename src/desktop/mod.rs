//! Watches what other programs know about the desktop: power, locking, settings, windows and media players.
//!
//! Nothing here polls. What concerns the outputs goes to the render loop, through the back end that [`connect`]
//! returns. The rest goes to the daemon.

mod backend;
mod event;
pub mod gnome;
mod hyprland;
mod kind;
mod mpris;
pub mod plasma;
mod services;
mod shell_service;

pub use backend::connect;
pub use event::DesktopEvent;
pub use kind::DesktopKind;
pub use mpris::MprisWatcher;
pub use services::watch_services;
