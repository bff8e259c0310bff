//! The windows of other programs, as plain data.

use crate::output::LogicalArea;

/// A window or a panel that is in view.
#[derive(Debug, Clone, PartialEq)]
pub struct Window {
    pub app_id: String,
    /// This includes its frame, but not its shadow.
    pub area: LogicalArea,
    pub mode: WindowMode,
    /// This is false only if the window is known to let the wallpaper through.
    pub is_opaque: bool,
    /// The only output that shows the window, where the compositor cuts it off at that output's edges.
    pub output: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WindowMode {
    Normal,
    Maximized,
    Fullscreen,
}

impl WindowMode {
    pub fn new(is_fullscreen: bool, is_maximized: bool) -> Self {
        match (is_fullscreen, is_maximized) {
            (true, _) => Self::Fullscreen,
            (false, true) => Self::Maximized,
            (false, false) => Self::Normal,
        }
    }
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
