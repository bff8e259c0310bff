//! The textures and pipelines of one scene on one device.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use walld_av::FrameStatus;
use walld_base::parallel;
use walld_format::Error;
use walld_scene::{DrawItem, DrawList, Scene};

use super::effects::GpuProgram;
use super::level_grid::LevelGrid;
use super::meshes::GpuMesh;
use super::mips::SkippedMips;
use super::particles::ParticlePipelines;
use super::shaders::GpuShader;
use super::texture::GpuTexture;
use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{Gpu, QuadPipelines, QuadShader, ShaderHandle};

/// `textures`, `shaders` and `programs` have the same indices as the scene's lists of those names.
pub struct GpuResources {
    /// The version of the scene that has been uploaded.
    pub(crate) scene: Arc<Scene>,
    /// Its address tells this scene from others, whatever their versions.
    pub(crate) identity: Arc<()>,
    /// The format of the targets that the pipelines were built for.
    pub(crate) frame_format: TargetFormat,
    pub(crate) textures: Vec<GpuTexture>,
    /// Indexed by model, and then by mesh.
    pub(crate) meshes: Vec<Vec<Option<GpuMesh>>>,
    pub(crate) shaders: Vec<GpuShader>,
    pub(crate) programs: Vec<Result<GpuProgram, Error>>,
    /// `None` for a scene without particles.
    pub(crate) particles: Option<ParticlePipelines>,
    quads: QuadPipelines,
    level_grid_shader: OnceLock<ShaderHandle>,
    /// Rises when a texture gets a frame that an earlier draw list already named, which no comparison of lists shows.
    pub(crate) late_frames: u64,
    /// Whether some frame source was behind the previous draw list.
    was_late: bool,
    /// Why textures that scripts added could not be uploaded.
    upload_errors: Vec<String>,
    pub(crate) gpu: Arc<Gpu>,
}

impl GpuResources {
    /// Returns the resources of an empty scene, for `sync` to fill.
    pub(super) fn new(gpu: Arc<Gpu>, identity: Arc<()>, frame_format: TargetFormat) -> Self {
        Self {
            scene: Arc::default(),
            identity,
            frame_format,
            textures: Vec::new(),
            meshes: Vec::new(),
            shaders: Vec::new(),
            programs: Vec::new(),
            particles: None,
            quads: QuadPipelines::new(frame_format),
            level_grid_shader: OnceLock::new(),
            late_frames: 0,
            was_late: false,
            upload_errors: Vec::new(),
            gpu,
        }
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub(crate) fn quad_pipeline(&self, shader: QuadShader) -> &wgpu::RenderPipeline {
        self.quads.get_or_build(&self.gpu, shader)
    }

    /// Returns whether a texture always has the same pixels, with values from 0 to 1.
    pub(crate) fn has_fixed_levels(&self, texture: usize) -> bool {
        let source = &self.scene.textures[texture];
        let changes = source.is_animated() || source.is_external() || source.album_art_age.is_some();
        !changes && format::is_normalized(self.textures[texture].page(0).texture.format())
    }

    /// The first call for a texture waits for the GPU. A fault of that is left for the frame to find.
    pub(crate) fn level_grid(&self, texture: usize) -> Option<&LevelGrid> {
        let texture = &self.textures[texture];
        let shader = self.level_grid_shader.get_or_init(|| LevelGrid::add_shader(&self.gpu));
        texture.level_grid.get_or_init(|| LevelGrid::measure(&self.gpu, shader, texture.page(0)).ok()).as_ref()
    }

    /// Adds what `scene` has beyond the version that was uploaded. Scripts only ever append to a scene's lists.
    ///
    /// A texture that fails is an error if it is among the first `required_textures`. Any other is left transparent.
    pub(super) fn sync(&mut self, scene: &Arc<Scene>, required_textures: usize, mips: &SkippedMips) -> Result<()> {
        self.upload_textures(scene, required_textures, mips)?;
        for model in &scene.models[self.meshes.len()..] {
            self.meshes.push(model.meshes.iter().map(|mesh| GpuMesh::upload(&self.gpu, mesh)).collect());
        }
        self.build_pipelines(scene)?;
        self.scene = scene.clone();
        Ok(())
    }

    fn upload_textures(&mut self, scene: &Scene, required_textures: usize, mips: &SkippedMips) -> Result<()> {
        let gpu = &*self.gpu;
        let frame_format = self.frame_format;
        let missing = Vec::from_iter(self.textures.len()..scene.textures.len());
        let upload = |&index: &usize| {
            scene.check_cancelled()?;
            GpuTexture::upload(gpu, scene, index, mips.count(index), frame_format)
        };
        // Textures load side by side only as far as the budget has room for their temporary copies.
        let loading_bytes = missing.iter().map(|&index| scene.textures[index].loading_bytes()).max().unwrap_or(0);
        let max_threads = scene.buffer_memory() / loading_bytes.max(1);
        for uploaded in parallel::map_at_most(max_threads as usize, &missing, upload) {
            let texture = match uploaded {
                Err(error) if self.textures.len() >= required_textures => {
                    self.upload_errors.push(format!("{error:#}"));
                    GpuTexture::transparent(gpu)
                }
                uploaded => uploaded?,
            };
            self.textures.push(texture);
        }
        Ok(())
    }

    /// Builds the pipelines ahead of the first frame, so that a load keeps that work off the thread that draws.
    fn build_pipelines(&mut self, scene: &Scene) -> Result<()> {
        let gpu = &*self.gpu;
        for shader in [QuadShader::Solid, QuadShader::Textured, QuadShader::SolidOpaque, QuadShader::TexturedOpaque] {
            self.quads.get_or_build(gpu, shader);
        }
        if !scene.chains.is_empty() {
            self.quads.get_or_build(gpu, QuadShader::SolidEffectInput);
            self.quads.get_or_build(gpu, QuadShader::TexturedEffectInput);
        }
        for shader in &scene.shaders[self.shaders.len()..] {
            scene.check_cancelled()?;
            self.shaders.push(GpuShader::build(gpu, shader, self.frame_format)?);
        }
        self.programs = GpuProgram::build_all(gpu, scene, self.frame_format, std::mem::take(&mut self.programs));
        scene.check_cancelled()?;
        for material in scene.particle_definitions[self.scene.particle_definitions.len()..]
            .iter()
            .filter_map(|system| system.material)
        {
            let particles = self.particles.get_or_insert_with(|| ParticlePipelines::new(gpu));
            particles.build(gpu, &material, scene, self.frame_format);
        }
        Ok(())
    }

    /// Uploads again each texture that lacks a mip level which has become visible.
    pub(super) fn upload_missing_mips(&mut self, mips: &SkippedMips) -> Result<()> {
        for (index, texture) in self.textures.iter_mut().enumerate() {
            if texture.skipped_mips() > mips.count(index) {
                *texture = GpuTexture::upload(&self.gpu, &self.scene, index, mips.count(index), self.frame_format)?;
            }
        }
        Ok(())
    }

    /// Brings each texture that changes towards the frame or the album art that `list` shows.
    pub(super) fn advance_textures(&mut self, list: &DrawList, timeout: Duration) -> FrameStatus {
        let mut status = FrameStatus::Current;
        for (index, page) in list.items.iter().chain(&list.reflected_items).flat_map(DrawItem::pages) {
            let texture = &mut self.textures[index];
            match self.scene.textures[index].album_art_age {
                Some(age) => texture.set_album_art(&self.gpu, list.album_art[age].as_deref()),
                None => status = status.max(texture.advance(&self.gpu, page, timeout)),
            }
        }
        if status != FrameStatus::NotReady {
            self.late_frames += u64::from(self.was_late);
            self.was_late = status == FrameStatus::Late;
        }
        status
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = String> {
        let refused_programs = self.programs.iter().filter_map(|program| program.as_ref().err()).map(Error::to_string);
        let failed_sources = self.textures.iter().filter_map(GpuTexture::problem).map(String::from);
        refused_programs.chain(failed_sources).chain(self.upload_errors.iter().cloned())
    }
}
