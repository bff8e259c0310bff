//! The description of a text that is to be drawn.

use cosmic_text::fontdb::ID;
use glam::{Vec2, Vec3, Vec4};

/// Wallpaper Engine sizes its fonts at 300 dpi.
pub const UNITS_PER_POINT: f32 = 300.0 / 72.0;

/// Everything that a text's image depends on, apart from the layer's colour.
#[derive(Debug, Clone, PartialEq)]
pub struct TextStyle {
    pub text: String,
    pub font: ID,
    /// The font size.
    pub em: f32,
    /// The point of the text that lies on the layer's origin: -1 is left or bottom, and 1 is right or top.
    pub align: Vec2,
    /// The extra space between letters in x, and between lines in y.
    pub spacing: Vec2,
    /// The width at which lines wrap.
    pub max_width: Option<f32>,
    pub max_rows: usize,
    /// Whether the last row ends in an ellipsis when further rows are dropped.
    pub ends_in_ellipsis: bool,
    pub is_justified: bool,
    /// If set, the image covers the text's box with this margin. Otherwise it covers just what is drawn.
    pub padding: Option<Vec2>,
    pub background: Option<Vec3>,
    pub outline: Option<Outline>,
    pub blur: f32,
    pub shadow: Option<Shadow>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outline {
    pub thickness: f32,
    pub color: Vec3,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shadow {
    /// How far the shadow is blurred.
    pub size: f32,
    /// The shadow's offset in the image, where y points down.
    pub offset: Vec2,
    pub color: Vec4,
}
