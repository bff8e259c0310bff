//! Draws a scene on the CPU, if it is only a colour, a still or animated image, a plain video or a web page.

use std::time::{Duration, Instant};

use anyhow::Result;
use fast_image_resize::FilterType;
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use walld_av::page::PageFrame;
use walld_av::{FrameLayout, FrameSource, FrameStatus};
use walld_base::anim::Lerp;
use walld_format::image::DecodeOptions;
use walld_format::{InFile, pixels};
use walld_scene::{DrawList, Scene, Texture};

use crate::frames::{FrameImage, open_source};
use crate::images::{image_size, resize_part};
use crate::post::PostProcess;
use crate::viewport::Viewport;

/// A decoder rounds a reduced size to whole pixels, which may fall this far short.
const SHARP_FRACTION: f32 = 0.99;
const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

pub struct SoftwareImage {
    /// The image is empty for a flat colour.
    current: FrameImage,
    /// The size of the image divided by that of its scene, which may be larger.
    scale: Vec2,
    /// The largest `scale` that the file can give.
    max_scale: f32,
    is_mirrored: bool,
    source: Option<Box<dyn FrameSource>>,
    /// The size of a video's frames. `None` for any other picture.
    video_size: Option<UVec2>,
    /// Whether a video has changed to frames that only the GPU can show.
    pub(super) needs_gpu: bool,
    pub(super) decoding_time: Duration,
}

impl SoftwareImage {
    /// Decodes the scene's picture, if it has one, large enough to be sharp when it is shown at `scale`.
    pub(super) fn decode(scene: &Scene, scale: f32) -> Result<Self> {
        let is_mirrored = scene.player.is_mirrored;
        let began = Instant::now();
        let flat = Self {
            current: FrameImage::default(),
            scale: Vec2::ONE,
            max_scale: 1.0,
            is_mirrored,
            source: None,
            video_size: None,
            needs_gpu: false,
            decoding_time: Duration::ZERO,
        };
        let Some(texture) = scene.textures.first() else { return Ok(flat) };
        let mut first_frame = RgbaImage::default();
        if let Some(source) = open_source(texture, &mut |frame| frame.copy_to(&mut first_frame))? {
            let video_size = texture.video().map(|video| video.size.into());
            return Ok(Self { current: FrameImage::new(first_frame), source: Some(source), video_size, ..flat });
        }
        let mut image = decode_still(texture, scale)?;
        if let Some((overlay, opacity)) = scene.overlay {
            let overlay = &scene.textures[overlay];
            let overlay = decode_still(overlay, scale * (texture.size / overlay.size).max_element())?;
            blend_over(&mut image, &overlay, opacity);
        }
        let scale = image_size(&image).as_vec2() / texture.size;
        Ok(Self {
            scale,
            max_scale: texture.decoding.max_scale,
            current: FrameImage::new(image),
            decoding_time: began.elapsed(),
            ..flat
        })
    }

    pub(super) fn is_sharp_at(&self, scale: f32) -> bool {
        self.scale.min_element() >= scale.min(self.max_scale) * SHARP_FRACTION
    }

    /// Advances the frame source, if there is one, towards `frame`.
    pub(super) fn advance(&mut self, frame: usize, timeout: Duration) -> FrameStatus {
        let Some(source) = &mut self.source else { return FrameStatus::Current };
        source.advance(frame, timeout, &mut |frame| match frame.layout {
            FrameLayout::Nv12(layout) if !layout.converts_on_cpu() || self.video_size != Some(layout.size.into()) => {
                self.needs_gpu = true;
            }
            _ => self.current.receive(frame),
        })
    }

    /// Returns whether any pixel has changed.
    pub(super) fn receive_page(&mut self, frame: PageFrame) -> bool {
        // A page's scene has no size, and so is the unit square.
        self.scale = frame.size.as_vec2();
        self.current.receive_page(frame)
    }

    /// Returns the image's pixels to a unit of the scene.
    pub fn scale(&self) -> Vec2 {
        self.scale
    }

    pub(super) fn problem(&self) -> Option<&str> {
        self.source.as_ref()?.problem()
    }

    /// Returns the image at its own size.
    pub fn current(&self) -> &FrameImage {
        &self.current
    }

    pub fn is_video(&self) -> bool {
        self.video_size.is_some()
    }

    pub fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    /// Draws a frame of the viewport's size. A flat colour comes out as one pixel.
    pub fn draw(&self, list: &DrawList, viewport: &Viewport) -> RgbaImage {
        match PostProcess::of(viewport) {
            Some(process) => process.apply(self.draw_plainly(list, &process.source)),
            None => self.draw_plainly(list, viewport),
        }
    }

    fn draw_plainly(&self, list: &DrawList, viewport: &Viewport) -> RgbaImage {
        let mut frame = if self.current.size() == UVec2::ZERO {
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
        // The compositor and the GPU both scale a video in this way.
        let filter = if self.is_video() { FilterType::Bilinear } else { FilterType::CatmullRom };
        let mut part = resize_part(&self.current.image(), min * self.scale, max * self.scale, area.size(), filter);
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
