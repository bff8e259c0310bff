//! Opens an image file, and checks its size before any pixel is decoded.

use std::io::{BufRead, Seek};

use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};
use walld_base::limits;

use crate::ErrorKind;

/// A PNG decoder's own buffers. They include the colour profile, which is compressed and can claim any size.
const MAX_PNG_BUFFER_BYTES: u64 = 32 * limits::MIB;

/// Returns a decoder for the image, and the format that its first bytes show.
pub fn open<'a>(reader: impl BufRead + Seek + 'a) -> Result<(impl ImageDecoder + 'a, Option<ImageFormat>), ErrorKind> {
    let mut reader = ImageReader::new(reader).with_guessed_format()?;
    let format = reader.format();
    if format == Some(ImageFormat::Png) {
        let mut png_limits = image::Limits::default();
        png_limits.max_alloc = Some(MAX_PNG_BUFFER_BYTES);
        reader.limits(png_limits);
    }
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    Ok((decoder, format))
}

/// Rejects an image that is empty or too large.
pub fn check_size(width: u32, height: u32) -> Result<(), ErrorKind> {
    if width == 0 || height == 0 {
        return Err(ErrorKind::invalid("a picture in it has no pixels"));
    }
    if width.max(height) > limits::IMAGE_SIDE {
        let limit = format!("{} px a side", limits::IMAGE_SIDE);
        return Err(ErrorKind::limit(format!("a picture of {width}×{height}"), limit));
    }
    Ok(())
}

impl From<ImageError> for ErrorKind {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) => error.into(),
            ImageError::Unsupported(_) => Self::invalid("this is not a PNG, JPEG, WebP or GIF picture"),
            other => Self::invalid(other.to_string().trim_end()),
        }
    }
}
