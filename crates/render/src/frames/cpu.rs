//! Receives frames into an image in main memory, and remembers where each changed it.

use std::borrow::Cow;
use std::collections::VecDeque;

use anyhow::Result;
use glam::UVec2;
use image::RgbaImage;
use walld_av::page::PageFrame;
use walld_av::{ChannelOrder, FrameLayout, Nv12Layout, SourceFrame};
use walld_base::color::swap_red_and_blue;
use walld_base::rect::Rect;
use walld_format::pixels;

use crate::images::image_size;

/// A copy of the image that is more revisions behind than this is written whole.
const MAX_HISTORY: usize = 32;

/// Pixels are converted this many rows at a time, so that they are still in the cache when they are written.
const STRIP_ROWS: u32 = 32;

#[derive(Default)]
pub struct FrameImage {
    /// The pixels are premultiplied. It is empty while there are `planes` or a `page`.
    image: RgbaImage,
    /// An NV12 frame is kept as it is, and converted on its way to where it is shown.
    planes: Option<(Nv12Layout, Vec<u8>)>,
    /// A frame of a web page, which is likewise read only on its way to where it is shown.
    page: Option<PageFrame>,
    has_transparency: bool,
    revision: usize,
    /// The damage of the latest frames, the newest first.
    history: VecDeque<Rect>,
}

impl FrameImage {
    pub fn new(image: RgbaImage) -> Self {
        Self { has_transparency: pixels::has_transparency(&image), image, ..Self::default() }
    }

    pub fn size(&self) -> UVec2 {
        if let Some(page) = &self.page {
            return page.size;
        }
        self.planes.as_ref().map_or(image_size(&self.image), |(layout, _)| layout.size.into())
    }

    pub fn image(&self) -> Cow<'_, RgbaImage> {
        if self.page.is_some() {
            return Cow::Owned(self.read_page());
        }
        let Some((layout, planes)) = &self.planes else { return Cow::Borrowed(&self.image) };
        let mut image = RgbaImage::new(layout.size[0], layout.size[1]);
        layout.convert(planes, Rect::from_size(self.size()), ChannelOrder::Rgba, &mut image);
        Cow::Owned(image)
    }

    /// Passes `consume` each strip of `area`, its pixels over the backdrop as BGRA, and the bytes from one row to the next.
    pub fn read_strips(
        &self,
        area: Rect,
        backdrop: [u8; 3],
        mut consume: impl FnMut(Rect, &[u8], usize) -> Result<()>,
    ) -> Result<()> {
        let stride = 4 * area.size().x as usize;
        let mut bgra = Vec::new();
        for top in (area.min.y..area.max.y).step_by(STRIP_ROWS as usize).filter(|_| stride > 0) {
            let strip = Rect { min: area.min.with_y(top), max: area.max.with_y(area.max.y.min(top + STRIP_ROWS)) };
            if let Some(page) = &self.page {
                let stride = page.read(strip, &mut bgra)?;
                consume(strip, &bgra, stride)?;
                continue;
            }
            bgra.resize(stride * strip.size().y as usize, 0);
            self.read_bgra(strip, backdrop, &mut bgra);
            consume(strip, &bgra, stride)?;
        }
        Ok(())
    }

    /// What cannot be read stays black.
    fn read_page(&self) -> RgbaImage {
        let size = self.size();
        let mut image = RgbaImage::new(size.x, size.y);
        let copy = |strip: Rect, bgrx: &[u8], stride| {
            for (to, row) in strip.row_byte_ranges(size.x).zip(bgrx.chunks(stride)) {
                for (to, &[blue, green, red, _]) in (*image)[to].as_chunks_mut().0.iter_mut().zip(row.as_chunks().0) {
                    *to = [red, green, blue, u8::MAX];
                }
            }
            Ok(())
        };
        self.read_strips(Rect::from_size(size), [0; 3], copy).ok();
        image
    }

    fn read_bgra(&self, area: Rect, backdrop: [u8; 3], bgra: &mut [u8]) {
        if let Some((layout, planes)) = &self.planes {
            return layout.convert(planes, area, ChannelOrder::Bgra, bgra);
        }
        for (from, to) in area.row_byte_ranges(self.image.width()).zip(bgra.chunks_mut(4 * area.size().x as usize)) {
            to.copy_from_slice(&self.image.as_raw()[from]);
        }
        if self.has_transparency {
            pixels::flatten(bgra, backdrop);
        }
        swap_red_and_blue(bgra);
    }

    pub fn has_transparency(&self) -> bool {
        self.has_transparency
    }

    /// Returns the number of frames that have been received.
    pub fn revision(&self) -> usize {
        self.revision
    }

    pub fn receive(&mut self, frame: SourceFrame) {
        let damage = match frame.layout {
            FrameLayout::Nv12(layout) => self.receive_planes(layout, frame.pixels),
            FrameLayout::Rgba { .. } => {
                self.planes = None;
                frame.copy_to(&mut self.image);
                self.has_transparency = self.has_transparency || pixels::has_transparency(frame.pixels);
                frame.damage
            }
        };
        self.record(damage);
    }

    /// Returns whether any pixel has changed.
    pub fn receive_page(&mut self, frame: PageFrame) -> bool {
        let damage = frame.damage;
        self.page = Some(frame);
        if damage.area() > 0 {
            self.record(damage);
        }
        damage.area() > 0
    }

    fn record(&mut self, damage: Rect) {
        self.history.truncate(MAX_HISTORY - 1);
        self.history.push_front(damage);
        self.revision += 1;
    }

    /// Returns the rows that have changed. Many videos hold a frame for a while, or move in only one band.
    fn receive_planes(&mut self, layout: Nv12Layout, new: &[u8]) -> Rect {
        self.image = RgbaImage::default();
        let whole = Rect::from_size(layout.size.into());
        let Some((_, old)) = self.planes.as_mut().filter(|(old_layout, _)| *old_layout == layout) else {
            self.planes = Some((layout, new.into()));
            return whole;
        };
        let changed_in = |plane: usize| {
            let rows_of = |pixels| layout.planes(pixels)[plane].chunks(layout.strides[plane] as usize);
            let differences = || rows_of(old).zip(rows_of(new)).map(|(old, new)| old != new);
            let first = differences().position(|differs| differs)? as u32;
            let last = differences().rposition(|differs| differs)? as u32;
            // A row of chroma is blended into its own two rows of pixels, and into one more on each side.
            let [top, bottom] =
                if plane == 0 { [first, last + 1] } else { [(2 * first).saturating_sub(1), 2 * last + 3] };
            Some(Rect { min: UVec2::new(0, top), max: whole.max.with_y(bottom.min(whole.max.y)) })
        };
        let damage = [0, 1].into_iter().filter_map(changed_in).fold(Rect::default(), Rect::union);
        old.copy_from_slice(new);
        damage
    }

    /// Returns the bounds of what has changed since `revision`, or the whole image if that is not known.
    pub fn changed_since(&self, revision: Option<usize>) -> Rect {
        match revision.and_then(|old| self.revision.checked_sub(old)) {
            Some(age) if age <= self.history.len() => {
                self.history.iter().take(age).copied().fold(Rect::default(), Rect::union)
            }
            _ => Rect::from_size(self.size()),
        }
    }
}
