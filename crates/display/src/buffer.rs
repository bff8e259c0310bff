//! An image in memory that is shared with the window system.

use std::any::Any;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::UVec2;
use image::RgbaImage;
use rustix::fs::{MemfdFlags, memfd_create};
use walld_base::color::swap_red_and_blue;
use walld_base::rect::Rect;

const BYTES_PER_PIXEL: u64 = 4;

/// A memfd of XRGB8888 pixels with unpadded rows. walld writes it without mapping it.
pub struct PixelBuffer {
    /// The back end's own object for this memory, such as a `wl_buffer`.
    handle: Box<dyn Any + Send>,
    file: File,
    size: UVec2,
    busy: BusyFlag,
}

/// Set from a present until the window system has finished reading the buffer.
#[derive(Clone, Default)]
pub(crate) struct BusyFlag(Arc<AtomicBool>);

impl BusyFlag {
    pub(crate) fn clear(&self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

impl PixelBuffer {
    /// Allocates black pixels. `share` gets their descriptor and length in bytes, and returns the back end's handle.
    pub(crate) fn new(
        size: UVec2,
        share: impl FnOnce(BorrowedFd, i32, BusyFlag) -> io::Result<Box<dyn Any + Send>>,
    ) -> io::Result<Self> {
        let len = i32::try_from(BYTES_PER_PIXEL * size.as_u64vec2().element_product()).map_err(io::Error::other)?;
        let file = File::from(memfd_create("walld-frame", MemfdFlags::CLOEXEC)?);
        file.set_len(len as u64)?;
        let busy = BusyFlag::default();
        Ok(Self { handle: share(file.as_fd(), len, busy.clone())?, file, size, busy })
    }

    /// Allocates black pixels that no window system sees.
    pub fn unshared(size: UVec2) -> io::Result<Self> {
        Self::new(size, |_, _, _| Ok(Box::new(())))
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Returns whether the window system may still read the buffer, in which case it must not be written.
    pub fn is_busy(&self) -> bool {
        self.busy.0.load(Ordering::Relaxed)
    }

    /// Marks the buffer as busy, and returns the back end's handle for a present that follows at once.
    pub(crate) fn mark_busy<Handle: Any>(&self) -> &Handle {
        self.busy.0.store(true, Ordering::Relaxed);
        self.handle.downcast_ref().expect("a buffer is presented by the back end that created it")
    }

    /// Replaces every pixel. The image must have the buffer's size.
    pub fn fill(&self, mut image: RgbaImage) -> io::Result<()> {
        swap_red_and_blue(&mut image);
        self.file.write_all_at(&image, 0)
    }

    /// Copies pixels that are in the buffer's own format into `area`. Their rows start `stride` bytes apart.
    pub fn write_bgra(&self, pixels: &[u8], stride: usize, area: Rect) -> io::Result<()> {
        let buffer_stride = BYTES_PER_PIXEL * u64::from(self.size.x);
        if area.size().x == self.size.x && stride as u64 == buffer_stride {
            let len = stride * area.size().y as usize;
            return self.file.write_all_at(&pixels[..len], buffer_stride * u64::from(area.min.y));
        }
        for (row, to) in pixels.chunks(stride).zip(area.row_byte_ranges(self.size.x)) {
            self.file.write_all_at(&row[..to.len()], to.start as u64)?;
        }
        Ok(())
    }

    /// Returns an opaque copy of the pixels.
    pub fn read(&self) -> io::Result<RgbaImage> {
        let mut image = RgbaImage::new(self.size.x, self.size.y);
        self.file.read_exact_at(&mut image, 0)?;
        swap_red_and_blue(&mut image);
        for pixel in image.pixels_mut() {
            pixel[3] = u8::MAX;
        }
        Ok(image)
    }
}
