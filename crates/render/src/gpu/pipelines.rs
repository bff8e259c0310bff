//! The pipelines that draw quads, and the data of one quad.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, UVec2, Vec2, Vec4};
use walld_scene::Sampling;

use super::Gpu;

/// Of every kept frame. Most swapchains have it too, and can then take a plain copy.
pub const FRAME_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;
pub const FRAME_TARGET: wgpu::ColorTargetState = wgpu::ColorTargetState {
    format: FRAME_FORMAT,
    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
    write_mask: wgpu::ColorWrites::ALL,
};

/// Of the image that a layer's effects work on. In BGRA, Mesa 22's software driver drops the swizzles of simple shaders.
pub const IMAGE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// From the pixels of a buffer of `size`.
pub fn to_clip(size: UVec2) -> Affine2 {
    Affine2::from_scale_angle_translation(Vec2::new(2.0, -2.0) / size.as_vec2(), 0.0, Vec2::new(-1.0, 1.0))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct QuadData {
    place_axes: [f32; 4],
    uv_axes: [f32; 4],
    origins: [f32; 4],
    tint: [f32; 4],
    modes: [u32; 2],
}

impl QuadData {
    /// `to_pixels` maps the unit square into a buffer of `size`.
    pub fn new(to_pixels: Affine2, size: UVec2, uv: Affine2, tint: Vec4, modes: [u32; 2]) -> Self {
        let place = to_clip(size) * to_pixels;
        Self {
            place_axes: place.matrix2.to_cols_array(),
            uv_axes: uv.matrix2.to_cols_array(),
            origins: [place.translation.x, place.translation.y, uv.translation.x, uv.translation.y],
            tint: tint.into(),
            modes,
        }
    }

    pub fn filling(tint: Vec4, modes: [u32; 2]) -> Self {
        Self::new(Affine2::IDENTITY, UVec2::ONE, Affine2::IDENTITY, tint, modes)
    }
}

/// A fragment function of `quad.wgsl`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shading {
    Solid,
    Textured,
    Outgoing,
    AsStored,
    /// These two do not read what they cover.
    SolidOpaque,
    TexturedOpaque,
    /// These two draw the image that a chain starts from.
    SolidImage,
    TexturedImage,
}

pub struct Pipeline {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    texture_layout: wgpu::BindGroupLayout,
    sampler_layout: wgpu::BindGroupLayout,
    samplers: [(wgpu::BindGroup, wgpu::Sampler); 4],
    by_shading: [OnceLock<wgpu::RenderPipeline>; 8],
}

impl Pipeline {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |ty| {
            let entry =
                wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None };
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry] })
        };
        let texture_layout = layout(texture_entry());
        let sampler_layout = layout(wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering));
        let samplers = std::array::from_fn(|index| {
            let sampler = sampler(device, Sampling { nearest: index & 1 != 0, clamp: index & 2 != 0 });
            (bind(device, &sampler_layout, wgpu::BindingResource::Sampler(&sampler)), sampler)
        });
        let source = wgpu::ShaderSource::Wgsl(concat!(include_str!("color.wgsl"), include_str!("quad.wgsl")).into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Self {
            device: device.clone(),
            module,
            texture_layout,
            sampler_layout,
            samplers,
            by_shading: Default::default(),
        }
    }

    /// Of what `bind_texture` and `sampler` give.
    pub fn layouts(&self) -> [Option<&wgpu::BindGroupLayout>; 2] {
        [Some(&self.texture_layout), Some(&self.sampler_layout)]
    }

    pub fn bind_texture(&self, texture: &wgpu::Texture) -> wgpu::BindGroup {
        bind(&self.device, &self.texture_layout, wgpu::BindingResource::TextureView(&whole_view(texture)))
    }

    pub fn sampler(&self, sampling: Sampling) -> &wgpu::BindGroup {
        &self.samplers[sampler_index(sampling)].0
    }

    pub fn bare_sampler(&self, sampling: Sampling) -> &wgpu::Sampler {
        &self.samplers[sampler_index(sampling)].1
    }

    pub fn get(&self, shading: Shading) -> &wgpu::RenderPipeline {
        self.by_shading[shading as usize].get_or_init(|| {
            let layouts = self.layouts();
            let (fragment, groups) = match shading {
                Shading::Solid | Shading::SolidOpaque | Shading::SolidImage => ("solid", &[][..]),
                Shading::Textured | Shading::TexturedOpaque => ("textured", &layouts[..]),
                Shading::TexturedImage => ("image", &layouts[..]),
                Shading::AsStored => ("as_stored", &layouts[..]),
                Shading::Outgoing => ("outgoing", &layouts[..]),
            };
            let target = match shading {
                Shading::SolidImage | Shading::TexturedImage => IMAGE_FORMAT.into(),
                Shading::SolidOpaque | Shading::TexturedOpaque => FRAME_FORMAT.into(),
                Shading::Solid | Shading::Textured | Shading::Outgoing | Shading::AsStored => FRAME_TARGET,
            };
            self.build_for_quads((&self.module, fragment), groups, target)
        })
    }

    /// With the vertex stage of `quad.wgsl`.
    pub fn build_for_quads(
        &self,
        fragment: (&wgpu::ShaderModule, &str),
        groups: &[Option<&wgpu::BindGroupLayout>],
        target: wgpu::ColorTargetState,
    ) -> wgpu::RenderPipeline {
        let quads = wgpu::VertexBufferLayout {
            array_stride: size_of::<QuadData>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Uint32x2],
        };
        self.build([(&self.module, "place"), fragment], &[Some(quads)], groups, target)
    }

    /// A pipeline that draws a strip of triangles.
    pub fn build(
        &self,
        [(vertex_module, vertex), (module, fragment)]: [(&wgpu::ShaderModule, &str); 2],
        buffers: &[Option<wgpu::VertexBufferLayout>],
        groups: &[Option<&wgpu::BindGroupLayout>],
        target: wgpu::ColorTargetState,
    ) -> wgpu::RenderPipeline {
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: groups, immediate_size: 0 };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: vertex_module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: wgpu::MultisampleState::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

pub fn texture_entry() -> wgpu::BindingType {
    wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    }
}

/// One that the queue can write to.
pub fn buffer(gpu: &Gpu, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes as u64,
        usage,
        mapped_at_creation: false,
    })
}

/// Into a vertex buffer, which is replaced if it is too small.
pub fn write_growing(gpu: &Gpu, kept: &mut Option<wgpu::Buffer>, bytes: &[u8]) {
    kept.take_if(|kept| kept.size() < bytes.len() as u64);
    let kept = kept.get_or_insert_with(|| buffer(gpu, bytes.len().next_power_of_two(), wgpu::BufferUsages::VERTEX));
    gpu.queue.write_buffer(kept, 0, bytes);
}

pub fn whole_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

static PASSES: AtomicU64 = AtomicU64::new(0);

/// By this process.
pub fn passes_begun() -> u64 {
    PASSES.load(Relaxed)
}

pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    PASSES.fetch_add(1, Relaxed);
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}

fn sampler_index(sampling: Sampling) -> usize {
    usize::from(sampling.nearest) + 2 * usize::from(sampling.clamp)
}

fn bind(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, resource: wgpu::BindingResource) -> wgpu::BindGroup {
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

fn sampler(device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
    let address = if sampling.clamp { wgpu::AddressMode::ClampToEdge } else { wgpu::AddressMode::Repeat };
    let (filter, mipmap_filter) = match sampling.nearest {
        true => (wgpu::FilterMode::Nearest, wgpu::MipmapFilterMode::Nearest),
        false => (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear),
    };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address,
        address_mode_v: address,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter,
        ..Default::default()
    })
}
