//! Holds the planes of an NV12 frame on the GPU, and converts them to RGB as it draws them.

use std::sync::OnceLock;

use glam::{Mat3, UVec2, Vec2};
use walld_av::Nv12Layout;
use walld_base::rect::Rect;
use walld_format::color::Transfer;
use walld_format::video::Orientation;
use walld_scene::Sampling;

use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{BoundTexture, Gpu, PipelineKey, QUAD_VERTICES, QuadInstance, ShaderHandle, ShaderStage};

/// The most samples along one side of a pixel. Each averages two texels, so this serves down to a sixteenth.
const MAX_TAPS: usize = 8;
/// A video that is scaled down by less than this much more than a whole number needs no further sample.
const TAP_TOLERANCE: f32 = 0.25;

/// What the planes are drawn into.
#[derive(Clone, Copy)]
pub enum Nv12Target {
    /// The whole of an RGBA texture.
    Texture,
    /// A quad in an output's frame.
    Frame(TargetFormat),
}

/// The textures and the pipelines for frames of one layout.
pub struct Nv12Planes {
    layout: Nv12Layout,
    orientation: Orientation,
    target: Nv12Target,
    /// Luma, chroma, and perhaps alpha.
    planes: Vec<BoundTexture>,
    /// The pipeline for one sample a side comes first. Each is built when a draw first needs it.
    pipelines: Box<[OnceLock<(wgpu::RenderPipeline, ShaderHandle)>; MAX_TAPS]>,
}

impl Nv12Planes {
    pub fn new(gpu: &Gpu, layout: Nv12Layout, orientation: Orientation, target: Nv12Target) -> Self {
        let formats = if layout.is_deep { format::DEEP_NV12_PLANES } else { format::NV12_PLANES };
        let create_plane = |index: usize| {
            BoundTexture::new(gpu, gpu.create_mipmapped(formats[index % 2], layout.plane_size(index), 1))
        };
        let planes = (0..layout.plane_count()).map(create_plane).collect();
        Self { layout, orientation, target, planes, pipelines: Box::default() }
    }

    pub fn layout(&self) -> Nv12Layout {
        self.layout
    }

    pub fn write(&self, gpu: &Gpu, pixels: &[u8]) {
        for (index, (plane, bytes)) in self.planes.iter().zip(self.layout.planes(pixels)).enumerate() {
            gpu.write_texture(&plane.texture, 0, Rect::from_size(self.layout.plane_size(index)), bytes);
        }
    }

    /// `shown_size` is the size in pixels that the whole frame is drawn at.
    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, instance: u32, shown_size: Vec2) {
        let upright_size = (self.orientation.matrix() * UVec2::from(self.layout.size).as_vec2()).abs();
        let taps = taps_for((upright_size / shown_size).max_element());
        pass.set_pipeline(&self.pipelines[taps - 1].get_or_init(|| self.build_pipeline(gpu, taps)).0);
        // A frame without alpha still needs a texture in that place, which is never read.
        for (index, plane) in (0..3).zip(self.planes.iter().cycle()) {
            pass.set_bind_group(index, &plane.bind_group, &[]);
        }
        pass.set_bind_group(3, &gpu.sampler(Sampling::LINEAR_CLAMP).bind_group, &[]);
        pass.draw(QUAD_VERTICES, instance..instance + 1);
    }

    fn build_pipeline(&self, gpu: &Gpu, taps: usize) -> (wgpu::RenderPipeline, ShaderHandle) {
        let module = gpu.pipelines.create_module(wgpu::ShaderSource::Wgsl(self.source(taps).into()));
        let texture_layout = Some(&gpu.bindings.texture_layout);
        let layouts = [texture_layout, texture_layout, texture_layout, Some(&gpu.bindings.sampler_layout)];
        let vertex = match self.target {
            Nv12Target::Texture => ShaderStage::new(&module, "vertex"),
            Nv12Target::Frame(_) => gpu.quad_shaders.vertex.clone(),
        };
        let shader = gpu.pipelines.add_shader(vertex, ShaderStage::new(&module, "convert"), &layouts);
        let key = match self.target {
            Nv12Target::Texture => PipelineKey::overwriting(&shader, TargetFormat::color_only(format::RGBA_IMAGE)),
            Nv12Target::Frame(format) => {
                PipelineKey { vertices: QuadInstance::VERTICES, ..PipelineKey::overwriting(&shader, format) }
            }
        };
        (gpu.pipelines.get_or_build(&key), shader)
    }

    /// Returns `nv12.wgsl` with the constants that it needs.
    fn source(&self, taps: usize) -> String {
        let list = |numbers: &[f32]| numbers.iter().map(|number| format!("{number:e}, ")).collect::<String>();
        let Nv12Layout { conversion, has_alpha, .. } = self.layout;
        let (transfer, gamma) = match conversion.map(|conversion| conversion.transfer) {
            None => ("UNCONVERTED", 1.0),
            Some(Transfer::Srgb) => ("SRGB", 1.0),
            Some(Transfer::Gamma(gamma)) => ("POWER", gamma),
            Some(Transfer::Pq) => ("PQ", 1.0),
            Some(Transfer::Hlg) => ("HLG", 1.0),
        };
        let gamut = conversion.map_or(Mat3::IDENTITY.to_cols_array_2d(), |conversion| conversion.gamut);
        let chroma_share = self.layout.plane_size(0).as_vec2() / (2 * self.layout.plane_size(1)).as_vec2();
        let constants = [
            ("TO_RGB", format!("mat3x4f({})", list(bytemuck::cast_slice(&self.layout.rgb_matrix())))),
            ("TO_STORED", format!("mat2x2f({})", list(&self.orientation.matrix().transpose().to_cols_array()))),
            ("TAPS", taps.to_string()),
            ("CHROMA_SHARE", format!("vec2f({})", list(&chroma_share.to_array()))),
            ("HAS_ALPHA", has_alpha.to_string()),
            ("TRANSFER", transfer.into()),
            ("GAMMA", format!("{gamma:e}")),
            ("GAMUT", format!("mat3x3f({})", list(gamut.as_flattened()))),
        ];
        let declarations = constants.map(|(name, value)| format!("const {name} = {value};\n"));
        [include_str!("nv12.wgsl"), &declarations.concat()].concat()
    }
}

/// At exactly half the size, as for 4K on 1080p, one bilinear sample is the mean of the pixel's four texels.
fn taps_for(texels_per_pixel: f32) -> usize {
    if (texels_per_pixel - 2.0).abs() < 0.001 {
        return 1;
    }
    ((texels_per_pixel - TAP_TOLERANCE).ceil() as usize).clamp(1, MAX_TAPS)
}
