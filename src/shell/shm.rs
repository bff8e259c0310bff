use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;

use image::RgbaImage;
use rustix::fs::{MemfdFlags, memfd_create};
use smithay_client_toolkit::shm::{Shm, ShmHandler};
use wayland_client::protocol::wl_buffer::WlBuffer;
use wayland_client::protocol::wl_shm::Format;

use super::{Shell, Unheard};

/// A picture in shared memory. It is written once and never mapped, so it costs walld no memory of its own.
pub struct ShmFrame {
    pub(super) buffer: WlBuffer,
    file: File,
    width: u32,
    height: u32,
}

impl ShmFrame {
    pub fn new(shell: &Shell, mut picture: RgbaImage) -> io::Result<Self> {
        let (width, height) = picture.dimensions();
        let len = i32::try_from(picture.len()).map_err(io::Error::other)?;
        let mut file = File::from(memfd_create("walld-frame", MemfdFlags::CLOEXEC)?);
        swap_red_and_blue(&mut picture);
        file.write_all(&picture)?;

        let pool = shell.shm.wl_shm().create_pool(file.as_fd(), len, &shell.queue, Unheard);
        let buffer = pool.create_buffer(
            0,
            width as i32,
            height as i32,
            4 * width as i32,
            Format::Xrgb8888,
            &shell.queue,
            Unheard,
        );
        pool.destroy();
        Ok(Self { buffer, file, width, height })
    }

    pub fn read(&self) -> io::Result<RgbaImage> {
        let mut picture = RgbaImage::new(self.width, self.height);
        self.file.read_exact_at(&mut picture, 0)?;
        swap_red_and_blue(&mut picture);
        Ok(picture)
    }
}

/// The protocol allows this before the release, since the memory is never written again.
impl Drop for ShmFrame {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

fn swap_red_and_blue(picture: &mut RgbaImage) {
    picture.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
}

impl ShmHandler for Shell {
    fn shm_state(&mut self) -> &mut Shm {
        &mut self.shm
    }
}
