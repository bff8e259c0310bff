//! The sizes that an image may have. Each is checked before any pixel is decoded.

use walld_base::limits;

use crate::ErrorKind;

/// Rejects a texture, a video or an animation that is empty or too large.
pub fn check_size(width: u32, height: u32) -> Result<(), ErrorKind> {
    check(width, height, limits::IMAGE_SIDE)
}

/// Does the same for a still picture. That may be a panorama, since it can be scaled down.
pub fn check_picture_size(width: u32, height: u32) -> Result<(), ErrorKind> {
    check(width, height, limits::PICTURE_SIDE)
}

fn check(width: u32, height: u32, max_side: u32) -> Result<(), ErrorKind> {
    let limit = match u64::from(width) * u64::from(height) {
        0 => return Err(ErrorKind::invalid("a picture in it has no pixels")),
        _ if width.max(height) > max_side => format!("{max_side} px a side"),
        pixels if pixels > limits::PICTURE_PIXELS => format!("{} million pixels", limits::PICTURE_PIXELS / 1_000_000),
        _ => return Ok(()),
    };
    Err(ErrorKind::limit(format!("a picture of {width}×{height}"), limit))
}
