//! Bind groups and their layouts.

use glam::Vec4;
use walld_scene::Sampling;

use super::device::Gpu;

use super::textures::default_view;

pub const UNIFORM_BINDING: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};
pub const TEXTURE_BINDING: wgpu::BindingType = wgpu::BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};
pub const SAMPLER_BINDING: wgpu::BindingType = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);

/// The samplers of a device, and the layouts of the bind groups that hold only one texture or one sampler.
pub struct SharedBindings {
    pub texture_layout: wgpu::BindGroupLayout,
    pub sampler_layout: wgpu::BindGroupLayout,
    /// Indexed by `Sampling::clamp`, and then by `Sampling::nearest`.
    samplers: [[BoundSampler; 2]; 2],
}

pub struct BoundSampler {
    pub sampler: wgpu::Sampler,
    pub bind_group: wgpu::BindGroup,
}

impl SharedBindings {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |ty| {
            let entry =
                wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None };
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry] })
        };
        let texture_layout = layout(TEXTURE_BINDING);
        let sampler_layout = layout(SAMPLER_BINDING);
        let bound_sampler = |sampling| {
            let sampler = create_sampler(device, sampling);
            let bind_group = bind_one(device, &sampler_layout, wgpu::BindingResource::Sampler(&sampler));
            BoundSampler { sampler, bind_group }
        };
        let samplers =
            [false, true].map(|clamp| [false, true].map(|nearest| bound_sampler(Sampling { nearest, clamp })));
        Self { texture_layout, sampler_layout, samplers }
    }
}

impl Gpu {
    /// Returns a bind group of `SharedBindings::texture_layout`.
    pub(crate) fn bind_texture(&self, texture: &wgpu::Texture) -> wgpu::BindGroup {
        self.bind_view(&default_view(texture))
    }

    pub(crate) fn bind_view(&self, view: &wgpu::TextureView) -> wgpu::BindGroup {
        bind_one(&self.device, &self.bindings.texture_layout, wgpu::BindingResource::TextureView(view))
    }

    pub(crate) fn sampler(&self, sampling: Sampling) -> &BoundSampler {
        &self.bindings.samplers[usize::from(sampling.clamp)][usize::from(sampling.nearest)]
    }
}

fn bind_one(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, resource: wgpu::BindingResource) -> wgpu::BindGroup {
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

fn create_sampler(device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
    let address_mode = if sampling.clamp { wgpu::AddressMode::ClampToEdge } else { wgpu::AddressMode::Repeat };
    let filter = if sampling.nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address_mode,
        address_mode_v: address_mode,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if sampling.nearest { wgpu::MipmapFilterMode::Nearest } else { wgpu::MipmapFilterMode::Linear },
        ..Default::default()
    })
}

/// The uniforms and textures of one effect pass or particle batch. Only what has changed is sent to the GPU.
///
/// Binding 0 holds the uniforms. Texture slot N has its texture at binding 1 + 2N and its sampler at 2 + 2N.
#[derive(Default)]
pub struct PassBindings {
    uniforms: Vec<Vec4>,
    inputs: Vec<(wgpu::Texture, Sampling)>,
    buffer: Option<wgpu::Buffer>,
    bind_group: Option<wgpu::BindGroup>,
}

/// The texture in one slot of a pass.
#[derive(Clone, Copy)]
pub struct SlotInput<'a> {
    pub slot: usize,
    pub texture: &'a wgpu::Texture,
    pub sampling: Sampling,
}

impl PassBindings {
    /// Returns the layout for a shader that reads the given texture slots.
    pub fn layout(gpu: &Gpu, slots: &[usize]) -> wgpu::BindGroupLayout {
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        };
        let mut entries = vec![entry(0, UNIFORM_BINDING)];
        for &slot in slots {
            entries.push(entry(texture_binding(slot), TEXTURE_BINDING));
            entries.push(entry(sampler_binding(slot), SAMPLER_BINDING));
        }
        gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    /// The layout and the number of uniforms must be the same in every call.
    pub fn update(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, uniforms: &[Vec4], inputs: &[SlotInput]) {
        let buffer =
            self.buffer.get_or_insert_with(|| gpu.create_buffer(size_of_val(uniforms), wgpu::BufferUsages::UNIFORM));
        if self.uniforms != uniforms {
            uniforms.clone_into(&mut self.uniforms);
            gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(uniforms));
        }
        let mut pairs = inputs.iter().zip(&self.inputs);
        let is_unchanged = pairs.all(|(new, (texture, sampling))| new.texture == texture && new.sampling == *sampling);
        if is_unchanged && self.bind_group.is_some() {
            return;
        }
        self.inputs = inputs.iter().map(|input| (input.texture.clone(), input.sampling)).collect();
        let views: Vec<_> = inputs.iter().map(|input| default_view(input.texture)).collect();
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let mut entries = Vec::with_capacity(1 + 2 * inputs.len());
        entries.push(entry(0, buffer.as_entire_binding()));
        for (input, view) in inputs.iter().zip(&views) {
            let sampler = &gpu.sampler(input.sampling).sampler;
            entries.push(entry(texture_binding(input.slot), wgpu::BindingResource::TextureView(view)));
            entries.push(entry(sampler_binding(input.slot), wgpu::BindingResource::Sampler(sampler)));
        }
        self.bind_group =
            Some(gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }));
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
    }
}

fn texture_binding(slot: usize) -> u32 {
    1 + 2 * slot as u32
}

fn sampler_binding(slot: usize) -> u32 {
    texture_binding(slot) + 1
}
