//! A scene that is only a colour, a picture or a movie, and is drawn on the CPU.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use fast_image_resize::FilterType;
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use walld_av::{Movie, Progress};
use walld_base::anim::Lerp;
use walld_format::{InFile, image as picture, pixels};
use walld_scene::{DrawList, Texture};

use super::resize::{image_size, resize_part};
use super::{Rect, Viewport};

const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);
/// A copy that is further behind than this is written whole.
const REMEMBERED_CHANGES: usize = 32;

#[derive(Default)]
pub struct SoftwareImage {
    /// The colours are those over black, whatever the alpha says. Empty for a flat colour.
    picture: RgbaImage,
    /// Of the picture against its file, which may be larger.
    scale: Vec2,
    movie: Option<Movie>,
    /// Counts the changes of the picture.
    revision: usize,
    /// The latest first.
    changes: VecDeque<Rect>,
}

impl SoftwareImage {
    /// It will be sharp up to `scale`.
    pub fn decode(texture: Option<&Texture>, scale: f32) -> Result<Self> {
        let mut plain = Self { scale: Vec2::ONE, ..Self::default() };
        let Some(Texture { blob, size, durations, .. }) = texture else { return Ok(plain) };
        if durations.is_empty() {
            plain.picture = picture::decode_at_least(blob, scale).in_file(blob.name())?;
            plain.scale = image_size(&plain.picture).as_vec2() / size;
            pixels::premultiply(&mut plain.picture);
        } else {
            plain.picture = RgbaImage::new(size.x as u32, size.y as u32);
            plain.movie = Some(Movie::open(blob, durations.len(), |patch| patch.apply_to(&mut plain.picture))?);
        }
        Ok(plain)
    }

    pub fn is_sharp_at(&self, scale: f32) -> bool {
        self.scale.min_element() >= scale.min(1.0)
    }

    pub fn picture(&self) -> &RgbaImage {
        &self.picture
    }

    pub fn revision(&self) -> usize {
        self.revision
    }

    pub fn changed_since(&self, revision: Option<usize>) -> Rect {
        match revision.and_then(|old| self.revision.checked_sub(old)).filter(|&age| age <= self.changes.len()) {
            Some(age) => self.changes.iter().take(age).copied().fold(Rect::default(), Rect::union),
            None => Rect::of_size(image_size(&self.picture)),
        }
    }

    /// Brings a movie towards a frame.
    pub fn show(&mut self, frame: usize, patience: Duration) -> Progress {
        let Some(movie) = &mut self.movie else { return Progress::There };
        movie.seek(frame, patience, |patch| {
            patch.apply_to(&mut self.picture);
            self.changes.truncate(REMEMBERED_CHANGES - 1);
            self.changes.push_front(patch.area);
            self.revision += 1;
        })
    }

    /// A flat colour comes out as one pixel.
    pub fn draw(&self, list: &DrawList, view: &Viewport) -> RgbaImage {
        let mut frame = match self.picture.is_empty() {
            true => RgbaImage::from_pixel(1, 1, Rgba((list.clear.extend(1.0) * 255.0).round().as_u8vec4().into())),
            false => self.place(list, view),
        };
        frame.pixels_mut().for_each(|pixel| pixel[3] = 255);
        if view.fade < 1.0 {
            let [red, green, blue] = view.theme.backdrop_levels();
            for pixel in frame.pixels_mut() {
                pixel.0 = [red, green, blue, 255].mix(&pixel.0, view.fade.into());
            }
        }
        frame
    }

    fn place(&self, list: &DrawList, view: &Viewport) -> RgbaImage {
        let area = view.scene_area(list);
        if area.area() == 0 {
            return RgbaImage::from_pixel(view.size.x, view.size.y, BLACK);
        }
        let in_source = |pixel: UVec2| view.to_pixels().inverse().transform_point2(pixel.as_vec2()) * self.scale;
        let (least, greatest) = (in_source(area.min), in_source(area.max));
        let part = resize_part(&self.picture, least, greatest, area.size(), FilterType::CatmullRom);
        if area == Rect::of_size(view.size) {
            return part;
        }
        let mut frame = RgbaImage::from_pixel(view.size.x, view.size.y, BLACK);
        image::imageops::replace(&mut frame, &part, area.min.x.into(), area.min.y.into());
        frame
    }
}
