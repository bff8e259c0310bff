use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::UVec2;
use image::RgbaImage;
use rustix::fs::{MemfdFlags, memfd_create};
use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::shm::{Shm, ShmHandler};
use walld_base::rect::Rect;
use wayland_client::protocol::wl_buffer::{Event, WlBuffer};
use wayland_client::protocol::wl_shm::Format;
use wayland_client::{Connection, QueueHandle};

use super::{Shell, Unheard};

/// A picture in shared memory. It is never mapped, so it costs walld no memory of its own.
pub struct PixelBuffer {
    buffer: WlBuffer,
    file: File,
    size: UVec2,
    is_held: Held,
}

/// Whether the compositor may still read a buffer.
#[derive(Clone, Default)]
struct Held(Arc<AtomicBool>);

impl PixelBuffer {
    pub fn black(shell: &Shell, size: UVec2) -> io::Result<Self> {
        let len = i32::try_from(4 * size.as_u64vec2().element_product()).map_err(io::Error::other)?;
        let file = File::from(memfd_create("walld-frame", MemfdFlags::CLOEXEC)?);
        file.set_len(len as u64)?;

        let (is_held, [width, height]) = (Held::default(), size.as_ivec2().to_array());
        let pool = shell.shm.wl_shm().create_pool(file.as_fd(), len, &shell.queue, Unheard);
        let buffer = pool.create_buffer(0, width, height, 4 * width, Format::Xrgb8888, &shell.queue, is_held.clone());
        pool.destroy();
        Ok(Self { buffer, file, size, is_held })
    }

    pub fn new(shell: &Shell, mut picture: RgbaImage) -> io::Result<Self> {
        let frame = Self::black(shell, picture.dimensions().into())?;
        swap_red_and_blue(&mut picture);
        frame.file.write_all_at(&picture, 0)?;
        Ok(frame)
    }

    pub fn is_held(&self) -> bool {
        self.is_held.0.load(Ordering::Relaxed)
    }

    /// For a commit that follows at once.
    pub(super) fn lend(&self) -> &WlBuffer {
        self.is_held.0.store(true, Ordering::Relaxed);
        &self.buffer
    }

    /// Copies the part `from` of a picture to the part `to` of a frame that is not held.
    pub fn write(&self, picture: &RgbaImage, from: Rect, to: Rect) -> io::Result<()> {
        let mut row = Vec::new();
        for (from, to) in from.rows(picture.width()).zip(to.rows(self.size.x)) {
            (**picture)[from].clone_into(&mut row);
            swap_red_and_blue(&mut row);
            self.file.write_all_at(&row, to.start as u64)?;
        }
        Ok(())
    }

    pub fn read(&self) -> io::Result<RgbaImage> {
        let mut picture = RgbaImage::new(self.size.x, self.size.y);
        self.file.read_exact_at(&mut picture, 0)?;
        swap_red_and_blue(&mut picture);
        picture.pixels_mut().for_each(|pixel| pixel[3] = 255);
        Ok(picture)
    }
}

/// The protocol allows this before the release, since the memory is never written again.
impl Drop for PixelBuffer {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

fn swap_red_and_blue(pixels: &mut [u8]) {
    for pixel in pixels.as_chunks_mut().0 {
        *pixel = u32::from_be_bytes(*pixel).rotate_right(8).to_le_bytes();
    }
}

impl Dispatch2<WlBuffer, Shell> for Held {
    fn event(&self, _: &mut Shell, _: &WlBuffer, _release: Event, _: &Connection, _: &QueueHandle<Shell>) {
        self.0.store(false, Ordering::Relaxed);
    }
}

impl ShmHandler for Shell {
    fn shm_state(&mut self) -> &mut Shm {
        &mut self.shm
    }
}
