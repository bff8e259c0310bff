//! Draws a scene on the CPU, if it is only a colour or one still or animated image.

use std::time::Duration;

use anyhow::Result;
use fast_image_resize::FilterType;
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use walld_av::{FrameSource, FrameStatus};
use walld_base::anim::Lerp;
use walld_base::rect::Rect;
use walld_format::{InFile, pixels};
use walld_scene::{DrawList, Texture};

use crate::frames::{FrameImage, open_source};
use crate::images::{image_size, resize_part};
use crate::viewport::Viewport;

const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

pub struct SoftwareImage {
    /// The image is empty for a flat colour.
    current: FrameImage,
    /// The size of the image divided by that of its file, which may be larger.
    scale: Vec2,
    source: Option<Box<dyn FrameSource>>,
}

impl SoftwareImage {
    /// Decodes the scene's only texture, if it has one, large enough to be sharp when it is shown at `scale`.
    pub(super) fn decode(texture: Option<&Texture>, scale: f32) -> Result<Self> {
        let Some(texture) = texture else {
            return Ok(Self { current: FrameImage::default(), scale: Vec2::ONE, source: None });
        };
        let mut first_frame = RgbaImage::default();
        if let Some(source) = open_source(texture, &mut |frame| frame.copy_to(&mut first_frame))? {
            return Ok(Self { current: FrameImage::new(first_frame), scale: Vec2::ONE, source: Some(source) });
        }
        let mut image = walld_format::image::decode_reduced(&texture.blob, scale).in_file(texture.blob.name())?;
        pixels::premultiply(&mut image);
        Ok(Self { scale: image_size(&image).as_vec2() / texture.size, current: FrameImage::new(image), source: None })
    }

    pub(super) fn is_sharp_at(&self, scale: f32) -> bool {
        self.scale.min_element() >= scale.min(1.0)
    }

    /// Advances the frame source, if there is one, towards `frame`.
    pub(super) fn advance(&mut self, frame: usize, timeout: Duration) -> FrameStatus {
        let Some(source) = &mut self.source else { return FrameStatus::Current };
        source.advance(frame, timeout, &mut |frame| self.current.receive(frame))
    }

    /// Returns the image at its own size. It is premultiplied, so its colours are those over black.
    pub fn image(&self) -> &RgbaImage {
        self.current.image()
    }

    /// Returns a number that rises with each change of the image.
    pub fn revision(&self) -> usize {
        self.current.revision()
    }

    /// Returns the bounds of what has changed since `revision`, or the whole image if that is not known.
    pub fn changed_since(&self, revision: Option<usize>) -> Rect {
        self.current.changed_since(revision)
    }

    /// Draws a frame of the viewport's size. A flat colour comes out as one pixel.
    pub fn draw(&self, list: &DrawList, viewport: &Viewport) -> RgbaImage {
        let mut frame = if self.current.image().is_empty() {
            RgbaImage::from_pixel(1, 1, Rgba((list.clear_color.extend(1.0) * 255.0).round().as_u8vec4().into()))
        } else {
            self.fit(list, viewport)
        };
        for pixel in frame.pixels_mut() {
            pixel[3] = u8::MAX;
        }
        if viewport.fade < 1.0 {
            let [red, green, blue] = viewport.theme.backdrop_rgb8();
            for pixel in frame.pixels_mut() {
                pixel.0 = [red, green, blue, u8::MAX].mix(&pixel.0, viewport.fade.into());
            }
        }
        frame
    }

    /// Scales and crops the image into the scene's area, with black bars around it.
    fn fit(&self, list: &DrawList, viewport: &Viewport) -> RgbaImage {
        let black_frame = || RgbaImage::from_pixel(viewport.size.x, viewport.size.y, BLACK);
        let area = viewport.scene_area(list);
        if area.area() == 0 {
            return black_frame();
        }
        let to_image = |pixel: UVec2| viewport.to_pixels().inverse().transform_point2(pixel.as_vec2()) * self.scale;
        let image = self.current.image();
        let part = resize_part(image, to_image(area.min), to_image(area.max), area.size(), FilterType::CatmullRom);
        if area == viewport.rect() {
            return part;
        }
        let mut frame = black_frame();
        image::imageops::replace(&mut frame, &part, area.min.x.into(), area.min.y.into());
        frame
    }
}
