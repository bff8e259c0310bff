//! Finds an image's size and frame durations without decoding its pixels.

use image::ImageDecoder;
use image::metadata::Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};

use super::frame_timing::frame_durations;
use super::header::open;
use crate::{Blob, ErrorKind};

#[derive(Debug, Clone)]
pub struct ImageInfo {
    /// The width after EXIF rotation.
    pub width: u32,
    /// The height after EXIF rotation.
    pub height: u32,
    /// Each frame's seconds, all positive. The list is empty for a still image.
    pub durations: Vec<f32>,
}

pub fn probe(blob: &Blob) -> Result<ImageInfo, ErrorKind> {
    let (mut decoder, format) = open(blob.reader())?;
    let (width, height) = decoder.dimensions();
    let durations = frame_durations(blob, format)?;
    if durations.len() > 1 {
        return Ok(ImageInfo { width, height, durations });
    }
    let is_sideways = matches!(decoder.orientation()?, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    let (width, height) = if is_sideways { (height, width) } else { (width, height) };
    Ok(ImageInfo { width, height, durations: Vec::new() })
}
