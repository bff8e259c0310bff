//! The rare kinds of JPEG, through libjpeg-turbo: arithmetic, lossless, CMYK, 12 bits, odd sampling, or with no end.

use std::ffi::c_int;

use image::{DynamicImage, ImageBuffer, RgbaImage};
use turbojpeg_sys as tj;
use walld_format::image::jpeg::{END_OF_IMAGE, Header};
use walld_format::image::{DecodeOptions, ImageInfo};
use walld_format::{Blob, ErrorKind};

use crate::heif::widen;
use crate::library::c_text;
use crate::{Picture, Result};

/// Each scan of a progressive file costs a pass over all of it. Encoders write about ten.
const MAX_SCANS: c_int = 500;

type Decompress<T> = unsafe extern "C" fn(tj::tjhandle, *const u8, tj::size_t, *mut T, c_int, c_int) -> c_int;

pub struct Jpeg {
    header: Header,
    bytes: Vec<u8>,
    lacked_end: bool,
    handle: tj::tjhandle,
}

impl Jpeg {
    pub fn open(blob: &Blob) -> Result<Self> {
        let (header, mut bytes) = (Header::read(blob)?, blob.bytes()?);
        let lacked_end = !header.has_end_marker(&bytes);
        if lacked_end && header.is_arithmetic() {
            // Such data may end anywhere, so nothing tells a whole file from half of one.
            return Err(ErrorKind::truncated());
        }
        bytes.extend(END_OF_IMAGE);
        // SAFETY: this takes no pointer.
        let handle = unsafe { tj::tj3Init(tj::TJINIT_TJINIT_DECOMPRESS as c_int) };
        let jpeg = Self { header, bytes, lacked_end, handle };
        // SAFETY: each function refuses a null handle, and the length is that of the bytes.
        jpeg.check(unsafe {
            tj::tj3Set(handle, tj::TJPARAM_TJPARAM_SCANLIMIT as c_int, MAX_SCANS);
            tj::tj3DecompressHeader(handle, jpeg.bytes.as_ptr(), jpeg.bytes.len() as _)
        })?;
        Ok(jpeg)
    }

    fn parameter(&self, parameter: tj::TJPARAM) -> c_int {
        // SAFETY: the handle is valid.
        unsafe { tj::tj3Get(self.handle, parameter as c_int) }
    }

    /// Returns the samples of a picture of `size`, which must be its size at the scale that has been set.
    fn decompress<T: Clone + Default>(
        &self,
        function: Decompress<T>,
        size: [u32; 2],
        format: tj::TJPF,
    ) -> Result<Vec<T>> {
        let channels = if format == tj::TJPF_TJPF_GRAY { 1 } else { 4 };
        let mut samples = vec![T::default(); channels * size[0] as usize * size[1] as usize];
        let Self { handle, bytes, .. } = self;
        // SAFETY: with a pitch of 0 the rows have no padding, so they fill `samples` exactly.
        self.check(unsafe { function(*handle, bytes.as_ptr(), bytes.len() as _, samples.as_mut_ptr(), 0, format) })?;
        Ok(samples)
    }

    /// Any viewer shows a file that only draws warnings. But in one that had no end, they mean that pixels are missing.
    fn check(&self, result: c_int) -> Result<()> {
        // SAFETY: both functions take any handle, and the text lasts until the next call.
        let (code, cause) = unsafe { (tj::tj3GetErrorCode(self.handle), c_text(tj::tj3GetErrorStr(self.handle))) };
        match (result, code == tj::TJERR_TJERR_WARNING as c_int) {
            (0, _) => Ok(()),
            (_, true) if self.lacked_end => Err(ErrorKind::truncated()),
            (_, true) => Ok(()),
            (_, false) => Err(ErrorKind::invalid(format!("libjpeg-turbo cannot decode it: {cause}"))),
        }
    }
}

impl Picture for Jpeg {
    fn info(&self) -> ImageInfo {
        let size =
            [tj::TJPARAM_TJPARAM_JPEGWIDTH, tj::TJPARAM_TJPARAM_JPEGHEIGHT].map(|side| self.parameter(side) as u32);
        ImageInfo { size, ..ImageInfo::default() }
    }

    /// The caller turns the picture upright, as it does for the kinds that it decodes itself.
    fn next_frame(&mut self, options: DecodeOptions) -> Result<RgbaImage> {
        let divisor = if self.header.is_lossless() { 1 } else { options.divisor_for(options.shown_scale) };
        let factor = tj::tjscalingfactor { num: 1, denom: divisor as c_int };
        // SAFETY: the handle is valid.
        self.check(unsafe { tj::tj3SetScalingFactor(self.handle, factor) })?;
        let size @ [width, height] = self.info().size.map(|side| side.div_ceil(divisor));
        let format = match self.parameter(tj::TJPARAM_TJPARAM_COLORSPACE) as tj::TJCS {
            tj::TJCS_TJCS_GRAY => tj::TJPF_TJPF_GRAY,
            tj::TJCS_TJCS_CMYK | tj::TJCS_TJCS_YCCK => tj::TJPF_TJPF_CMYK,
            _ => tj::TJPF_TJPF_RGBA,
        };
        let bits = self.parameter(tj::TJPARAM_TJPARAM_PRECISION);
        let narrow = |sample: u16| ((u32::from(widen(sample, bits)) + 128) / 257) as u8;
        let samples = match bits {
            8 => self.decompress(tj::tj3Decompress8, size, format)?,
            ..8 => self.decompress(tj::tj3Decompress8, size, format)?.into_iter().map(|n| narrow(n.into())).collect(),
            9..=12 => {
                self.decompress(tj::tj3Decompress12, size, format)?.into_iter().map(|n| narrow(n as u16)).collect()
            }
            _ => self.decompress(tj::tj3Decompress16, size, format)?.into_iter().map(narrow).collect(),
        };
        let color_space = self.header.color_space(options);
        let image = match format {
            tj::TJPF_TJPF_GRAY => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma8),
            _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8),
        };
        match image.ok_or_else(ErrorKind::truncated)? {
            DynamicImage::ImageRgba8(mut inks) if format == tj::TJPF_TJPF_CMYK => {
                color_space.inks_to_srgb(&mut inks);
                Ok(inks)
            }
            image => Ok(color_space.to_srgb(image)),
        }
    }
}
