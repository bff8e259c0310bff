//! The pixels behind a scene. They can be let go at any time, and come back from the package.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use glam::Vec2;
use image::RgbaImage;

use super::chains::GpuProgram;
use super::particles::ParticlePipelines;
use super::pipeline::Shading;
use super::shaders::GpuShader;
use super::textures::GpuTexture;
use super::{Easel, Fit, Gpu, GpuSource, Plain, View};
use crate::format::Error;
use crate::media::Progress;
use crate::scene::{DrawList, Model, Quad};

pub struct Artwork {
    model: Arc<Model>,
    decoded: Option<Plain>,
    uploaded: Option<Uploaded>,
}

pub struct Uploaded {
    pub(super) model: Arc<Model>,
    pub(super) textures: Vec<GpuTexture>,
    pub(super) shaders: Vec<GpuShader>,
    pub(super) programs: Vec<Result<GpuProgram, Error>>,
    pub(super) particles: Option<ParticlePipelines>,
    pub(super) gpu: Arc<Gpu>,
}

impl Uploaded {
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }
}

impl Artwork {
    /// Decodes everything, so that a broken file is found before the scene goes on show.
    /// `screen` is the size in pixels that it will likely be shown at.
    pub fn load(model: Arc<Model>, gpus: &GpuSource, screen: Vec2) -> Result<Self> {
        let mut artwork = Self { model, decoded: None, uploaded: None };
        if artwork.is_plain() {
            artwork.on_cpu(&View::new(artwork.model.size, screen.as_uvec2(), Fit::Cover))?;
        } else {
            artwork.on_gpu(gpus)?;
        }
        Ok(artwork)
    }

    /// Whether it is drawn on the CPU.
    pub fn is_plain(&self) -> bool {
        self.model.is_plain
    }

    pub fn is_lone_movie(&self) -> bool {
        self.is_plain() && self.model.textures.iter().any(|texture| texture.is_animated())
    }

    pub fn holds_gpu(&self) -> bool {
        self.uploaded.is_some()
    }

    /// The effect shaders that this GPU refused.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        let programs = self.uploaded.iter().flat_map(|uploaded| &uploaded.programs);
        programs.filter_map(|program| Some(program.as_ref().err()?.to_string()))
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
                let for_chains =
                    [Shading::SolidImage, Shading::TexturedImage].into_iter().filter(|_| !self.model.chains.is_empty());
                for shading in for_chains.chain([Shading::Solid, Shading::Textured]) {
                    gpu.pipeline.get(shading);
                }
                let shaders = self.model.shaders.iter().map(|shader| GpuShader::build(&gpu, shader));
                Uploaded {
                    model: self.model.clone(),
                    textures,
                    shaders: shaders.collect::<Result<_, _>>()?,
                    programs: GpuProgram::build_all(&gpu, &self.model),
                    particles: ParticlePipelines::build(&gpu, &self.model),
                    gpu,
                }
            }
        };
        Ok(self.uploaded.insert(uploaded))
    }

    pub fn on_cpu(&mut self, view: &View) -> Result<&mut Plain> {
        let scale = view.scale.max_element();
        let kept = self.decoded.take().filter(|plain| plain.is_sharp_at(scale));
        let plain = kept.map_or_else(|| Plain::decode(self.model.textures.first(), scale), Ok)?;
        Ok(self.decoded.insert(plain))
    }

    /// Brings each movie towards the frame that `list` shows.
    pub fn prepare(&mut self, gpus: &GpuSource, list: &DrawList, view: &View, patience: Duration) -> Result<Progress> {
        let mut progress = Progress::There;
        for (texture, page) in list.quads.iter().flat_map(Quad::pages) {
            progress = progress.max(if self.is_plain() {
                self.on_cpu(view)?.show(page, patience)
            } else {
                let uploaded = self.on_gpu(gpus)?;
                uploaded.textures[texture].show(&uploaded.gpu, page, patience)
            });
        }
        Ok(progress)
    }

    /// Draws one frame off screen.
    pub fn draw_still(&mut self, gpus: &GpuSource, list: &DrawList, view: &View) -> Result<RgbaImage> {
        Easel::new(self, gpus, *view).finish(list)
    }
}
