//! Receives frames into an image in main memory, and remembers where each changed it.

use std::collections::VecDeque;

use image::RgbaImage;
use walld_av::SourceFrame;
use walld_base::rect::Rect;
use walld_format::pixels;

use crate::images::image_size;

/// A copy of the image that is more revisions behind than this is written whole.
const MAX_HISTORY: usize = 32;

#[derive(Default)]
pub struct FrameImage {
    /// The pixels are premultiplied.
    image: RgbaImage,
    has_transparency: bool,
    revision: usize,
    /// The damage of the latest frames, the newest first.
    history: VecDeque<Rect>,
}

impl FrameImage {
    pub fn new(image: RgbaImage) -> Self {
        Self { has_transparency: pixels::has_transparency(&image), image, ..Self::default() }
    }

    pub fn image(&self) -> &RgbaImage {
        &self.image
    }

    pub fn has_transparency(&self) -> bool {
        self.has_transparency
    }

    /// Returns the number of frames that have been received.
    pub fn revision(&self) -> usize {
        self.revision
    }

    pub fn receive(&mut self, frame: SourceFrame) {
        frame.copy_to(&mut self.image);
        self.has_transparency = self.has_transparency || pixels::has_transparency(frame.pixels);
        self.history.truncate(MAX_HISTORY - 1);
        self.history.push_front(frame.damage);
        self.revision += 1;
    }

    /// Returns the bounds of what has changed since `revision`, or the whole image if that is not known.
    pub fn changed_since(&self, revision: Option<usize>) -> Rect {
        match revision.and_then(|old| self.revision.checked_sub(old)) {
            Some(age) if age <= self.history.len() => {
                self.history.iter().take(age).copied().fold(Rect::default(), Rect::union)
            }
            _ => Rect::from_size(image_size(&self.image)),
        }
    }
}
