//! PNG, JPEG, WebP and GIF files, still or animated.

use std::io::{self, BufRead, Seek};
use std::path::Path;

use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};
use walld_base::limits;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

use crate::binary::Fields;
use crate::{Blob, Error, ErrorKind, InFile};

pub const EXTENSIONS: &str = "png apng jpg jpeg jfif webp gif";

/// What can be known of a picture without decoding it.
#[derive(Debug, Clone)]
pub struct ImageInfo {
    /// The size upright.
    pub width: u32,
    pub height: u32,
    /// Each frame's seconds, all positive. Empty for a still picture.
    pub durations: Vec<f32>,
}

impl From<ImageError> for ErrorKind {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) => error.into(),
            ImageError::Unsupported(_) => Self::broken("this is not a PNG, JPEG, WebP or GIF picture"),
            other => Self::broken(other.to_string().trim_end()),
        }
    }
}

pub fn check_size(width: u32, height: u32) -> Result<(), ErrorKind> {
    if width == 0 || height == 0 {
        return Err(ErrorKind::broken("a picture in it has no pixels"));
    }
    if width.max(height) > limits::IMAGE_SIDE {
        let limit = format!("{} px a side", limits::IMAGE_SIDE);
        return Err(ErrorKind::limit(format!("a picture of {width}×{height}"), limit));
    }
    Ok(())
}

pub fn probe(blob: &Blob) -> Result<ImageInfo, ErrorKind> {
    let (mut decoder, format) = open(blob.reader())?;
    let (width, height) = decoder.dimensions();
    let mut durations = match format {
        Some(ImageFormat::Gif) => gif_durations(blob)?,
        Some(ImageFormat::Png) => apng_durations(blob)?,
        Some(ImageFormat::WebP) => webp_durations(blob)?,
        _ => Vec::new(),
    };
    if durations.len() > 1 {
        // Browsers show such frames for 0.1 s, and files are made to look right in browsers.
        durations.iter_mut().filter(|seconds| **seconds < 0.0105).for_each(|seconds| *seconds = 0.1);
        return Ok(ImageInfo { width, height, durations });
    }
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let on_its_side = matches!(decoder.orientation()?, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    let (width, height) = if on_its_side { (height, width) } else { (width, height) };
    Ok(ImageInfo { width, height, durations: Vec::new() })
}

/// Decodes a still picture, turned upright as its EXIF data says.
pub fn decode(blob: &Blob) -> Result<RgbaImage, ErrorKind> {
    decode_at_least(blob, 1.0)
}

/// As [`decode`], but a JPEG may come out smaller, down to `scale`, since that is much faster.
pub fn decode_at_least(blob: &Blob, scale: f32) -> Result<RgbaImage, ErrorKind> {
    let (mut decoder, format) = open(blob.reader())?;
    let orientation = decoder.orientation()?;
    let jpeg = if format == Some(ImageFormat::Jpeg) { decode_colour_jpeg(&blob.bytes()?, scale)? } else { None };
    let mut image = jpeg.map_or_else(|| DynamicImage::from_decoder(decoder), |image| Ok(image.into()))?;
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}

/// Straight to RGBA, which saves a copy. `None` for a grey or CMYK one.
fn decode_colour_jpeg(bytes: &[u8], scale: f32) -> Result<Option<RgbaImage>, ErrorKind> {
    check_jpeg_ends(bytes)?;
    let options = DecoderOptions::default().set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::RGBA);
    let reductions = [(0.125, JpegScale::Eighth), (0.25, JpegScale::Quarter), (0.5, JpegScale::Half)];
    let reduction = reductions.into_iter().find(|&(share, _)| share >= scale).map(|(_, reduction)| reduction);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options.jpeg_set_scale(reduction));
    decoder.decode_headers().map_err(ErrorKind::broken)?;
    let size = decoder.output_dimensions().filter(|_| decoder.input_colorspace() == Some(ColorSpace::YCbCr));
    let Some((width, height)) = size else { return Ok(None) };
    Ok(RgbaImage::from_raw(width as u32, height as u32, decoder.decode().map_err(ErrorKind::broken)?))
}

/// Decodes a picture held in a texture, which must have the size that was budgeted for.
pub fn decode_embedded(bytes: &[u8], width: u32, height: u32) -> Result<RgbaImage, ErrorKind> {
    let (decoder, _) = open(io::Cursor::new(bytes))?;
    if decoder.dimensions() != (width, height) {
        return Err(ErrorKind::broken(format!("a picture in it is not {width}×{height}, as its header says")));
    }
    Ok(DynamicImage::from_decoder(decoder)?.into_rgba8())
}

/// Writes an opaque picture in the format that the extension names, or else as a PNG.
pub fn save(picture: RgbaImage, path: &Path) -> Result<(), Error> {
    let format = ImageFormat::from_path(path).ok().filter(ImageFormat::writing_enabled).unwrap_or(ImageFormat::Png);
    DynamicImage::from(picture).into_rgb8().save_with_format(path, format).in_file(path.display())
}

/// The whole pictures of an APNG or WebP animation, decoded one at a time. `None` for a GIF.
pub fn whole_frames(blob: &Blob) -> Result<Option<image::Frames<'static>>, ErrorKind> {
    Ok(match open(blob.reader())?.1 {
        Some(ImageFormat::Gif) => None,
        Some(ImageFormat::WebP) => Some(WebPDecoder::new(blob.reader())?.into_frames()),
        _ => Some(PngDecoder::new(blob.reader())?.apng()?.into_frames()),
    })
}

fn open<'a>(reader: impl BufRead + Seek + 'a) -> Result<(impl ImageDecoder + 'a, Option<ImageFormat>), ErrorKind> {
    let reader = ImageReader::new(reader).with_guessed_format()?;
    let format = reader.format();
    let decoder = reader.into_decoder()?;
    check_size(decoder.dimensions().0, decoder.dimensions().1)?;
    Ok((decoder, format))
}

/// The JPEG decoder fills whatever is missing with grey, which would put half a copy on show.
fn check_jpeg_ends(bytes: &[u8]) -> Result<(), ErrorKind> {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // Skip the segments before the scan, since a thumbnail among them has an end of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    if rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE) { Ok(()) } else { Err(ErrorKind::truncated()) }
}

fn gif_durations(blob: &Blob) -> Result<Vec<f32>, ErrorKind> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(blob.reader()).map_err(ErrorKind::broken)?;
    let mut durations = Vec::new();
    while let Some(frame) = decoder.next_frame_info().map_err(ErrorKind::broken)? {
        check_size(u32::from(frame.width).max(1), u32::from(frame.height).max(1))?;
        durations.push(f32::from(frame.delay) / 100.0);
    }
    Ok(durations)
}

fn apng_durations(blob: &Blob) -> Result<Vec<f32>, ErrorKind> {
    let (mut fields, mut durations) = (Fields::new(blob), Vec::new());
    fields.skip(8)?;
    while fields.remaining() > 0 {
        let len = u64::from(u32::from_be_bytes(fields.array()?));
        match &fields.array()? {
            b"IEND" => break,
            b"fcTL" if len == 26 => {
                let [.., a, b, c, d, _, _] = fields.array::<26>()?;
                let per_second = Some(u16::from_be_bytes([c, d])).filter(|&n| n > 0).unwrap_or(100);
                durations.push(f32::from(u16::from_be_bytes([a, b])) / f32::from(per_second));
                fields.skip(4)?
            }
            _ => fields.skip(len + 4)?,
        };
    }
    Ok(durations)
}

fn webp_durations(blob: &Blob) -> Result<Vec<f32>, ErrorKind> {
    let (mut fields, mut durations) = (Fields::new(blob), Vec::new());
    fields.skip(4)?;
    let end = 8 + u64::from(fields.u32()?);
    fields.skip(4)?;
    while fields.position() + 8 <= end {
        let (tag, mut len) = (fields.array()?, u64::from(fields.u32()?).next_multiple_of(2));
        if &tag == b"ANMF" && len >= 16 {
            let [.., low, middle, high, _] = fields.array::<16>()?;
            durations.push(u32::from_le_bytes([low, middle, high, 0]) as f32 / 1000.0);
            len -= 16;
        }
        fields.skip(len.min(end.saturating_sub(fields.position())))?;
    }
    Ok(durations)
}
