//! HEIC and other HEIF photos, through the system's libheif. It joins the tiles, and turns the picture upright.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use image::{DynamicImage, ImageBuffer, RgbaImage};
use walld_format::ErrorKind;
use walld_format::color::ColorConversion;
use walld_format::image::{ColorSpace, DecodeOptions, ImageInfo, check_picture_size};

use crate::library::{SystemLibrary, c_text, call};
use crate::{Picture, Result};

const MISSING: &str = "HEIC needs libheif; install libheif1 (libheif on Arch and Fedora)";
const MISSING_CODEC: &str =
    "libheif has no decoder for it; install libheif-plugin-libde265 (libde265 on Arch, libheif-freeworld on Fedora)";
const PLUGIN_ERROR: c_int = 11;
const END_OF_DATA: c_int = 100;
const UNSUPPORTED_CODEC: c_int = 3000;
const COLORSPACE_RGB: c_int = 1;
const CHROMA_RGBA: c_int = 11;
const CHROMA_RGBA_16_LITTLE_ENDIAN: c_int = 15;
const CHANNEL_INTERLEAVED: c_int = 10;

/// A context, an image handle or an image. libheif keeps what they hold to itself.
type Opaque = *mut c_void;

#[repr(C)]
struct Outcome {
    code: c_int,
    subcode: c_int,
    message: *const c_char,
}

/// The start of `heif_color_profile_nclx`.
#[repr(C)]
struct CodePoints {
    version: u8,
    primaries: c_int,
    transfer: c_int,
}

pub struct Heif {
    library: SystemLibrary,
    handle: Opaque,
    size: [u32; 2],
    bits: c_int,
}

impl Heif {
    pub fn open(bytes: &'static [u8]) -> Result<Self> {
        let library = SystemLibrary::open("libheif.so.1").ok_or(ErrorKind::invalid(MISSING))?;
        let mut handle = null_mut();
        // SAFETY: the types are those of `heif.h`, the bytes outlive the context, and the handle is used only once it
        // has been set.
        unsafe {
            // This loads the plugins. A version without it has none.
            if let Ok(init) = library.function::<unsafe extern "C" fn(Opaque) -> Outcome>("heif_init") {
                init(null_mut());
            }
            let context = call!(library, heif_context_alloc() -> Opaque);
            call!(library, heif_context_read_from_memory_without_copy(
                context => Opaque, bytes.as_ptr() => *const u8, bytes.len() => usize, null_mut() => Opaque
            ) -> Outcome)
            .check()?;
            call!(library, heif_context_get_primary_image_handle(context => Opaque, &mut handle => &mut Opaque) -> Outcome)
                .check()?;
            let width = call!(library, heif_image_handle_get_width(handle => Opaque) -> c_int);
            let height = call!(library, heif_image_handle_get_height(handle => Opaque) -> c_int);
            let bits = call!(library, heif_image_handle_get_luma_bits_per_pixel(handle => Opaque) -> c_int);
            Ok(Self { library, handle, size: [width as u32, height as u32], bits })
        }
    }

    /// The code points of HDR win over a profile beside them, which only approximates those.
    fn color_space(&self) -> Result<ColorSpace> {
        let Self { library, handle, .. } = *self;
        // SAFETY: the types are those of `heif.h`, and the profile gets the room that the library asks for.
        unsafe {
            let mut points = null();
            call!(library, heif_image_handle_get_nclx_color_profile(
                handle => Opaque, &mut points => &mut *const CodePoints
            ) -> Outcome);
            let described = points
                .as_ref()
                .and_then(|points| ColorConversion::from_cicp(points.primaries as u8, points.transfer as u8));
            let len = call!(library, heif_image_handle_get_raw_color_profile_size(handle => Opaque) -> usize);
            if len == 0 || described.is_some_and(|conversion| conversion.transfer.is_hdr()) {
                return Ok(described.into());
            }
            let mut profile = vec![0; len];
            call!(library, heif_image_handle_get_raw_color_profile(
                handle => Opaque, profile.as_mut_ptr() => *mut u8
            ) -> Outcome)
            .check()?;
            Ok(ColorSpace::from_icc(&profile))
        }
    }

    /// Returns the size, and the rows without their padding.
    fn decode(&self, chroma: c_int, pixel_bytes: usize) -> Result<(u32, u32, Vec<u8>)> {
        let (library, channel) = (self.library, CHANNEL_INTERLEAVED);
        let (mut image, mut stride) = (null_mut(), 0);
        // SAFETY: the types are those of `heif.h`. A plane that is not null has `height` rows, `stride` bytes apart.
        unsafe {
            call!(library, heif_decode_image(
                self.handle => Opaque, &mut image => &mut Opaque, COLORSPACE_RGB => c_int, chroma => c_int,
                null_mut() => Opaque
            ) -> Outcome)
            .check()?;
            let width = call!(library, heif_image_get_width(image => Opaque, channel => c_int) -> c_int) as u32;
            let height = call!(library, heif_image_get_height(image => Opaque, channel => c_int) -> c_int) as u32;
            check_picture_size(width, height)?;
            let plane = call!(library, heif_image_get_plane_readonly(
                image => Opaque, channel => c_int, &mut stride => &mut c_int
            ) -> *const u8);
            let row_bytes = pixel_bytes * width as usize;
            if plane.is_null() || stride < row_bytes as c_int {
                return Err(ErrorKind::invalid("libheif has given no pixels"));
            }
            let rows =
                (0..height as usize).map(|y| std::slice::from_raw_parts(plane.add(y * stride as usize), row_bytes));
            Ok((width, height, Vec::from_iter(rows).concat()))
        }
    }
}

impl Picture for Heif {
    fn info(&self) -> ImageInfo {
        ImageInfo {
            size: self.size,
            decoder_bytes_per_pixel: if self.bits > 8 { 24 } else { 10 },
            ..ImageInfo::default()
        }
    }

    fn next_frame(&mut self, options: DecodeOptions) -> Result<RgbaImage> {
        let stored = if (9..=16).contains(&self.bits) {
            let (width, height, bytes) = self.decode(CHROMA_RGBA_16_LITTLE_ENDIAN, 8)?;
            let samples = bytes.as_chunks().0.iter().map(|&bytes| widen(u16::from_le_bytes(bytes), self.bits));
            ImageBuffer::from_raw(width, height, samples.collect()).map(DynamicImage::ImageRgba16)
        } else {
            let (width, height, bytes) = self.decode(CHROMA_RGBA, 4)?;
            ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8)
        };
        let color_space = if options.converts_colors { self.color_space()? } else { ColorSpace::Srgb };
        Ok(color_space.to_srgb(stored.ok_or_else(ErrorKind::truncated)?))
    }
}

/// Scales a sample of fewer bits to 16.
pub fn widen(sample: u16, bits: c_int) -> u16 {
    (u32::from(sample) * u32::from(u16::MAX) / ((1 << bits) - 1)).min(u16::MAX.into()) as u16
}

impl Outcome {
    fn check(self) -> Result<()> {
        match (self.code, self.subcode) {
            (0, _) => Ok(()),
            (PLUGIN_ERROR, _) | (_, UNSUPPORTED_CODEC) => Err(ErrorKind::invalid(MISSING_CODEC)),
            (_, END_OF_DATA) => Err(ErrorKind::truncated()),
            // SAFETY: libheif's message lasts until the next call on its object.
            _ => Err(ErrorKind::invalid(format!("it may be damaged or cut short; libheif says: {}", unsafe {
                c_text(self.message)
            }))),
        }
    }
}
