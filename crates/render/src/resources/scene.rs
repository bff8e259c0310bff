//! The pixels behind a scene. They can be let go at any time, and come back from the package.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use glam::Vec2;
use image::RgbaImage;
use walld_av::Progress;
use walld_base::options::Fit;
use walld_base::parallel;
use walld_format::Error;
use walld_scene::{DrawItem, DrawList, Scene, SceneKind};

use super::chains::GpuProgram;
use super::mips::UnseenMips;
use super::particles::ParticlePipelines;
use super::pipeline::Shading;
use super::shaders::GpuShader;
use super::textures::GpuTexture;
use super::{DeviceProvider, Gpu, OffscreenRenderer, Reuse, SoftwareImage, Viewport};

pub struct SceneResources {
    scene: Arc<Scene>,
    /// Tells this scene from others, whatever its edition.
    owner: Arc<()>,
    /// A broken one among these fails the load. One that a script adds later costs only its layer.
    loaded_textures: usize,
    unseen_mips: UnseenMips,
    decoded: Option<SoftwareImage>,
    uploaded: Option<GpuResources>,
}

pub struct GpuResources {
    pub(super) scene: Arc<Scene>,
    pub(super) textures: Vec<GpuTexture>,
    pub(super) shaders: Vec<GpuShader>,
    pub(super) programs: Vec<Result<GpuProgram, Error>>,
    pub(super) particles: Option<ParticlePipelines>,
    pub(super) owner: Arc<()>,
    /// Rises when a texture gets a frame that an earlier draw list has named already.
    pub(super) late_frames: u64,
    is_behind: bool,
    problems: Vec<String>,
    pub(super) gpu: Arc<Gpu>,
}

impl GpuResources {
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    fn empty(gpu: Arc<Gpu>, owner: Arc<()>) -> Self {
        let (scene, textures, shaders, programs, particles, late_frames, is_behind, problems) = Default::default();
        Self { scene, textures, shaders, programs, particles, owner, late_frames, is_behind, problems, gpu }
    }

    /// Adds what `scene` has more than the last one had.
    fn follow(&mut self, scene: &Arc<Scene>, loaded_textures: usize, unseen_mips: &UnseenMips) -> Result<()> {
        let gpu = &self.gpu;
        let upload = |&index: &usize| GpuTexture::upload(gpu, scene, index, unseen_mips.of(index));
        for uploaded in parallel::map(&Vec::from_iter(self.textures.len()..scene.textures.len()), upload) {
            self.textures.push(match uploaded {
                Err(error) if self.textures.len() >= loaded_textures => {
                    self.problems.push(format!("{error:#}"));
                    GpuTexture::clear(gpu)
                }
                uploaded => uploaded?,
            });
        }
        // Compiled now, so that a load keeps it off the thread that draws.
        let for_chains = [Shading::SolidImage, Shading::TexturedImage].into_iter().filter(|_| !scene.chains.is_empty());
        for shading in
            for_chains.chain([Shading::Solid, Shading::Textured, Shading::SolidOpaque, Shading::TexturedOpaque])
        {
            gpu.pipeline.get(shading);
        }
        for shader in &scene.shaders[self.shaders.len()..] {
            self.shaders.push(GpuShader::build(gpu, shader)?);
        }
        self.programs = GpuProgram::build_all(gpu, scene, std::mem::take(&mut self.programs));
        for material in scene.particles[self.scene.particles.len()..].iter().filter_map(|system| system.material) {
            self.particles.get_or_insert_with(|| ParticlePipelines::new(gpu)).add(gpu, &material, scene);
        }
        self.scene = scene.clone();
        Ok(())
    }

    /// Uploads again each texture that lacks a level which has come into view.
    fn sharpen(&mut self, unseen_mips: &UnseenMips) -> Result<()> {
        for (index, texture) in self.textures.iter_mut().enumerate() {
            if texture.dropped_mips() > unseen_mips.of(index) {
                *texture = GpuTexture::upload(&self.gpu, &self.scene, index, unseen_mips.of(index))?;
            }
        }
        Ok(())
    }

    fn prepare(&mut self, list: &DrawList, patience: Duration) -> Progress {
        let mut progress = Progress::There;
        for (index, page) in list.items.iter().flat_map(DrawItem::pages) {
            match self.scene.textures[index].cover {
                Some(age) => self.textures[index].show_cover(&self.gpu, list.covers[age].as_deref()),
                None => progress = progress.max(self.textures[index].show(&self.gpu, page, patience)),
            }
        }
        if progress != Progress::Winding {
            self.late_frames += u64::from(std::mem::replace(&mut self.is_behind, progress == Progress::Behind));
        }
        progress
    }
}

impl SceneResources {
    /// Decodes everything, so that a broken file is found before the scene goes on show.
    /// `screen` is the size in pixels that it will likely be shown at.
    pub fn load(scene: Arc<Scene>, first: &DrawList, gpus: &DeviceProvider, screen: Vec2) -> Result<Self> {
        let view = Viewport::new(scene.size, screen.as_uvec2(), Fit::Cover);
        let mut artwork = Self {
            owner: Arc::default(),
            loaded_textures: scene.textures.len(),
            unseen_mips: UnseenMips::new(&scene, first, &view),
            scene,
            decoded: None,
            uploaded: None,
        };
        if artwork.is_plain() {
            artwork.on_cpu(&view)?;
        } else {
            artwork.on_gpu(gpus)?;
        }
        Ok(artwork)
    }

    /// Whether it is drawn on the CPU.
    pub fn is_plain(&self) -> bool {
        self.scene.kind == SceneKind::Image
    }

    pub fn is_lone_movie(&self) -> bool {
        self.is_plain() && self.scene.textures.iter().any(|texture| texture.is_animated())
    }

    pub fn holds_gpu(&self) -> bool {
        self.uploaded.is_some()
    }

    /// The effect shaders that this GPU refused, and the textures and videos that have failed.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.uploaded.iter().flat_map(|uploaded| {
            let textures = uploaded.textures.iter().filter_map(GpuTexture::problem).chain(&uploaded.problems);
            uploaded
                .programs
                .iter()
                .filter_map(|program| Some(program.as_ref().err()?.to_string()))
                .chain(textures.cloned())
        })
    }

    pub fn release(&mut self) {
        (self.decoded, self.uploaded) = (None, None);
    }

    pub fn on_gpu(&mut self, gpus: &DeviceProvider) -> Result<&mut GpuResources> {
        let mut uploaded = match self.uploaded.take().filter(|uploaded| uploaded.gpu.is_usable()) {
            Some(uploaded) => uploaded,
            None => GpuResources::empty(gpus.get()?, self.owner.clone()),
        };
        if !Arc::ptr_eq(&uploaded.scene, &self.scene) {
            uploaded.follow(&self.scene, self.loaded_textures, &self.unseen_mips)?;
        }
        uploaded.sharpen(&self.unseen_mips)?;
        Ok(self.uploaded.insert(uploaded))
    }

    pub fn on_cpu(&mut self, view: &Viewport) -> Result<&mut SoftwareImage> {
        let scale = view.scale.max_element();
        let kept = self.decoded.take().filter(|plain| plain.is_sharp_at(scale));
        let plain = kept
            .map_or_else(|| SoftwareImage::decode(self.scene.textures.first().map(|texture| &**texture), scale), Ok)?;
        Ok(self.decoded.insert(plain))
    }

    /// Takes on what scripts have added, and brings each movie, video and cover towards what `list` shows.
    pub fn prepare(
        &mut self,
        gpus: &DeviceProvider,
        list: &DrawList,
        view: &Viewport,
        patience: Duration,
    ) -> Result<Progress> {
        if let Some(later) = list.edition.0.as_ref().filter(|scene| scene.edition > self.scene.edition) {
            self.scene = later.clone();
            self.unseen_mips.keep_those_that_shaders_read(&self.scene);
        }
        if !self.is_plain() {
            self.unseen_mips.follow(&self.scene, list, view);
            return Ok(self.on_gpu(gpus)?.prepare(list, patience));
        }
        let page = list.items.iter().flat_map(DrawItem::pages).next();
        page.map_or(Ok(Progress::There), |(_, page)| Ok(self.on_cpu(view)?.show(page, patience)))
    }

    /// Draws one frame off screen.
    pub fn draw_still(&mut self, gpus: &DeviceProvider, list: &DrawList, view: &Viewport) -> Result<RgbaImage> {
        OffscreenRenderer::new(self, gpus, *view, Reuse::On).finish(list)
    }
}
