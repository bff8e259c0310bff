//! Writes image files.

use std::path::Path;

use image::{DynamicImage, ImageFormat, RgbaImage};

use crate::{Error, InFile};

/// Writes an image without its alpha, in the format that the extension names, or else as a PNG.
pub fn save(image: RgbaImage, path: &Path) -> Result<(), Error> {
    let format = ImageFormat::from_path(path).ok().filter(ImageFormat::writing_enabled).unwrap_or(ImageFormat::Png);
    DynamicImage::from(image).into_rgb8().save_with_format(path, format).in_file(path.display())
}
