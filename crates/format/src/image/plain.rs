//! The still formats that the `image` crate decodes with no help.

use std::io::{BufRead, Cursor, Seek};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};
use walld_base::limits::MIB;

use super::limits::check_picture_size;
use super::{ColorSpace, DecodeOptions, ImageInfo};
use crate::file_type::PictureFormat;
use crate::{Blob, ErrorKind};

/// A PNG decoder's own buffers. They include the colour profile, which is compressed and can claim any size.
pub const MAX_PNG_BUFFER_BYTES: u64 = 32 * MIB;
/// What any other decoder may take beyond two copies of its pixels.
const SPARE_BYTES: u64 = 64 * MIB;

const QOI_END: &[u8] = &[0, 0, 0, 0, 0, 0, 0, 1];
pub fn probe(blob: &Blob, format: PictureFormat) -> Result<ImageInfo, ErrorKind> {
    let mut decoder = open(blob, format)?;
    Ok(ImageInfo {
        size: upright_size(decoder.dimensions().into(), decoder.orientation().unwrap_or(Orientation::NoTransforms)),
        decoder_bytes_per_pixel: decoder.color_type().bytes_per_pixel(),
        ..ImageInfo::default()
    })
}

pub fn decode(blob: &Blob, format: PictureFormat, options: DecodeOptions) -> Result<RgbaImage, ErrorKind> {
    let mut decoder = open(blob, format)?;
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(3 * decoder.total_bytes() + SPARE_BYTES);
    decoder.set_limits(limits)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let color_space = if options.converts_colors { color_space(&mut decoder) } else { ColorSpace::Srgb };
    Ok(make_upright(color_space.to_srgb(DynamicImage::from_decoder(decoder)?), orientation))
}

/// Decodes an image file that is embedded in a texture. It must have the size that the memory budget counted.
pub fn decode_embedded(bytes: &[u8], width: u32, height: u32) -> Result<RgbaImage, ErrorKind> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    if reader.format() == Some(ImageFormat::Png) {
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MAX_PNG_BUFFER_BYTES);
        reader.limits(limits);
    }
    let decoder = checked_decoder(reader)?;
    if decoder.dimensions() != (width, height) {
        return Err(ErrorKind::invalid(format!("a picture in it is not {width}×{height}, as its header says")));
    }
    Ok(ColorSpace::Srgb.to_srgb(DynamicImage::from_decoder(decoder)?))
}

pub fn color_space(decoder: &mut impl ImageDecoder) -> ColorSpace {
    decoder.icc_profile().ok().flatten().map_or(ColorSpace::Srgb, |profile| ColorSpace::from_icc(&profile))
}

pub fn upright_size([width, height]: [u32; 2], orientation: Orientation) -> [u32; 2] {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let is_sideways = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    if is_sideways { [height, width] } else { [width, height] }
}

pub fn make_upright(image: RgbaImage, orientation: Orientation) -> RgbaImage {
    let mut image = DynamicImage::from(image);
    image.apply_orientation(orientation);
    image.into_rgba8()
}

fn open(blob: &Blob, format: PictureFormat) -> Result<impl ImageDecoder, ErrorKind> {
    checked_decoder(match format {
        PictureFormat::Tga => ImageReader::with_format(blob.reader(), ImageFormat::Tga),
        PictureFormat::Qoi if blob.slice(blob.len().saturating_sub(8), 8)?.bytes()? != QOI_END => {
            ImageReader::with_format(blob.with_suffix(QOI_END)?.reader(), ImageFormat::Qoi)
        }
        _ => ImageReader::new(blob.reader()).with_guessed_format()?,
    })
}

fn checked_decoder<'a>(reader: ImageReader<impl BufRead + Seek + 'a>) -> Result<impl ImageDecoder + 'a, ErrorKind> {
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_picture_size(width, height)?;
    Ok(decoder)
}

impl From<ImageError> for ErrorKind {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) => error.into(),
            ImageError::Unsupported(error) if error.format_hint() == ImageFormat::Tiff.into() => {
                Self::Unsupported("this kind of TIFF".into())
            }
            ImageError::Decoding(error) => {
                Self::invalid(format!("it is damaged, or cut short: {}", error.to_string().trim_end()))
            }
            other => Self::invalid(other.to_string().trim_end()),
        }
    }
}
