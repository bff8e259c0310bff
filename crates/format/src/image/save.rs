//! Writes image files.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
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

/// Works like [`save`], but replaces the file at once, so that nobody ever reads half of it.
pub fn replace(image: RgbaImage, path: &Path) -> Result<(), Error> {
    let (format, folder) = (format_to_save(path)?, path.with_file_name(""));
    // The umask decides who may read it, as it does for any new file.
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o666));
    let file = std::fs::create_dir_all(&folder).and_then(|()| builder.tempfile_in(&folder)).in_file(path.display())?;
    DynamicImage::from(image).into_rgb8().save_with_format(&file, format).in_file(path.display())?;
    file.persist(path).map(drop).map_err(|error| error.error).in_file(path.display())
}
