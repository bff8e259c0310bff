//! PNG and APNG files.

mod chunks;
mod reduce;

use std::io::BufReader;

use chunks::Chunks;
use glam::UVec2;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, RgbaImage};
use png::{BitDepth, BlendOp, ColorType, DisposeOp, Transformations};
use walld_base::rect::Rect;

use super::canvas::{Blend, Canvas, Disposal};
use super::limits::check_picture_size;
use super::plain::{MAX_PNG_BUFFER_BYTES, make_upright, upright_size};
use super::{ColorSpace, DecodeOptions, Frames, ImageInfo, Scaling};
use crate::color::{ColorConversion, Transfer};
use crate::{Blob, BlobReader, ErrorKind};

/// Averaging squares is a poor filter, so it is used only while this many pixels remain for each one that is shown.
const OVERSAMPLING: f32 = 4.0;
/// Encoders write a gamma in this range for sRGB.
const SRGB_GAMMAS: std::ops::Range<f32> = 2.1..2.3;

type Reader = png::Reader<BufReader<BlobReader>>;

pub struct ApngFrames {
    reader: Reader,
    color_space: ColorSpace,
    /// Browsers blend the frames as they are stored, and convert the result.
    canvas: Canvas,
    /// This stays empty for a file in sRGB.
    converted: RgbaImage,
}

pub fn probe(blob: &Blob) -> Result<ImageInfo, ErrorKind> {
    let chunks = Chunks::read(blob)?;
    let reader = open(blob, &chunks, Transformations::EXPAND)?;
    let (info, (color_type, depth)) = (reader.info(), reader.output_color_type());
    let is_plain = chunks.durations.is_empty();
    let is_reducible = is_plain && !info.interlaced;
    Ok(ImageInfo {
        size: upright_size(info.size().into(), if is_plain { orientation(info) } else { Orientation::NoTransforms }),
        durations: chunks.durations,
        plays: chunks.plays,
        scaling: if is_reducible { Scaling::Reducible } else { Scaling::Fixed },
        decoder_bytes_per_pixel: if is_reducible { 0 } else { color_type.samples() as u8 * depth as u8 / 8 },
    })
}

pub fn decode(blob: &Blob, options: DecodeOptions) -> Result<RgbaImage, ErrorKind> {
    let chunks = Chunks::read(blob)?;
    if !chunks.durations.is_empty() {
        return Ok(ApngFrames::open(blob)?.next_frame()?.0.clone());
    }
    let mut reader = open(blob, &chunks, Transformations::EXPAND)?;
    let color_space = if options.converts_colors { color_space(reader.info()) } else { ColorSpace::Srgb };
    let orientation = orientation(reader.info());
    let divisor = options.divisor_for(OVERSAMPLING * options.shown_scale);
    let image = if divisor > 1 && !reader.info().interlaced {
        let to_bytes_with_alpha = Transformations::EXPAND | Transformations::STRIP_16 | Transformations::ALPHA;
        reduce::read_reduced(&mut open(blob, &chunks, to_bytes_with_alpha)?, divisor)?.into()
    } else {
        read_image(&mut reader)?
    };
    Ok(make_upright(color_space.to_srgb(image), orientation))
}

impl ApngFrames {
    pub fn open(blob: &Blob) -> Result<Self, ErrorKind> {
        let chunks = Chunks::read(blob)?;
        let mut reader = open(blob, &chunks, Transformations::EXPAND)?;
        if chunks.has_fallback {
            read_image(&mut reader)?;
        }
        let info = reader.info();
        Ok(Self {
            color_space: color_space(info),
            canvas: Canvas::new(info.width, info.height),
            converted: RgbaImage::default(),
            reader,
        })
    }
}

impl Frames for ApngFrames {
    fn next_frame(&mut self) -> Result<(&RgbaImage, Rect), ErrorKind> {
        let pixels = ColorSpace::Srgb.to_srgb(read_image(&mut self.reader)?);
        let control = self.reader.info().frame_control.unwrap_or_default();
        let blend = if control.blend_op == BlendOp::Over { Blend::Over } else { Blend::Replace };
        let disposal = match control.dispose_op {
            DisposeOp::None => Disposal::Keep,
            DisposeOp::Background => Disposal::Clear,
            DisposeOp::Previous => Disposal::Restore,
        };
        let touched = self.canvas.draw(UVec2::new(control.x_offset, control.y_offset), &pixels, blend, disposal);
        if matches!(self.color_space, ColorSpace::Srgb) {
            return Ok((&self.canvas.image, touched));
        }
        self.converted = self.color_space.to_srgb(self.canvas.image.clone().into());
        Ok((&self.converted, touched))
    }
}

fn open(blob: &Blob, chunks: &Chunks, transformations: Transformations) -> Result<Reader, ErrorKind> {
    let limits = png::Limits { bytes: MAX_PNG_BUFFER_BYTES as usize };
    let mut decoder = png::Decoder::new_with_limits(chunks.completed(blob)?.reader(), limits);
    decoder.set_transformations(transformations);
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info()?.size();
    check_picture_size(width, height)?;
    Ok(decoder.read_info()?)
}

/// Reads the default image or the next frame, at its own size.
fn read_image(reader: &mut Reader) -> Result<DynamicImage, ErrorKind> {
    // Pages of zeros take no memory until they are written to, so a small frame costs only its own.
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut bytes)?;
    bytes.truncate(frame.buffer_size());
    let (width, height) = (frame.width, frame.height);
    let image = if frame.bit_depth == BitDepth::Sixteen {
        let samples = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes));
        drop(bytes);
        match frame.color_type {
            ColorType::Grayscale => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma16),
            ColorType::GrayscaleAlpha => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA16),
            ColorType::Rgba => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba16),
            _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb16),
        }
    } else {
        match frame.color_type {
            ColorType::Grayscale => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
            ColorType::GrayscaleAlpha => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLumaA8),
            ColorType::Rgba => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
            _ => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8),
        }
    };
    image.ok_or_else(ErrorKind::truncated)
}

/// Of the chunks that describe the colours, the first of cICP, iCCP, sRGB, and gAMA with cHRM decides.
fn color_space(info: &png::Info) -> ColorSpace {
    if let Some(cicp) = info.coding_independent_code_points {
        return ColorConversion::from_cicp(cicp.color_primaries, cicp.transfer_function).into();
    }
    if let Some(profile) = &info.icc_profile {
        return ColorSpace::from_icc(profile);
    }
    let gamma = info.gama_chunk.map(|inverse| inverse.into_value().recip());
    let Some(gamma) = gamma.filter(|gamma| gamma.is_finite() && info.srgb.is_none()) else { return ColorSpace::Srgb };
    let transfer = if SRGB_GAMMAS.contains(&gamma) { Transfer::Srgb } else { Transfer::Gamma(gamma) };
    let points = info.chrm_chunk.map(|points| [points.white, points.red, points.green, points.blue]);
    let points = points.map(|points| points.map(|(x, y)| [x.into_value(), y.into_value()]));
    ColorConversion::from_chromaticities(transfer, points).into()
}

fn orientation(info: &png::Info) -> Orientation {
    info.exif_metadata.as_deref().and_then(Orientation::from_exif_chunk).unwrap_or(Orientation::NoTransforms)
}

impl From<png::DecodingError> for ErrorKind {
    fn from(error: png::DecodingError) -> Self {
        match error {
            png::DecodingError::IoError(error) => error.into(),
            other => Self::invalid(format!("this PNG is damaged, or was not copied whole: {other}")),
        }
    }
}
