//! An output, as plain data.

use glam::{IVec2, UVec2};

/// Identifies an output for as long as it is plugged in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct OutputId(pub(crate) u32);

#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    pub id: OutputId,
    /// The connector, such as `DP-1`.
    pub name: String,
    pub description: String,
    pub refresh_hz: Option<f64>,
    /// The size as the user sees it, with width and height swapped if the output is rotated.
    pub pixels: Option<UVec2>,
    pub logical: Option<LogicalArea>,
}

/// The place of an output in the desktop's layout.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LogicalArea {
    pub corner: IVec2,
    pub size: IVec2,
}
