//! The cache that builds and holds every render pipeline of a device.
//!
//! A shader is registered once, and its pipelines stay in the cache until its [`ShaderHandle`] is dropped. A load
//! builds the pipelines that its scene needs ahead of time, so that drawing only looks them up. No lock is held while
//! a pipeline is built, so threads build in parallel and never hold up one that draws.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use walld_scene::{Blend, Cull, Depth, RenderState};
use wgpu::{BlendComponent, BlendFactor, BlendState, ColorWrites};

use super::format::TargetFormat;

/// Everything that decides a pipeline.
#[derive(Debug, Clone, PartialEq)]
pub struct PipelineKey {
    pub shader: ShaderId,
    pub vertices: VertexLayout,
    pub state: RenderState,
    pub alpha: AlphaMode,
    pub target: TargetFormat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShaderId(u64);

/// Where a pipeline's vertices come from, and what primitives they form.
#[derive(Debug, Clone, PartialEq)]
pub struct VertexLayout {
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub topology: wgpu::PrimitiveTopology,
}

impl VertexLayout {
    /// A strip whose corners the vertex shader makes from the vertex index alone.
    pub const GENERATED_STRIP: Self = Self { buffers: &[], topology: wgpu::PrimitiveTopology::TriangleStrip };
}

/// What the alpha of a fragment means. With the blend mode, this decides the blend factors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AlphaMode {
    /// The colour is premultiplied. Such a shader adds light by writing an alpha of 0, so the translucent and the
    /// additive mode have the same factors.
    Premultiplied,
    /// The colour is straight, and alpha is blended like a colour channel, as in the buffers of effects.
    Straight,
    /// The colour is straight, and the target's alpha tracks how much of a pixel is covered, as the layer cache needs.
    StraightWithCoverage,
}

/// An entry point of a shader module.
#[derive(Clone)]
pub struct ShaderStage {
    module: wgpu::ShaderModule,
    entry_point: &'static str,
}

impl ShaderStage {
    pub fn new(module: &wgpu::ShaderModule, entry_point: &'static str) -> Self {
        Self { module: module.clone(), entry_point }
    }
}

/// Keeps a shader and its pipelines in the cache.
pub struct ShaderHandle {
    id: ShaderId,
    entries: Entries,
}

impl ShaderHandle {
    pub fn id(&self) -> ShaderId {
        self.id
    }
}

impl Drop for ShaderHandle {
    fn drop(&mut self) {
        let entry = self.entries.lock().remove(&self.id);
        // The driver frees the pipelines only after the lock is released.
        drop(entry);
    }
}

type Entries = Arc<Mutex<HashMap<ShaderId, Entry>>>;

struct Entry {
    program: Program,
    /// A shader has only a few pipelines, so they are searched and not hashed.
    pipelines: Vec<(PipelineKey, wgpu::RenderPipeline)>,
}

#[derive(Clone)]
struct Program {
    vertex: ShaderStage,
    fragment: ShaderStage,
    layout: wgpu::PipelineLayout,
}

pub struct PipelineCache {
    device: wgpu::Device,
    entries: Entries,
    next_id: AtomicU64,
}

impl PipelineCache {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), entries: Entries::default(), next_id: AtomicU64::new(0) }
    }

    pub fn create_module(&self, source: wgpu::ShaderSource) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// Registers a pair of stages with the layouts of their bind groups. No pipeline is built yet.
    pub fn add_shader(
        &self,
        vertex: ShaderStage,
        fragment: ShaderStage,
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> ShaderHandle {
        let descriptor = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 0 };
        let program = Program { vertex, fragment, layout: self.device.create_pipeline_layout(&descriptor) };
        let id = ShaderId(self.next_id.fetch_add(1, Relaxed));
        self.entries.lock().insert(id, Entry { program, pipelines: Vec::new() });
        ShaderHandle { id, entries: self.entries.clone() }
    }

    /// Returns a pipeline only if it has been built.
    pub fn get(&self, key: &PipelineKey) -> Option<wgpu::RenderPipeline> {
        let entries = self.entries.lock();
        let (_, pipeline) = entries.get(&key.shader)?.pipelines.iter().find(|(built, _)| built == key)?;
        Some(pipeline.clone())
    }

    /// Returns a pipeline, which is built if necessary. The handle of its shader must be alive.
    ///
    /// For a shader from a package, call this inside `Gpu::build_untrusted`, and drop the handle if that fails.
    pub fn get_or_build(&self, key: &PipelineKey) -> wgpu::RenderPipeline {
        if let Some(pipeline) = self.get(key) {
            return pipeline;
        }
        let program = self.entries.lock()[&key.shader].program.clone();
        let pipeline = self.build(&program, key);
        // Another thread may have built the same pipeline meanwhile.
        if let Some(entry) = self.entries.lock().get_mut(&key.shader)
            && entry.pipelines.iter().all(|(built, _)| built != key)
        {
            entry.pipelines.push((key.clone(), pipeline.clone()));
        }
        pipeline
    }

    #[cfg(test)]
    pub fn pipeline_count(&self) -> usize {
        self.entries.lock().values().map(|entry| entry.pipelines.len()).sum()
    }

    fn build(&self, Program { vertex, fragment, layout }: &Program, key: &PipelineKey) -> wgpu::RenderPipeline {
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment.entry_point),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module: &vertex.module,
                entry_point: Some(vertex.entry_point),
                compilation_options: Default::default(),
                buffers: key.vertices.buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: &fragment.module,
                entry_point: Some(fragment.entry_point),
                compilation_options: Default::default(),
                targets: &[Some(key.color_target())],
            }),
            primitive: wgpu::PrimitiveState {
                topology: key.vertices.topology,
                cull_mode: key.culled_face(),
                ..Default::default()
            },
            depth_stencil: key.depth_stencil(),
            multisample: wgpu::MultisampleState::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

impl PipelineKey {
    /// Returns the key of a pipeline that draws a generated strip, and overwrites its target.
    pub fn overwriting(shader: &ShaderHandle, target: TargetFormat) -> Self {
        Self {
            shader: shader.id(),
            vertices: VertexLayout::GENERATED_STRIP,
            state: Blend::Opaque.into(),
            alpha: AlphaMode::Premultiplied,
            target,
        }
    }

    /// Returns the key of a pipeline that draws a generated strip, and blends premultiplied colours into its target.
    pub fn blending(shader: &ShaderHandle, target: TargetFormat) -> Self {
        Self { state: Blend::Translucent.into(), ..Self::overwriting(shader, target) }
    }

    fn color_target(&self) -> wgpu::ColorTargetState {
        // The alpha that an opaque effect writes says nothing about coverage, so the target keeps its own.
        let keeps_alpha = self.state.keeps_alpha
            || (self.state.blend == Blend::Opaque && self.alpha == AlphaMode::StraightWithCoverage);
        wgpu::ColorTargetState {
            format: self.target.color,
            blend: self.blend_state(),
            write_mask: if keeps_alpha { ColorWrites::COLOR } else { ColorWrites::ALL },
        }
    }

    fn blend_state(&self) -> Option<BlendState> {
        let dst_factor = match self.state.blend {
            Blend::Opaque => return None,
            Blend::Translucent => BlendFactor::OneMinusSrcAlpha,
            Blend::Additive => BlendFactor::One,
        };
        let color =
            BlendComponent { src_factor: BlendFactor::SrcAlpha, dst_factor, operation: wgpu::BlendOperation::Add };
        Some(match (self.alpha, self.state.blend) {
            (AlphaMode::Premultiplied, _) => BlendState::PREMULTIPLIED_ALPHA_BLENDING,
            (AlphaMode::Straight, _) => BlendState { color, alpha: color },
            (AlphaMode::StraightWithCoverage, Blend::Additive) => {
                BlendState { color, alpha: BlendComponent { src_factor: BlendFactor::Zero, ..color } }
            }
            (AlphaMode::StraightWithCoverage, _) => BlendState { color, alpha: BlendComponent::OVER },
        })
    }

    /// For wgpu, the front of a triangle winds counter-clockwise.
    fn culled_face(&self) -> Option<wgpu::Face> {
        match self.state.cull {
            Cull::None => None,
            Cull::Clockwise => Some(wgpu::Face::Back),
            Cull::CounterClockwise => Some(wgpu::Face::Front),
        }
    }

    /// A pipeline must name its target's depth format, even if it neither tests nor writes depth.
    fn depth_stencil(&self) -> Option<wgpu::DepthStencilState> {
        self.target.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(self.state.depth == Depth::TestAndWrite),
            depth_compare: Some(if self.state.depth == Depth::Off {
                wgpu::CompareFunction::Always
            } else {
                wgpu::CompareFunction::Greater
            }),
            stencil: wgpu::StencilState::default(),
            bias: wgpu::DepthBiasState::default(),
        })
    }
}
