//! The fast path for colour JPEG files, which can also decode at a reduced size.

use image::RgbaImage;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

use crate::ErrorKind;

const REDUCTIONS: [(f32, JpegScale); 3] =
    [(0.125, JpegScale::Eighth), (0.25, JpegScale::Quarter), (0.5, JpegScale::Half)];

/// Decodes straight to RGBA, which saves a copy, at the smallest size that is at least `min_scale` of the full one.
///
/// Returns `None` for a grey or CMYK file.
pub fn decode_color(bytes: &[u8], min_scale: f32) -> Result<Option<RgbaImage>, ErrorKind> {
    check_is_complete(bytes)?;
    let options = DecoderOptions::default().set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::RGBA);
    let reduction = REDUCTIONS.into_iter().find(|&(scale, _)| scale >= min_scale).map(|(_, reduction)| reduction);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options.jpeg_set_scale(reduction));
    decoder.decode_headers().map_err(ErrorKind::invalid)?;
    if decoder.input_colorspace() != Some(ColorSpace::YCbCr) {
        return Ok(None);
    }
    let Some((width, height)) = decoder.output_dimensions() else { return Ok(None) };
    Ok(RgbaImage::from_raw(width as u32, height as u32, decoder.decode().map_err(ErrorKind::invalid)?))
}

/// Rejects a truncated file. The decoder would fill the missing part with grey, so a half-copied file would be shown.
fn check_is_complete(bytes: &[u8]) -> Result<(), ErrorKind> {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // Skip the segments before the scan, since a thumbnail among them has an end marker of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    if rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE) { Ok(()) } else { Err(ErrorKind::truncated()) }
}
