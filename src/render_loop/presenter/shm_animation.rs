//! Plays an animated image, a video or a web page without a GPU. Its changes go to shared memory at their own size, and
//! the compositor scales them.

use anyhow::Result;
use glam::{IVec2, UVec2, Vec2};
use image::RgbaImage;
use walld_base::rect::Rect;
use walld_display::{Crop, PixelBuffer, Surface};
use walld_render::{FilterType, FrameImage, PostProcess, SoftwareImage, Viewport, resize_part};

/// Below this scale the compositor's filter flickers, and the buffers would be much larger than the output.
const MIN_SCALE: f32 = 0.5;
const MAX_BUFFERS: usize = 3;
/// Wayland's fixed-point numbers count in 256ths.
const FIXED_POINT_STEPS: f32 = 256.0;

pub struct ShmAnimation {
    /// The last of these is on screen.
    buffers: Vec<FrameBuffer>,
    /// The pixel of the image that lies at a buffer's top left corner. Where there are bars, it is outside the image.
    origin: IVec2,
    buffer_size: UVec2,
    crop: Crop,
    output_size: UVec2,
    image_scale: Vec2,
    backdrop: [u8; 3],
}

struct FrameBuffer {
    pixels: PixelBuffer,
    /// The revision of the image that the buffer holds, or `None` while it is black.
    revision: Option<usize>,
}

impl ShmAnimation {
    /// Returns whether the compositor alone can turn the image into what this viewport shows.
    pub fn suits(image: &SoftwareImage, viewport: &Viewport) -> bool {
        viewport.fade == 1.0
            && PostProcess::of(viewport).is_none()
            && (viewport.scale / image.scale()).min_element() >= MIN_SCALE
            && !image.is_mirrored()
    }

    /// Returns whether the buffers can go on taking this image.
    pub fn fits(&self, image: &SoftwareImage, viewport: &Viewport) -> bool {
        self.backdrop == viewport.theme.backdrop_rgb8() && self.image_scale == image.scale()
    }

    pub fn new(image: &SoftwareImage, viewport: &Viewport) -> Self {
        // The corners are rounded as the protocol will round them, because a crop must not reach past its buffer.
        let to_image = |pixel| {
            let point = viewport.to_pixels().inverse().transform_point2(pixel) * image.scale();
            (point * FIXED_POINT_STEPS).round() / FIXED_POINT_STEPS
        };
        let min = to_image(Vec2::ZERO);
        let max = to_image(viewport.size.as_vec2()).max(min + 1.0 / FIXED_POINT_STEPS);
        Self {
            buffers: Vec::new(),
            origin: min.floor().as_ivec2(),
            buffer_size: (max.ceil() - min.floor()).as_uvec2(),
            crop: Crop { corner: min - min.floor(), size: max - min },
            output_size: viewport.size,
            image_scale: image.scale(),
            backdrop: viewport.theme.backdrop_rgb8(),
        }
    }

    /// Returns false if no visible pixel changed, and nothing was presented.
    pub fn present(&mut self, surface: &dyn Surface, image: &FrameImage) -> Result<bool> {
        let damage = match self.buffers.last() {
            Some(on_screen) => self.image_to_buffer(image.changed_since(on_screen.revision)),
            None => Rect::from_size(self.buffer_size),
        };
        if damage.area() == 0 {
            return Ok(false);
        }
        let mut buffer = match self.buffers.iter().rposition(|buffer| !buffer.pixels.is_busy()) {
            Some(index) => self.buffers.remove(index),
            None => FrameBuffer { pixels: surface.create_buffer(self.buffer_size)?, revision: None },
        };
        let stale = self.image_to_buffer(image.changed_since(buffer.revision));
        image.read_strips(self.buffer_to_image(stale), self.backdrop, |strip, bgra, stride| {
            Ok(buffer.pixels.write_bgra(bgra, stride, self.image_to_buffer(strip))?)
        })?;
        buffer.revision = Some(image.revision());
        surface.request_frame();
        surface.present(&buffer.pixels, Some(self.crop), &[damage]);
        self.buffers.push(buffer);
        if self.buffers.len() > MAX_BUFFERS {
            self.buffers.remove(0);
        }
        Ok(true)
    }

    /// Frees the buffers that are not on screen.
    pub fn drop_spare_buffers(&mut self) {
        self.buffers.drain(..self.buffers.len().saturating_sub(1));
    }

    /// Returns what is on screen, scaled as the compositor would scale it.
    pub fn snapshot(&self) -> Result<Option<RgbaImage>> {
        let Some(on_screen) = self.buffers.last() else { return Ok(None) };
        let Crop { corner, size } = self.crop;
        Ok(Some(resize_part(&on_screen.pixels.read()?, corner, corner + size, self.output_size, FilterType::Bilinear)))
    }

    /// Clips the area to the buffer.
    fn image_to_buffer(&self, area: Rect) -> Rect {
        let convert =
            |corner: UVec2| (corner.as_ivec2() - self.origin).max(IVec2::ZERO).as_uvec2().min(self.buffer_size);
        Rect { min: convert(area.min), max: convert(area.max) }
    }

    fn buffer_to_image(&self, area: Rect) -> Rect {
        let convert = |corner: UVec2| (corner.as_ivec2() + self.origin).as_uvec2();
        Rect { min: convert(area.min), max: convert(area.max) }
    }
}
