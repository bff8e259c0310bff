//! Watches what other programs know about the desktop: power, locking, settings, windows and media players.
//!
//! Nothing here polls, and a source that is missing reports nothing.

mod event;
mod hyprland;
mod mpris;
mod services;

pub use event::DesktopEvent;
pub use hyprland::HyprlandWatcher;
pub use mpris::MprisWatcher;
pub use services::watch_services;
