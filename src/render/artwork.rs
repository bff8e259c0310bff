//! The pixels behind a scene. They can be let go at any time, and come back from the package.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use fast_image_resize::FilterType;
use glam::UVec2;
use image::{Rgba, RgbaImage};

use super::pipeline::Shading;
use super::resize::{resize, resize_part, size_of};
use super::shaders::GpuShader;
use super::textures::GpuTexture;
use super::{Easel, Gpu, GpuSource, Rect, View};
use crate::anim::Mix;
use crate::format::{InFile, image as picture, pixels};
use crate::scene::{DrawList, Model, Paint};

const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

pub struct Artwork {
    model: Arc<Model>,
    /// The picture of a plain scene, over black.
    decoded: Option<RgbaImage>,
    uploaded: Option<Uploaded>,
}

pub struct Uploaded {
    pub(super) model: Arc<Model>,
    pub(super) textures: Vec<GpuTexture>,
    pub(super) shaders: Vec<GpuShader>,
    pub(super) gpu: Arc<Gpu>,
}

impl Uploaded {
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    /// Brings each movie to the frame that `list` shows.
    pub fn prepare(&mut self, list: &DrawList, patience: Duration) {
        for quad in &list.quads {
            if let Paint::Texture { texture, page, .. } = quad.paint
                && let Err(error) = self.textures[texture].show(&self.gpu, page, patience)
            {
                tracing::warn!("{error:#}");
            }
        }
    }
}

impl Artwork {
    /// Decodes everything, so that a broken file is found before the scene goes on show.
    pub fn load(model: Arc<Model>, gpus: &GpuSource) -> Result<Self> {
        let mut artwork = Self { model, decoded: None, uploaded: None };
        if artwork.is_plain() {
            artwork.decoded()?;
        } else {
            artwork.on_gpu(gpus)?;
        }
        Ok(artwork)
    }

    /// Whether it is drawn on the CPU.
    pub fn is_plain(&self) -> bool {
        self.model.is_plain
    }

    pub fn holds_gpu(&self) -> bool {
        self.uploaded.is_some()
    }

    pub fn release(&mut self) {
        (self.decoded, self.uploaded) = (None, None);
    }

    pub fn on_gpu(&mut self, gpus: &GpuSource) -> Result<&mut Uploaded> {
        let uploaded = match self.uploaded.take().filter(|uploaded| uploaded.gpu.is_usable()) {
            Some(uploaded) => uploaded,
            None => {
                let gpu = gpus.get()?;
                let textures = self.model.textures.iter().map(|texture| GpuTexture::upload(&gpu, texture));
                let textures = textures.collect::<Result<_>>()?;
                // Compiled here, off the thread that draws.
                for shading in [Shading::Solid, Shading::Textured] {
                    gpu.pipeline.get(shading);
                }
                let shaders = self.model.shaders.iter().map(|shader| GpuShader::build(&gpu, shader));
                Uploaded { model: self.model.clone(), textures, shaders: shaders.collect::<Result<_, _>>()?, gpu }
            }
        };
        Ok(self.uploaded.insert(uploaded))
    }

    /// Draws a plain scene. A flat colour comes out as one pixel.
    pub fn draw_plain(&mut self, list: &DrawList, view: &View) -> Result<RgbaImage> {
        let mut frame = self.draw_unfaded(list, view)?;
        if view.fade < 1.0 {
            let [red, green, blue] = view.theme.backdrop_levels();
            for pixel in frame.pixels_mut() {
                pixel.0 = [red, green, blue, 255].mix(&pixel.0, view.fade.into());
            }
        }
        Ok(frame)
    }

    fn draw_unfaded(&mut self, list: &DrawList, view: &View) -> Result<RgbaImage> {
        let Some(source) = self.decoded()? else {
            return Ok(RgbaImage::from_pixel(1, 1, Rgba((list.clear.extend(1.0) * 255.0).round().as_u8vec4().into())));
        };
        let area = view.scene_area(list);
        let in_source = |pixel: UVec2| view.to_pixels().inverse().transform_point2(pixel.as_vec2());
        let part = resize_part(source, in_source(area.min), in_source(area.max), area.size(), FilterType::CatmullRom);
        if area == Rect::of_size(view.size) {
            return Ok(part);
        }
        let mut frame = RgbaImage::from_pixel(view.size.x, view.size.y, BLACK);
        image::imageops::replace(&mut frame, &part, area.min.x.into(), area.min.y.into());
        Ok(frame)
    }

    /// Draws one frame off screen.
    pub fn draw_still(&mut self, gpus: &GpuSource, list: &DrawList, view: &View) -> Result<RgbaImage> {
        Easel::new(self, gpus, *view).finish(list)
    }

    fn decoded(&mut self) -> Result<Option<&RgbaImage>> {
        if let (None, Some(texture)) = (&self.decoded, self.model.textures.first()) {
            let mut image = picture::decode(&texture.blob).in_file(texture.blob.name())?;
            pixels::premultiply(&mut image);
            image.pixels_mut().for_each(|pixel| pixel[3] = 255);
            self.decoded = Some(image);
        }
        Ok(self.decoded.as_ref())
    }
}

/// Scales a frame up as the compositor would: the one pixel of a flat colour, or a reduced buffer.
pub fn enlarge(image: RgbaImage, size: UVec2) -> RgbaImage {
    match size_of(&image) {
        UVec2::ONE => RgbaImage::from_pixel(size.x, size.y, image[(0, 0)]),
        own if own == size => image,
        _ => resize(&image, size, FilterType::Bilinear),
    }
}
