//! Lays out text and rasterizes it on the CPU.
//!
//! [`Fonts::rasterize`] turns a [`TextStyle`] into a [`TextImage`]. Lengths are in scene units, with y pointing up.

mod decoration;
mod fonts;
mod layout;
mod raster;
mod style;

pub use fonts::{Font, Fonts};
pub use raster::{BYTES_PER_TEXT_PIXEL, TextImage};
pub use style::{Outline, Shadow, TextStyle, UNITS_PER_POINT};
