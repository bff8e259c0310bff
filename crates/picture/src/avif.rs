//! AVIF pictures and animations, through the system's libavif.
//!
//! libavif has public structs in place of getters. Those below follow `avif.h` of 0.11 and of 1.x, as far as walld
//! reads them. The library allocates all of them but `RgbImage`.

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

use image::{DynamicImage, ImageBuffer, RgbaImage};
use walld_format::ErrorKind;
use walld_format::color::ColorConversion;
use walld_format::image::{ColorSpace, DecodeOptions, ImageInfo, check_picture_size};

use crate::library::{SystemLibrary, c_text, call};
use crate::{Picture, Result};

const MISSING: &str = "AVIF needs libavif 0.11 or later; install libavif16 or libavif15 (libavif on Arch and Fedora)";
const HAS_CROP: u32 = 1 << 1;
const HAS_ROTATION: u32 = 1 << 2;
const HAS_MIRROR: u32 = 1 << 3;
/// The results `BMFF_PARSE_FAILED` and `TRUNCATED_DATA`.
const PARSE_FAILED: c_int = 9;
const TRUNCATED: c_int = 20;
const MAX_THREADS: usize = 4;

#[repr(C)]
struct Decoder {
    codec_choice: c_int,
    max_threads: c_int,
    source_progressive_incremental: [c_int; 3],
    ignores_exif_and_xmp: [c_int; 2],
    limits: [u32; 3],
    strict_flags: u32,
    image: *const Image,
    image_index: c_int,
    image_count: c_int,
    progressive_state: c_int,
    image_timing: Timing,
    timescale_and_duration: [u64; 3],
    /// Only since 1.0. It is negative for an endless loop.
    repetition_count: c_int,
}

#[repr(C)]
#[derive(Default)]
struct Timing {
    timescale_and_start: [u64; 3],
    seconds: f64,
    duration_in_timescales: u64,
}

#[repr(C)]
struct Image {
    width: u32,
    height: u32,
    depth: u32,
    yuv_format: c_int,
    range_and_chroma_position: [c_int; 2],
    yuv_planes: [*const u8; 3],
    yuv_row_bytes_and_ownership: [u32; 4],
    alpha_plane: *const u8,
    alpha_row_bytes_and_flags: [u32; 3],
    icc: *const u8,
    icc_len: usize,
    primaries: u16,
    transfer: u16,
    matrix: u16,
    /// Since 1.0, the light levels follow here, and then [`Transforms`]. Before that, those follow after two bytes.
    rest: [u16; 0],
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Transforms {
    flags: u32,
    pixel_aspect: [u32; 2],
    clean_aperture: [u32; 8],
    /// Anticlockwise.
    quarter_turns: u8,
    /// 0 swaps the top and the bottom, and 1 the left and the right.
    mirror_axis: u8,
}

/// `Extra` is nothing before 1.0, and then the number of threads.
#[repr(C)]
struct RgbImage<Extra> {
    size: [u32; 2],
    depth: u32,
    format_and_options: [c_int; 7],
    extra: Extra,
    pixels: *mut u8,
    row_bytes: u32,
}

pub struct Avif {
    library: SystemLibrary,
    is_version_1: bool,
    decoder: *mut Decoder,
    info: ImageInfo,
}

impl Avif {
    pub fn open(bytes: &'static [u8]) -> Result<Self> {
        let open = |(name, is_version_1)| Some((SystemLibrary::open(name)?, is_version_1));
        let found = [("libavif.so.16", true), ("libavif.so.15", false)].into_iter().find_map(open);
        let (library, is_version_1) = found.ok_or(ErrorKind::invalid(MISSING))?;
        // SAFETY: the types are those of `avif.h`, a null decoder is refused, and the bytes outlive the decoder.
        unsafe {
            let decoder = call!(library, avifDecoderCreate() -> *mut Decoder);
            let settings = decoder.as_mut().ok_or(ErrorKind::invalid("libavif has no memory left"))?;
            settings.max_threads =
                std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) as c_int;
            settings.ignores_exif_and_xmp = [1; 2];
            // Browsers show the files of older encoders, which lack some required boxes.
            settings.strict_flags = 0;
            let mut avif = Self { library, is_version_1, decoder, info: ImageInfo::default() };
            avif.check(call!(library, avifDecoderSetIOMemory(
                decoder => *mut Decoder, bytes.as_ptr() => *const u8, bytes.len() => usize
            ) -> c_int))?;
            avif.check(call!(library, avifDecoderParse(decoder => *mut Decoder) -> c_int))?;
            avif.info = avif.read_info()?;
            Ok(avif)
        }
    }

    fn read_info(&self) -> Result<ImageInfo> {
        // SAFETY: the decoder has parsed the file, and nothing else uses it meanwhile.
        let decoder = unsafe { &*self.decoder };
        let read_duration = |index: c_int| {
            let mut timing = Timing::default();
            // SAFETY: the types are those of `avif.h`.
            self.check(unsafe {
                call!(self.library, avifDecoderNthImageTiming(
                    decoder => &Decoder, index as u32 => u32, &mut timing => &mut Timing
                ) -> c_int)
            })?;
            Ok(timing.seconds as f32)
        };
        let [.., width, height] = self.crop()?;
        let transforms = self.transforms();
        let is_sideways = transforms.flags & HAS_ROTATION != 0 && transforms.quarter_turns % 2 == 1;
        let repeats = u32::try_from(decoder.repetition_count).ok().filter(|_| self.is_version_1);
        Ok(ImageInfo {
            size: if is_sideways { [height, width] } else { [width, height] },
            durations: (0..decoder.image_count).map(read_duration).collect::<Result<_>>()?,
            plays: repeats.map(|repeats| repeats + 1),
            decoder_bytes_per_pixel: if self.image().depth > 8 { 16 } else { 8 },
            ..ImageInfo::default()
        })
    }

    fn image(&self) -> &Image {
        // SAFETY: after a parse that succeeded, the decoder owns an image until the next call that takes `&mut self`.
        unsafe { &*(*self.decoder).image }
    }

    fn transforms(&self) -> Transforms {
        let offset = std::mem::offset_of!(Image, rest) + if self.is_version_1 { 6 } else { 2 };
        // SAFETY: that is where `avif.h` of each version puts these fields, inside the library's own struct.
        unsafe { (*self.decoder).image.byte_add(offset).cast::<Transforms>().read() }
    }

    /// Returns the left, the top, the width and the height of what is shown. An invalid crop is ignored.
    fn crop(&self) -> Result<[u32; 4]> {
        let (image, transforms) = (self.image(), self.transforms());
        let (mut crop, mut diagnostics) = ([0; 4], [0; 256]);
        // SAFETY: the types are those of `avif.h`, whose diagnostics are 256 characters.
        let is_cropped = transforms.flags & HAS_CROP != 0
            && unsafe {
                call!(self.library, avifCropRectConvertCleanApertureBox(
                    &mut crop => &mut [u32; 4], &transforms.clean_aperture => &[u32; 8], image.width => u32,
                    image.height => u32, image.yuv_format => c_int, &mut diagnostics => &mut [c_char; 256]
                ) -> c_int)
            } != 0;
        Ok(if is_cropped { crop } else { [0, 0, image.width, image.height] })
    }

    /// Converts the current image to RGBA, with samples of the type `T`.
    fn to_rgba<T: Clone + Default>(&self) -> Result<Vec<T>> {
        if self.is_version_1 { self.convert::<T, c_int>() } else { self.convert::<T, ()>() }
    }

    fn convert<T: Clone + Default, Extra>(&self) -> Result<Vec<T>> {
        let image = self.image();
        check_picture_size(image.width, image.height)?;
        let mut samples = vec![T::default(); 4 * image.width as usize * image.height as usize];
        let mut rgb = MaybeUninit::<RgbImage<Extra>>::zeroed();
        // SAFETY: the types are those of `avif.h`. The defaults are RGBA at the image's size, which `samples` holds.
        self.check(unsafe {
            call!(self.library, avifRGBImageSetDefaults(rgb.as_mut_ptr() => *mut RgbImage<Extra>, image => &Image));
            let rgb = rgb.assume_init_mut();
            rgb.depth = 8 * size_of::<T>() as u32;
            rgb.pixels = samples.as_mut_ptr().cast();
            rgb.row_bytes = image.width * 4 * size_of::<T>() as u32;
            call!(self.library, avifImageYUVToRGB(image => &Image, rgb => &mut RgbImage<Extra>) -> c_int)
        })?;
        Ok(samples)
    }

    fn color_space(&self) -> ColorSpace {
        let Image { icc, icc_len, primaries, transfer, .. } = *self.image();
        if icc.is_null() {
            return ColorConversion::from_cicp(primaries as u8, transfer as u8).into();
        }
        // SAFETY: the image owns that many bytes there.
        ColorSpace::from_icc(unsafe { std::slice::from_raw_parts(icc, icc_len) })
    }

    fn check(&self, result: c_int) -> Result<()> {
        match result {
            0 => Ok(()),
            TRUNCATED => Err(ErrorKind::truncated()),
            PARSE_FAILED => Err(ErrorKind::invalid("this AVIF is damaged, or cut short")),
            _ => {
                // SAFETY: the types are those of `avif.h`, and it returns a static text.
                let cause =
                    unsafe { c_text(call!(self.library, avifResultToString(result => c_int) -> *const c_char)) };
                Err(ErrorKind::invalid(format!("libavif cannot decode it: {cause}")))
            }
        }
    }
}

impl Picture for Avif {
    fn info(&self) -> ImageInfo {
        self.info.clone()
    }

    fn next_frame(&mut self, options: DecodeOptions) -> Result<RgbaImage> {
        // SAFETY: the types are those of `avif.h`.
        self.check(unsafe { call!(self.library, avifDecoderNextImage(self.decoder => *mut Decoder) -> c_int) })?;
        let color_space = if options.converts_colors { self.color_space() } else { ColorSpace::Srgb };
        let Image { width, height, depth, .. } = *self.image();
        // More than 8 bits matter only to a conversion.
        let stored = if depth > 8 && matches!(color_space, ColorSpace::Described(_)) {
            ImageBuffer::from_raw(width, height, self.to_rgba()?).map(DynamicImage::ImageRgba16)
        } else {
            ImageBuffer::from_raw(width, height, self.to_rgba()?).map(DynamicImage::ImageRgba8)
        };
        let mut frame = DynamicImage::from(color_space.to_srgb(stored.ok_or_else(ErrorKind::truncated)?));

        let transforms = self.transforms();
        if transforms.flags & HAS_CROP != 0 {
            let [left, top, width, height] = self.crop()?;
            frame = frame.crop_imm(left, top, width, height);
        }
        frame = match transforms.quarter_turns {
            _ if transforms.flags & HAS_ROTATION == 0 => frame,
            1 => frame.rotate270(),
            2 => frame.rotate180(),
            3 => frame.rotate90(),
            _ => frame,
        };
        if transforms.flags & HAS_MIRROR != 0 {
            frame = if transforms.mirror_axis == 0 { frame.flipv() } else { frame.fliph() };
        }
        Ok(frame.into_rgba8())
    }
}
