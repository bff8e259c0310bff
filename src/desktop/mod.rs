//! What other programs know about the desktop. Nothing here polls, and a missing source only stays silent.

mod hyprland;
mod mpris;
mod services;

pub use hyprland::Hyprland;
pub use mpris::MprisWatcher;
pub use services::watch_services;
use walld_display::CoveringWindow;

use crate::power::DesktopFlag;

#[derive(Debug)]
pub enum DesktopEvent {
    Flag(DesktopFlag, bool),
    /// All that there are.
    CoveringWindows(Vec<CoveringWindow>),
}
