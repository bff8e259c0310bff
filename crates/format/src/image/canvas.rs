//! Builds up the frames of a GIF or an APNG, so that a frame costs no more than the rectangle that the file stores.

use glam::UVec2;
use image::{GenericImageView, RgbaImage, imageops};
use walld_base::rect::Rect;

pub struct Canvas {
    pub image: RgbaImage,
    /// The pixels that are put back before the next frame is drawn, and their corner.
    restored: Option<(UVec2, RgbaImage)>,
}

/// What becomes of a frame's rectangle before the next frame is drawn.
#[derive(Clone, Copy)]
pub enum Disposal {
    Keep,
    Clear,
    Restore,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blend {
    Replace,
    Over,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        Self { image: RgbaImage::new(width, height), restored: None }
    }

    /// Turns the image into the next frame, and returns the part that was written to.
    pub fn draw(&mut self, origin: UVec2, pixels: &RgbaImage, blend: Blend, disposal: Disposal) -> Rect {
        let Self { image, restored } = self;
        let mut disposed = Rect::default();
        if let Some((origin, pixels)) = restored.take() {
            imageops::replace(image, &pixels, origin.x.into(), origin.y.into());
            disposed = Rect { min: origin, max: origin + UVec2::from(pixels.dimensions()) };
        }
        let stored = Rect { min: origin, max: origin.saturating_add(pixels.dimensions().into()) };
        let Some(area) = stored.intersection(Rect::from_size(image.dimensions().into())) else { return disposed };
        let size = area.size();
        *restored = match disposal {
            Disposal::Keep => None,
            Disposal::Clear => Some((origin, RgbaImage::new(size.x, size.y))),
            Disposal::Restore => Some((origin, image.view(origin.x, origin.y, size.x, size.y).to_image())),
        };
        let new_rows = pixels.as_chunks::<4>().0.chunks_exact(pixels.width() as usize);
        for (range, new_row) in area.row_byte_ranges(image.width()).zip(new_rows) {
            for (old, new) in (**image)[range].as_chunks_mut::<4>().0.iter_mut().zip(new_row) {
                if new[3] == u8::MAX || blend == Blend::Replace {
                    *old = *new;
                } else if new[3] > 0 {
                    *old = over(*new, *old);
                }
            }
        }
        area.union(disposed)
    }
}

/// Both have straight alpha. The library's own blend rounds down, which darkens a picture frame by frame.
fn over(above: [u8; 4], below: [u8; 4]) -> [u8; 4] {
    let above_weight = u32::from(above[3]) * 255;
    let below_weight = u32::from(below[3]) * u32::from(!above[3]);
    let total = above_weight + below_weight;
    let mix = |index: usize| {
        (u32::from(above[index]) * above_weight + u32::from(below[index]) * below_weight + total / 2) / total
    };
    [mix(0), mix(1), mix(2), (total + 127) / 255].map(|level| level as u8)
}
