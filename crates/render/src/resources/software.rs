//! Draws a scene on the CPU, if it is only a colour or one still or animated image.

use std::time::Duration;

use anyhow::Result;
use fast_image_resize::FilterType;
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use walld_av::{FrameSource, FrameStatus};
use walld_base::anim::Lerp;
use walld_base::rect::Rect;
use walld_format::image::DecodeOptions;
use walld_format::{InFile, pixels};
use walld_scene::{DrawList, Scene, Texture};

use crate::frames::{FrameImage, open_source};
use crate::images::{image_size, resize_part};
use crate::viewport::Viewport;

/// A decoder rounds a reduced size to whole pixels, which may fall this far short.
const SHARP_FRACTION: f32 = 0.99;
const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

pub struct SoftwareImage {
    /// The image is empty for a flat colour.
    current: FrameImage,
    /// The size of the image divided by that of its file, which may be larger.
    scale: Vec2,
    /// The largest `scale` that the file can give.
    max_scale: f32,
    is_mirrored: bool,
    source: Option<Box<dyn FrameSource>>,
}

impl SoftwareImage {
    /// Decodes the scene's picture, if it has one, large enough to be sharp when it is shown at `scale`.
    pub(super) fn decode(scene: &Scene, scale: f32) -> Result<Self> {
        let is_mirrored = scene.player.is_mirrored;
        let flat = Self { current: FrameImage::default(), scale: Vec2::ONE, max_scale: 1.0, is_mirrored, source: None };
        let Some(texture) = scene.textures.first() else { return Ok(flat) };
        let mut first_frame = RgbaImage::default();
        if let Some(source) = open_source(texture, &mut |frame| frame.copy_to(&mut first_frame))? {
            return Ok(Self { current: FrameImage::new(first_frame), source: Some(source), ..flat });
        }
        let mut image = decode_still(texture, scale)?;
        if let Some((overlay, opacity)) = scene.overlay {
            let overlay = &scene.textures[overlay];
            let overlay = decode_still(overlay, scale * (texture.size / overlay.size).max_element())?;
            blend_over(&mut image, &overlay, opacity);
        }
        let scale = image_size(&image).as_vec2() / texture.size;
        Ok(Self { scale, max_scale: texture.decoding.max_scale, current: FrameImage::new(image), ..flat })
    }

    pub(super) fn is_sharp_at(&self, scale: f32) -> bool {
        self.scale.min_element() >= scale.min(self.max_scale) * SHARP_FRACTION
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

    pub fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    /// Returns whether any frame so far has been transparent anywhere.
    pub fn has_transparency(&self) -> bool {
        self.current.has_transparency()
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
        if viewport.fade < 1.0 {
            let [red, green, blue] = viewport.theme.backdrop_rgb8();
            for pixel in frame.pixels_mut() {
                pixel.0 = [red, green, blue, u8::MAX].mix(&pixel.0, viewport.fade.into());
            }
        }
        frame
    }

    /// Scales and crops the image into the scene's area, over the backdrop and with black bars around it.
    fn fit(&self, list: &DrawList, viewport: &Viewport) -> RgbaImage {
        let black_frame = || RgbaImage::from_pixel(viewport.size.x, viewport.size.y, BLACK);
        let area = viewport.scene_area(list);
        if area.area() == 0 {
            return black_frame();
        }
        let to_scene = |pixel: UVec2| viewport.to_pixels().inverse().transform_point2(pixel.as_vec2());
        let (mut min, mut max) = (to_scene(area.min), to_scene(area.max));
        if let (true, Some(size)) = (self.is_mirrored, list.size) {
            (min.x, max.x) = (size.x - max.x, size.x - min.x);
        }
        let image = self.current.image();
        let mut part = resize_part(image, min * self.scale, max * self.scale, area.size(), FilterType::CatmullRom);
        if self.is_mirrored {
            image::imageops::flip_horizontal_in_place(&mut part);
        }
        pixels::flatten(&mut part, viewport.theme.backdrop_rgb8());
        if area == viewport.rect() {
            return part;
        }
        let mut frame = black_frame();
        image::imageops::replace(&mut frame, &part, area.min.x.into(), area.min.y.into());
        frame
    }
}

/// The result is premultiplied.
fn decode_still(texture: &Texture, shown_scale: f32) -> Result<RgbaImage> {
    let options = DecodeOptions { shown_scale, ..texture.decoding };
    let mut image = walld_format::image::decode(&texture.blob, options).in_file(texture.blob.name())?;
    pixels::premultiply(&mut image);
    Ok(image)
}

/// An overlay of another shape is cropped to cover the image.
fn blend_over(image: &mut RgbaImage, overlay: &RgbaImage, opacity: f32) {
    let (size, overlay_size) = (image_size(image), image_size(overlay).as_vec2());
    let margin = (overlay_size - size.as_vec2() * (overlay_size / size.as_vec2()).min_element()) / 2.0;
    let overlay = resize_part(overlay, margin, overlay_size - margin, size, FilterType::CatmullRom);
    for (below, above) in image.pixels_mut().zip(overlay.pixels()) {
        below.0 = below.0.mix(&above.0, opacity.into());
    }
}
