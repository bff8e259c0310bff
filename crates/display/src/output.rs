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

impl Output {
    /// Returns how many pixels make a logical one.
    pub fn scale(&self) -> f64 {
        let sizes = self.pixels.zip(self.logical).filter(|(_, area)| area.size.x > 0);
        sizes.map_or(1.0, |(pixels, area)| round_scale(f64::from(pixels.x) / f64::from(area.size.x)))
    }
}

/// Wayland's scales count in 120ths, while a logical size has been rounded to whole pixels.
fn round_scale(scale: f64) -> f64 {
    (scale * 120.0).round() / 120.0
}

/// The place of an output in the desktop's layout.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LogicalArea {
    pub corner: IVec2,
    pub size: IVec2,
}

impl LogicalArea {
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { corner: IVec2::new(x, y), size: IVec2::new(width, height) }
    }

    /// Returns the corner that lies opposite `corner`, just outside the area.
    pub fn far_corner(self) -> IVec2 {
        self.corner.saturating_add(self.size)
    }

    pub fn contains(self, point: IVec2) -> bool {
        point.cmpge(self.corner).all() && point.cmplt(self.far_corner()).all()
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let corner = self.corner.max(other.corner);
        let size = self.far_corner().min(other.far_corner()).saturating_sub(corner);
        (size.min_element() > 0).then_some(Self { corner, size })
    }
}
