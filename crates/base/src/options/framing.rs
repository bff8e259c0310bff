//! How a wallpaper is placed on an output, and what is done to its picture there.

use clap::ValueEnum;
use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Framing {
    pub fit: Fit,
    /// The point of the scene that lies on the same point of the output, as fractions from the top left.
    pub position: Vec2,
    /// Multiplies the size that the fit gives.
    pub zoom: f32,
    pub look: Look,
}

impl Framing {
    pub fn new(fit: Fit, position: Vec2, zoom: f32) -> Self {
        Self { fit, position, zoom, look: Look::default() }
    }
}

impl From<Fit> for Framing {
    fn from(fit: Fit) -> Self {
        Self::new(fit, Vec2::splat(0.5), 1.0)
    }
}

impl Default for Framing {
    fn default() -> Self {
        Fit::default().into()
    }
}

/// How a scene is scaled to an output.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    /// Fill the output, and cut off what sticks out
    #[default]
    Cover,
    /// Show all of the scene, with bars
    Contain,
    /// Fill the output, and distort
    Stretch,
    /// One pixel of the scene to one of the output
    Center,
    /// Repeat the scene at its own size, from the top left
    Tile,
}

/// What is done to a scene's picture once it has been drawn. The default does nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Look {
    pub flip: Flip,
    pub fill: BarFill,
    pub filter: Filter,
    pub colors: ColorFilters,
    /// The standard deviation of a Gaussian blur, in pixels.
    pub blur: f32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Flip {
    #[default]
    None,
    Horizontal,
    Vertical,
    Both,
}

impl Flip {
    /// Returns whether x and y are reversed.
    pub fn axes(self) -> glam::BVec2 {
        glam::BVec2::new(matches!(self, Self::Horizontal | Self::Both), matches!(self, Self::Vertical | Self::Both))
    }
}

/// What the parts of an output show that the scene does not cover.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BarFill {
    Color([u8; 3]),
    /// The scene itself, enlarged and blurred.
    Blur,
}

impl Default for BarFill {
    fn default() -> Self {
        Self::Color([0; 3])
    }
}

/// How a scene is enlarged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    #[default]
    Smooth,
    Nearest,
}

/// The CSS filters of these names, which apply in this order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ColorFilters {
    pub brightness: f32,
    pub contrast: f32,
    pub saturation: f32,
    /// In degrees.
    pub hue: f32,
}

impl Default for ColorFilters {
    fn default() -> Self {
        Self { brightness: 1.0, contrast: 1.0, saturation: 1.0, hue: 0.0 }
    }
}
