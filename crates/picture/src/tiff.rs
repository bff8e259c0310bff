//! The kinds of TIFF that the `image` crate refuses, such as those with a palette, through the system's libtiff.

use std::ffi::{c_char, c_int, c_void};
use std::os::fd::IntoRawFd;

use image::RgbaImage;
use rustix::fs::{MemfdFlags, memfd_create};
use walld_format::image::{DecodeOptions, ImageInfo};
use walld_format::{Blob, ErrorKind};

use crate::library::{SystemLibrary, call};
use crate::{Picture, Result};

const MISSING: &str = "this kind of TIFF needs libtiff; install libtiff6 (libtiff on Arch and Fedora)";
const WIDTH_TAG: u32 = 256;
const HEIGHT_TAG: u32 = 257;
const TOP_LEFT: c_int = 1;

type Handle = *mut c_void;

pub struct Tiff {
    library: SystemLibrary,
    handle: Handle,
    size: [u32; 2],
}

impl Tiff {
    pub fn open(blob: &Blob) -> Result<Self> {
        let library = ["libtiff.so.6", "libtiff.so.5"].into_iter().find_map(SystemLibrary::open);
        let library = library.ok_or(ErrorKind::invalid(MISSING))?;
        // libtiff wants a file that holds nothing else.
        let mut file =
            std::fs::File::from(memfd_create("walld-tiff", MemfdFlags::CLOEXEC).map_err(std::io::Error::from)?);
        std::io::copy(&mut blob.reader(), &mut file)?;
        std::io::Seek::rewind(&mut file)?;
        // SAFETY: the types are those of `tiffio.h`, a null handle is refused, and both tags are 32-bit numbers.
        unsafe {
            let handle = call!(library, TIFFFdOpen(
                file.into_raw_fd() => c_int, c"picture".as_ptr() => *const c_char, c"r".as_ptr() => *const c_char
            ) -> Handle);
            if handle.is_null() {
                return Err(damaged());
            }
            let get_field = library.function::<unsafe extern "C" fn(Handle, u32, ...) -> c_int>("TIFFGetField")?;
            let mut size = [0_u32; 2];
            get_field(handle, WIDTH_TAG, &raw mut size[0]);
            get_field(handle, HEIGHT_TAG, &raw mut size[1]);
            Ok(Self { library, handle, size })
        }
    }
}

impl Picture for Tiff {
    fn info(&self) -> ImageInfo {
        ImageInfo { size: self.size, decoder_bytes_per_pixel: 12, ..ImageInfo::default() }
    }

    fn next_frame(&mut self, _: DecodeOptions) -> Result<RgbaImage> {
        let [width, height] = self.size;
        let mut pixels = vec![0_u32; width as usize * height as usize];
        // SAFETY: the types are those of `tiffio.h`, and there is room for that many pixels.
        let has_read = unsafe {
            call!(self.library, TIFFReadRGBAImageOriented(
                self.handle => Handle, width => u32, height => u32, pixels.as_mut_ptr() => *mut u32, TOP_LEFT => c_int,
                1 => c_int
            ) -> c_int)
        } != 0;
        let unpremultiply = |pixel: u32| {
            let [red, green, blue, alpha] = pixel.to_le_bytes().map(u32::from);
            [red, green, blue].map(|level| (level * 255 / alpha.max(1)).min(255) as u8).into_iter().chain([alpha as u8])
        };
        RgbaImage::from_raw(width, height, pixels.into_iter().flat_map(unpremultiply).collect())
            .filter(|_| has_read)
            .ok_or_else(damaged)
    }
}

fn damaged() -> ErrorKind {
    ErrorKind::invalid("this TIFF is damaged or cut short, or of a kind that libtiff cannot show")
}
