//! JPEG files. The usual kinds are decoded here, and all others by libjpeg-turbo in the helper.

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, RgbaImage};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace as Channels;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

use super::limits::check_picture_size;
use super::plain::{make_upright, upright_size};
use super::{ColorSpace, DecodeOptions, ImageInfo, Scaling, helper};
use crate::binary::BinaryReader;
use crate::file_type::PictureFormat;
use crate::{Blob, ErrorKind};

pub const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const START_OF_SCAN: u8 = 0xda;
/// The markers of the frames that use Huffman coding: baseline, extended and progressive.
const HUFFMAN_FRAMES: std::ops::RangeInclusive<u8> = 0xc0..=0xc2;
/// A profile has at most 255 parts, and each fits in a segment.
const MAX_PROFILE_BYTES: usize = 255 << 16;

/// What the segments before the first scan say.
#[derive(Default)]
pub struct Header {
    frame_marker: u8,
    precision: u8,
    size: [u32; 2],
    /// The horizontal and the vertical sampling of each component, in the two halves of a byte.
    sampling: Vec<u8>,
    is_first_scan_complete: bool,
    orientation: Option<Orientation>,
    profile: Vec<u8>,
    scan_start: usize,
}

pub(super) fn decode(blob: &Blob, options: DecodeOptions) -> Result<RgbaImage, ErrorKind> {
    let header = Header::read(blob)?;
    let mut image = None;
    if header.is_usual() {
        let bytes = blob.bytes()?;
        // This decoder would fill a missing part with grey, so it gets only files that are sure to be whole.
        if header.has_end_marker(&bytes) {
            image = decode_usual(&bytes, options.divisor_for(options.shown_scale));
        }
    }
    let image = match image {
        Some(image) => header.color_space(options).to_srgb(image),
        None => helper::decode(blob, PictureFormat::Jpeg, options)?,
    };
    Ok(make_upright(image, header.orientation.unwrap_or(Orientation::NoTransforms)))
}

/// Decodes colour straight to RGBA, which saves a copy.
fn decode_usual(bytes: &[u8], divisor: u32) -> Option<DynamicImage> {
    let reductions = [(2, JpegScale::Half), (4, JpegScale::Quarter), (8, JpegScale::Eighth)];
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(u16::MAX.into())
        .set_max_height(u16::MAX.into())
        .jpeg_set_scale(reductions.into_iter().find(|(own, _)| *own == divisor).map(|(_, scale)| scale));
    let open = |channels| {
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options.jpeg_set_out_colorspace(channels));
        decoder.decode_headers().ok()?;
        let (width, height) = decoder.output_dimensions()?;
        Some((decoder, width as u32, height as u32))
    };
    let (mut decoder, width, height) = open(Channels::RGBA)?;
    match decoder.input_colorspace()? {
        Channels::YCbCr => ImageBuffer::from_raw(width, height, decoder.decode().ok()?).map(DynamicImage::ImageRgba8),
        Channels::Luma => {
            ImageBuffer::from_raw(width, height, open(Channels::Luma)?.0.decode().ok()?).map(DynamicImage::ImageLuma8)
        }
        _ => None,
    }
}

impl Header {
    pub fn read(blob: &Blob) -> Result<Self, ErrorKind> {
        let mut reader = BinaryReader::new(blob);
        let mut header = Self::default();
        loop {
            let marker = next_marker(&mut reader)?;
            let len = u16::from_be_bytes(reader.array()?).saturating_sub(2);
            let data = reader.bytes(len.into())?;
            match (marker, &data[..]) {
                (START_OF_SCAN, [components, ..]) => {
                    header.is_first_scan_complete = usize::from(*components) == header.sampling.len();
                    header.scan_start = reader.position() as usize;
                    break;
                }
                // These three lie among the markers of frames, and define tables.
                (0xc4 | 0xc8 | 0xcc, _) => {}
                (0xc0..=0xcf, &[precision, a, b, c, d, _count, ref components @ ..]) => {
                    header.frame_marker = marker;
                    header.precision = precision;
                    header.size = [[c, d], [a, b]].map(|side| u16::from_be_bytes(side).into());
                    header.sampling =
                        components.as_chunks().0.iter().map(|&[_id, sampling, _table]| sampling).collect();
                }
                (0xf7, _) => return Err(ErrorKind::invalid("this is JPEG-LS; export it as JPEG or PNG")),
                (0xe1, [b'E', b'x', b'i', b'f', 0, _, exif @ ..]) => {
                    header.orientation = header.orientation.or(Orientation::from_exif_chunk(exif));
                }
                (0xe2, _) if header.profile.len() < MAX_PROFILE_BYTES => {
                    // Two bytes number the part, and count the parts.
                    header
                        .profile
                        .extend(data.strip_prefix(b"ICC_PROFILE\0").and_then(|part| part.get(2..)).unwrap_or(&[]));
                }
                _ => {}
            }
        }
        check_picture_size(header.size[0], header.size[1])?;
        Ok(header)
    }

    pub fn color_space(&self, options: DecodeOptions) -> ColorSpace {
        if options.converts_colors { ColorSpace::from_icc(&self.profile) } else { ColorSpace::Srgb }
    }

    /// A thumbnail before the scan has an end marker of its own, which does not count.
    pub fn has_end_marker(&self, bytes: &[u8]) -> bool {
        bytes.get(self.scan_start..).is_some_and(|scans| scans.windows(2).rev().any(|pair| pair == END_OF_IMAGE))
    }

    pub fn is_arithmetic(&self) -> bool {
        self.frame_marker & 8 != 0
    }

    pub fn is_lossless(&self) -> bool {
        self.frame_marker & 3 == 3
    }

    pub(super) fn info(&self) -> ImageInfo {
        // With more than one scan, each coefficient is held until the last, in two bytes.
        let is_held = self.is_progressive() || !self.is_first_scan_complete;
        let blocks =
            Vec::from_iter(self.sampling.iter().map(|sampling| u32::from(sampling >> 4) * u32::from(sampling & 15)));
        let held_bytes = (2 * blocks.iter().sum::<u32>()).div_ceil(blocks.iter().copied().max().unwrap_or(1).max(1));
        ImageInfo {
            size: upright_size(self.size, self.orientation.unwrap_or(Orientation::NoTransforms)),
            scaling: if self.is_lossless() { Scaling::Fixed } else { Scaling::Reducible },
            decoder_bytes_per_pixel: if is_held { held_bytes.min(8) as u8 } else { 0 },
            ..ImageInfo::default()
        }
    }

    fn is_progressive(&self) -> bool {
        self.frame_marker & 3 == 2
    }

    fn is_usual(&self) -> bool {
        HUFFMAN_FRAMES.contains(&self.frame_marker)
            && self.precision == 8
            && self.is_first_scan_complete
            && matches!(self.sampling[..], [0x11] | [0x11 | 0x12 | 0x21 | 0x22, 0x11, 0x11])
    }
}

/// Returns the next marker that has a segment. Stray bytes before it are skipped, as libjpeg skips them.
fn next_marker(reader: &mut BinaryReader) -> Result<u8, ErrorKind> {
    let mut previous = 0;
    loop {
        let [byte] = reader.array()?;
        match (std::mem::replace(&mut previous, byte), byte) {
            (0xff, 0xc0..=0xcf | 0xda..=0xfe) => return Ok(byte),
            (0xff, 0xd9) => return Err(ErrorKind::invalid("this JPEG holds no picture")),
            _ => {}
        }
    }
}
