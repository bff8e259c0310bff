//! The built-in shaders that draw quads, and the data of one quad. `quad.wgsl` and `color.wgsl` are the GPU's side.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, UVec2, Vec4};
use walld_scene::Scene;

use super::bindings::SharedBindings;
use super::device::Gpu;
use super::format::TargetFormat;
use super::pipelines::{PipelineCache, PipelineKey, ShaderHandle, ShaderStage, VertexLayout};
use crate::viewport::pixels_to_clip;

/// The functions that the quad and particle shaders share.
pub const COLOR_WGSL: &str = include_str!("color.wgsl");

/// The number that follows those of `Blend` in `color.wgsl`. It leaves the colour straight, as effects expect it.
pub const UNBLENDED: u32 = 3;

/// Returns what is added to the number of a blend mode. In an HDR scene, it lets colours be brighter than white.
pub fn range_flag(scene: &Scene) -> u32 {
    if scene.lighting.is_hdr { 4 } else { 0 }
}

/// How the channels of a texture make a colour. `color.wgsl` has the same numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChannelLayout {
    Straight,
    Premultiplied,
    RedIsAlpha,
    GreyAndAlpha,
}

/// One quad in a vertex buffer. `Quad` in `quad.wgsl` has the same layout.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct QuadInstance {
    clip_axes: [f32; 4],
    uv_axes: [f32; 4],
    origins: [f32; 4],
    tint: [f32; 4],
    blend: u32,
    channels: u32,
}

impl QuadInstance {
    pub const VERTICES: VertexLayout = VertexLayout {
        buffers: &[Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Self>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![
                0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Uint32x2
            ],
        })],
        topology: wgpu::PrimitiveTopology::TriangleStrip,
    };

    /// `to_clip` and `uv` map the unit square to clip space and to the texture. `blend` is a `Blend` or [`UNBLENDED`].
    pub fn new(to_clip: Affine2, uv: Affine2, tint: Vec4, blend: u32, channels: ChannelLayout) -> Self {
        Self {
            clip_axes: to_clip.matrix2.to_cols_array(),
            uv_axes: uv.matrix2.to_cols_array(),
            origins: [to_clip.translation.x, to_clip.translation.y, uv.translation.x, uv.translation.y],
            tint: tint.into(),
            blend,
            channels: channels as u32,
        }
    }

    /// Returns a quad that covers its whole target.
    pub fn fullscreen(tint: Vec4, blend: u32) -> Self {
        Self::new(pixels_to_clip(UVec2::ONE), Affine2::IDENTITY, tint, blend, ChannelLayout::Straight)
    }
}

/// A way to draw a quad: a fragment function of `quad.wgsl`, with its blending and its kind of target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QuadShader {
    Solid,
    Textured,
    /// Like `Solid`, but never reads the pixels that it covers.
    SolidOpaque,
    /// Like `Textured`, but never reads the pixels that it covers.
    TexturedOpaque,
    /// Draws a colour into the image that an effect chain starts from.
    SolidEffectInput,
    /// Draws a texture into the image that an effect chain starts from.
    TexturedEffectInput,
    /// Blends a premultiplied texture as it is.
    Composite,
}

impl QuadShader {
    /// The variants in the order of their discriminants.
    const ALL: [Self; 7] = [
        Self::Solid,
        Self::Textured,
        Self::SolidOpaque,
        Self::TexturedOpaque,
        Self::SolidEffectInput,
        Self::TexturedEffectInput,
        Self::Composite,
    ];

    fn entry_point(self) -> &'static str {
        match self {
            Self::Solid | Self::SolidOpaque | Self::SolidEffectInput => "solid",
            Self::Textured | Self::TexturedOpaque => "textured",
            Self::TexturedEffectInput => "effect_input",
            Self::Composite => "composite",
        }
    }

    fn has_texture(self) -> bool {
        !matches!(self, Self::Solid | Self::SolidOpaque | Self::SolidEffectInput)
    }
}

/// The quad shaders of one device. Every scene shares them, and so their pipelines.
pub struct QuadShaders {
    /// The vertex stage, which other fragment stages may use too.
    pub vertex: ShaderStage,
    /// Indexed by `QuadShader`.
    handles: [ShaderHandle; QuadShader::ALL.len()],
}

impl QuadShaders {
    pub fn new(cache: &PipelineCache, bindings: &SharedBindings) -> Self {
        let module =
            cache.create_module(wgpu::ShaderSource::Wgsl([COLOR_WGSL, include_str!("quad.wgsl")].concat().into()));
        let vertex = ShaderStage::new(&module, "vertex");
        let texture_layouts = [Some(&bindings.texture_layout), Some(&bindings.sampler_layout)];
        let handles = QuadShader::ALL.map(|shader| {
            let layouts = if shader.has_texture() { &texture_layouts[..] } else { &[] };
            cache.add_shader(vertex.clone(), ShaderStage::new(&module, shader.entry_point()), layouts)
        });
        Self { vertex, handles }
    }

    fn key(&self, shader: QuadShader, frame_format: TargetFormat) -> PipelineKey {
        let handle = &self.handles[shader as usize];
        let key = match shader {
            QuadShader::SolidEffectInput | QuadShader::TexturedEffectInput => {
                PipelineKey::overwriting(handle, TargetFormat::color_only(frame_format.effect_image()))
            }
            QuadShader::SolidOpaque | QuadShader::TexturedOpaque => PipelineKey::overwriting(handle, frame_format),
            QuadShader::Solid | QuadShader::Textured | QuadShader::Composite => {
                PipelineKey::blending(handle, frame_format)
            }
        };
        PipelineKey { vertices: QuadInstance::VERTICES, ..key }
    }
}

/// The quad pipelines for one frame format. It remembers the cache's answers, so that a draw call takes no lock.
pub struct QuadPipelines {
    frame_format: TargetFormat,
    /// Indexed by `QuadShader`.
    pipelines: [OnceLock<wgpu::RenderPipeline>; QuadShader::ALL.len()],
}

impl QuadPipelines {
    pub fn new(frame_format: TargetFormat) -> Self {
        Self { frame_format, pipelines: Default::default() }
    }

    pub fn get_or_build(&self, gpu: &Gpu, shader: QuadShader) -> &wgpu::RenderPipeline {
        self.pipelines[shader as usize]
            .get_or_init(|| gpu.pipelines.get_or_build(&gpu.quad_shaders.key(shader, self.frame_format)))
    }
}
