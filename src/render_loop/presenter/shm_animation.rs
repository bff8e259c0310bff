//! Plays a lone movie with no GPU: its changes go to shared memory at their own size, and the compositor scales them.

use anyhow::Result;
use fast_image_resize::FilterType;
use glam::{IVec2, UVec2};
use image::RgbaImage;
use walld_base::rect::Rect;
use walld_display::{Backdrop, Crop, PixelBuffer, Shell};
use walld_render::{SoftwareImage, Viewport, resize_part};

/// The compositor's filter flickers below this scale, and the pages would outgrow the output.
const LEAST_SCALE: f32 = 0.5;
const MOST_PAGES: usize = 3;

pub struct Flipbook {
    /// Each with the revision of the picture in it. The last is on screen.
    pages: Vec<(PixelBuffer, Option<usize>)>,
    /// The pixel of the movie at a page's top left corner. It lies outside the movie where there are bars.
    origin: IVec2,
    size: UVec2,
    crop: Crop,
    output_size: UVec2,
}

impl Flipbook {
    pub fn suits(view: &Viewport) -> bool {
        view.fade == 1.0 && view.scale.min_element() >= LEAST_SCALE
    }

    pub fn new(view: &Viewport) -> Self {
        // The protocol counts in 256ths, and a crop must not reach past its buffer.
        let in_movie = |pixel| (view.to_pixels().inverse().transform_point2(pixel) * 256.0).round() / 256.0;
        let least = in_movie(Default::default());
        let greatest = in_movie(view.size.as_vec2()).max(least + 1.0 / 256.0);
        Self {
            pages: Vec::new(),
            origin: least.floor().as_ivec2(),
            size: (greatest.ceil() - least.floor()).as_uvec2(),
            crop: Crop { corner: least - least.floor(), size: greatest - least },
            output_size: view.size,
        }
    }

    /// Returns false if no pixel in view changed, and nothing was presented.
    pub fn show(&mut self, shell: &Shell, backdrop: &Backdrop, movie: &SoftwareImage) -> Result<bool> {
        let damage = match self.pages.last() {
            Some((_, on_screen)) => self.on_page(movie.changed_since(*on_screen)),
            None => Rect::of_size(self.size),
        };
        if damage.area() == 0 {
            return Ok(false);
        }
        let (page, revision) = match self.pages.iter().rposition(|(page, _)| !page.is_held()) {
            Some(index) => self.pages.remove(index),
            None => (PixelBuffer::black(shell, self.size)?, None),
        };
        let stale = self.on_page(movie.changed_since(revision));
        let in_movie = |corner: UVec2| (corner.as_ivec2() + self.origin).as_uvec2();
        if stale.area() > 0 {
            page.write(movie.picture(), Rect { min: in_movie(stale.min), max: in_movie(stale.max) }, stale)?;
        }
        backdrop.ask_for_callback();
        backdrop.show(&page, Some(self.crop), damage);
        self.pages.push((page, Some(movie.revision())));
        self.pages.drain(..self.pages.len().saturating_sub(MOST_PAGES));
        Ok(true)
    }

    pub fn snapshot(&self) -> Result<Option<RgbaImage>> {
        let Some((page, _)) = self.pages.last() else { return Ok(None) };
        let Crop { corner, size } = self.crop;
        Ok(Some(resize_part(&page.read()?, corner, corner + size, self.output_size, FilterType::Bilinear)))
    }

    fn on_page(&self, area: Rect) -> Rect {
        let on_page = |corner: UVec2| (corner.as_ivec2() - self.origin).max(IVec2::ZERO).as_uvec2().min(self.size);
        Rect { min: on_page(area.min), max: on_page(area.max) }
    }
}
