//! Where a frame is presented.

use std::io;

use image::RgbaImage;
use walld_display::{Backend, PixelBuffer, Surface};

/// A surface, and the back end that makes buffers for it.
pub struct PresentTarget<'a> {
    pub backend: &'a mut dyn Backend,
    pub surface: &'a mut dyn Surface,
}

impl PresentTarget<'_> {
    /// Copies an image into a new buffer.
    pub fn upload(&mut self, image: RgbaImage) -> io::Result<PixelBuffer> {
        let buffer = self.backend.create_buffer(image.dimensions().into())?;
        buffer.fill(image)?;
        Ok(buffer)
    }
}
