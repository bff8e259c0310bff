//! The event by which every watcher of the desktop reports to the daemon.

use walld_display::CoveringWindow;

use crate::power::DesktopFlag;

#[derive(Debug)]
pub enum DesktopEvent {
    /// Gives the current value of a flag, which may be the same as before.
    Flag(DesktopFlag, bool),
    /// Says that nothing tells of a flag, which is therefore clear.
    NoSource(DesktopFlag),
    /// Names the time zone that the system has been set to.
    TimeZone(String),
    /// Lists every window that covers an output, and so replaces the previous list.
    CoveringWindows(Vec<CoveringWindow>),
}
