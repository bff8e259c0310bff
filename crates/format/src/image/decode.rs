//! Decodes the pixels of still and animated images.

use std::io;

use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, RgbaImage};

use super::header::open;
use super::jpeg;
use crate::{Blob, ErrorKind};

/// Decodes a still image, and rotates it as its EXIF data says.
pub fn decode(blob: &Blob) -> Result<RgbaImage, ErrorKind> {
    decode_reduced(blob, 1.0)
}

/// Works like [`decode`], but may shrink a JPEG down to `min_scale` of its size, since that is much faster.
pub fn decode_reduced(blob: &Blob, min_scale: f32) -> Result<RgbaImage, ErrorKind> {
    let (mut decoder, format) = open(blob.reader())?;
    let orientation = decoder.orientation()?;
    let color_jpeg =
        if format == Some(ImageFormat::Jpeg) { jpeg::decode_color(&blob.bytes()?, min_scale)? } else { None };
    let mut image = match color_jpeg {
        Some(image) => image.into(),
        None => DynamicImage::from_decoder(decoder)?,
    };
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}

/// Decodes an image file that is embedded in a texture. It must have the size that the memory budget counted.
pub fn decode_embedded(bytes: &[u8], width: u32, height: u32) -> Result<RgbaImage, ErrorKind> {
    let (decoder, _) = open(io::Cursor::new(bytes))?;
    if decoder.dimensions() != (width, height) {
        return Err(ErrorKind::invalid(format!("a picture in it is not {width}×{height}, as its header says")));
    }
    Ok(DynamicImage::from_decoder(decoder)?.into_rgba8())
}

/// Returns the fully composited frames of an APNG or WebP animation, decoded one at a time, or `None` for a GIF.
pub fn composited_frames(blob: &Blob) -> Result<Option<image::Frames<'static>>, ErrorKind> {
    let (_, format) = open(blob.reader())?;
    Ok(match format {
        Some(ImageFormat::Gif) => None,
        Some(ImageFormat::WebP) => Some(WebPDecoder::new(blob.reader())?.into_frames()),
        _ => Some(PngDecoder::new(blob.reader())?.apng()?.into_frames()),
    })
}
