//! Picture files, still or animated.
//!
//! The common formats are decoded in this process. The heavy ones, and those that need a C library, go to the [`helper`].

mod canvas;
mod color_space;
mod gif;
pub mod helper;
pub mod jpeg;
mod limits;
mod plain;
mod png;
mod save;
#[cfg(test)]
mod tests;
mod webp;

pub use color_space::ColorSpace;
use image::RgbaImage;
pub use limits::{check_picture_size, check_size};
pub(crate) use plain::decode_embedded;
pub use save::{format_to_save, replace, save};
use serde::{Deserialize, Serialize};
use walld_base::rect::Rect;

use crate::file_type::{FileType, PictureFormat};
use crate::{Blob, ErrorKind};

/// The extensions of picture files, separated by spaces.
pub(crate) const EXTENSIONS: &str = "png apng jpg jpeg jpe jfif webp gif avif avifs jxl heic heif hif svg svgz tif tiff bmp tga qoi pbm pgm ppm pnm pam";
/// No format is reduced further than this as it is read.
pub const MIN_REDUCED_SCALE: f32 = 0.125;
/// Browsers show a frame of 10 ms or less for [`FALLBACK_SECONDS`], and files are made to look right in browsers.
const MIN_SECONDS: f32 = 0.0105;
const FALLBACK_SECONDS: f32 = 0.1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ImageInfo {
    /// The width and the height, once the picture is upright.
    pub size: [u32; 2],
    /// Each frame's seconds, all positive. The list is empty for a still image.
    pub durations: Vec<f32>,
    /// How often an animation plays before it stays on its last frame. `None` is for ever.
    pub plays: Option<u32>,
    pub scaling: Scaling,
    /// What the decoder holds for each pixel of the file, beside the result.
    pub decoder_bytes_per_pixel: u8,
}

/// The sizes at which a picture can be decoded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Scaling {
    #[default]
    Fixed,
    /// Its own size, and a half, a quarter or an eighth of that.
    Reducible,
    /// Any size.
    Vector,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DecodeOptions {
    /// The scale at which the picture is shown. A decoder may use that to save work.
    pub shown_scale: f32,
    /// A picture that can be scaled as it is read comes out no larger than this.
    pub max_scale: f32,
    /// With false, a colour profile is ignored.
    pub converts_colors: bool,
}

/// One pass through the frames of an animation.
pub trait Frames {
    /// Returns the next frame in sRGB with straight alpha, and the part of it that may differ from the previous one.
    fn next_frame(&mut self) -> Result<(&RgbaImage, Rect), ErrorKind>;
}

impl Default for DecodeOptions {
    fn default() -> Self {
        Self { shown_scale: 1.0, max_scale: 1.0, converts_colors: true }
    }
}

impl DecodeOptions {
    /// Returns the largest of 1, 2, 4 and 8 by which the picture can be divided and still have `scale`.
    pub fn divisor_for(&self, scale: f32) -> u32 {
        1 << (scale.min(self.max_scale).clamp(MIN_REDUCED_SCALE, 1.0).recip() as u32).max(1).ilog2()
    }
}

/// Finds a picture's size and frame durations without decoding its pixels.
pub fn probe(blob: &Blob) -> Result<ImageInfo, ErrorKind> {
    use PictureFormat::{Avif, Bmp, Gif, Heif, Jpeg, JpegXl, Png, Pnm, Qoi, Svg, Tga, Tiff, WebP};
    let mut info = match format_of(blob)? {
        Gif => gif::probe(blob)?,
        Jpeg => jpeg::Header::read(blob)?.info(),
        Png => png::probe(blob)?,
        WebP => webp::probe(blob)?,
        Tiff => plain::probe(blob, Tiff).or_else(|error| if_unsupported(error, || helper::probe(blob, Tiff)))?,
        format @ (Bmp | Pnm | Qoi | Tga) => plain::probe(blob, format)?,
        format @ (Avif | Heif | JpegXl | Svg) => helper::probe(blob, format)?,
    };
    let [width, height] = info.size;
    if info.durations.len() > 1 {
        check_size(width, height)?;
    } else {
        check_picture_size(width, height)?;
        info.durations.clear();
    }
    for seconds in info.durations.iter_mut().filter(|seconds| !(MIN_SECONDS..f32::MAX).contains(seconds)) {
        *seconds = FALLBACK_SECONDS;
    }
    Ok(info)
}

/// Decodes a still picture, or the first frame of an animation. It comes out upright, with straight alpha.
pub fn decode(blob: &Blob, options: DecodeOptions) -> Result<RgbaImage, ErrorKind> {
    use PictureFormat::{Avif, Bmp, Gif, Heif, Jpeg, JpegXl, Png, Pnm, Qoi, Svg, Tga, Tiff, WebP};
    match format_of(blob)? {
        Gif => gif::decode(blob),
        Jpeg => jpeg::decode(blob, options),
        Png => png::decode(blob, options),
        Tiff => plain::decode(blob, Tiff, options)
            .or_else(|error| if_unsupported(error, || helper::decode(blob, Tiff, options))),
        format @ (Bmp | Pnm | Qoi | Tga | WebP) => plain::decode(blob, format, options),
        format @ (Avif | Heif | JpegXl | Svg) => helper::decode(blob, format, options),
    }
}

/// Opens a file that [`probe`] has found to be animated.
pub fn frames(blob: &Blob) -> Result<Box<dyn Frames>, ErrorKind> {
    Ok(match format_of(blob)? {
        PictureFormat::Gif => Box::new(gif::GifFrames::open(blob)?),
        PictureFormat::Png => Box::new(png::ApngFrames::open(blob)?),
        PictureFormat::WebP => Box::new(webp::WebPFrames::open(blob)?),
        format => Box::new(helper::HelperFrames::open(blob, format)?),
    })
}

fn if_unsupported<T>(error: ErrorKind, other_way: impl FnOnce() -> Result<T, ErrorKind>) -> Result<T, ErrorKind> {
    if let ErrorKind::Unsupported(_) = error { other_way() } else { Err(error) }
}

fn format_of(blob: &Blob) -> Result<PictureFormat, ErrorKind> {
    match FileType::of(blob)? {
        FileType::Picture(format) => Ok(format),
        other => Err(other.refusal("a picture")),
    }
}
