//! The event by which every watcher of the desktop reports to the daemon.

use walld_display::CoveringWindow;

use crate::power::DesktopFlag;

#[derive(Debug)]
pub enum DesktopEvent {
    /// Gives the current value of a flag, which may be the same as before.
    Flag(DesktopFlag, bool),
    /// Lists every window that covers an output, and so replaces the previous list.
    CoveringWindows(Vec<CoveringWindow>),
}
