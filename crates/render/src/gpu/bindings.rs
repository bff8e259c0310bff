//! The uniforms and textures of one draw. Binding 0 holds rows of numbers, and slot N has 1 + 2N and 2 + 2N.

use glam::Vec4;
use walld_scene::Sampling;

use super::Gpu;
use super::pipeline::{buffer, texture_entry, whole_view};

/// It touches the GPU only for what has changed.
#[derive(Default)]
pub struct Binding {
    rows: Vec<Vec4>,
    inputs: Vec<(wgpu::Texture, Sampling)>,
    buffer: Option<wgpu::Buffer>,
    group: Option<wgpu::BindGroup>,
}

pub fn layout(gpu: &Gpu, slots: &[usize]) -> wgpu::BindGroupLayout {
    let rows = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let textures = slots.iter().flat_map(|&slot| bindings(slot).into_iter().zip([texture_entry(), sampler]));
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let entries: Vec<_> = [(0, rows)].into_iter().chain(textures).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn bindings(slot: usize) -> [u32; 2] {
    [1, 2].map(|first| first + 2 * slot as u32)
}

impl Binding {
    /// The layout and the count of rows must be the same each time.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        rows: &[Vec4],
        inputs: &[(usize, &wgpu::Texture, Sampling)],
    ) {
        let buffer = self.buffer.get_or_insert_with(|| buffer(gpu, size_of_val(rows), wgpu::BufferUsages::UNIFORM));
        if self.rows != rows {
            rows.clone_into(&mut self.rows);
            gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(rows));
        }
        let wanted = || inputs.iter().map(|&(_, texture, sampling)| (texture, sampling));
        if self.group.is_some() && inputs.iter().zip(&self.inputs).all(|(new, old)| (new.1, new.2) == (&old.0, old.1)) {
            return;
        }
        self.inputs = wanted().map(|(texture, sampling)| (texture.clone(), sampling)).collect();
        let views: Vec<_> = wanted().map(|(texture, _)| whole_view(texture)).collect();
        let textures = inputs.iter().zip(&views).flat_map(|(&(slot, _, sampling), view)| {
            let sampler = wgpu::BindingResource::Sampler(gpu.pipeline.bare_sampler(sampling));
            bindings(slot).into_iter().zip([wgpu::BindingResource::TextureView(view), sampler])
        });
        let resources = [(0, buffer.as_entire_binding())].into_iter().chain(textures);
        let entries: Vec<_> = resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.group =
            Some(gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, quads: std::ops::Range<u32>) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..4, quads);
    }
}
