//! Writes image files.

use std::path::Path;

use image::{DynamicImage, ImageFormat, RgbaImage};

use crate::{Error, ErrorKind, InFile};

/// Returns the format that the extension names. A path without one gets a PNG.
pub fn format_to_save(path: &Path) -> Result<ImageFormat, Error> {
    let Some(extension) = path.extension() else { return Ok(ImageFormat::Png) };
    let refusal = || ErrorKind::invalid("walld cannot write this kind of file; end the name in .png, .jpg or .webp");
    ImageFormat::from_extension(extension)
        .filter(ImageFormat::writing_enabled)
        .ok_or_else(refusal)
        .in_file(path.display())
}

/// Writes an image without its alpha.
pub fn save(image: RgbaImage, path: &Path) -> Result<(), Error> {
    DynamicImage::from(image).into_rgb8().save_with_format(path, format_to_save(path)?).in_file(path.display())
}
