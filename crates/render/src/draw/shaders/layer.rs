//! The shader layers of one output: their uniforms, and the buffers that they keep from frame to frame.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2};
use walld_base::limits::MIB;
use walld_scene::{Channel, DrawItem, DrawList, Fill, ShaderInputs};

use super::uniforms::{self, Uniforms};
use super::{GpuShader, buffer_format};
use crate::pipeline::{begin_pass, buffer, whole_view};
use crate::textures::descriptor;
use crate::{Gpu, GpuResources, Viewport};

/// `iTimeDelta` when there is no frame before.
const FIRST_STEP: f32 = 1.0 / 60.0;

#[derive(Default)]
pub struct ShaderLayers {
    /// By the id of the quad.
    layers: BTreeMap<usize, Layer>,
    properties: Option<wgpu::Buffer>,
    /// What the buffers of all the layers take.
    bytes: u64,
}

struct Layer {
    /// Tells which scene, on which device, the rest was made for.
    layout: wgpu::BindGroupLayout,
    /// Of the buffers.
    size: UVec2,
    bytes: u64,
    /// Two for each buffer: a pass writes one while the other holds its last frame.
    buffers: Vec<[wgpu::Texture; 2]>,
    /// By pass. The bind groups are for an even and an odd count of `runs`.
    passes: Vec<(wgpu::Buffer, [wgpu::BindGroup; 2])>,
    runs: u32,
    /// The inputs and the step of the last frame.
    last: Option<(ShaderInputs, f32)>,
}

impl ShaderLayers {
    /// Brings the uniforms and buffers of every shader in `list` up to date.
    pub fn prepare(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        art: &GpuResources,
        list: &DrawList,
        view: &Viewport,
    ) -> Result<()> {
        if art.shaders.is_empty() {
            return Ok(());
        }
        let bytes = bytemuck::cast_slice(&list.properties);
        let size = bytes.len().max(16);
        if self.properties.take_if(|properties| properties.size() != size as u64).is_some() {
            *self = Self::default();
        }
        let properties =
            self.properties.get_or_insert_with(|| buffer(&art.gpu, size, wgpu::BufferUsages::UNIFORM)).clone();
        art.gpu.queue.write_buffer(&properties, 0, bytes);

        for quad in &list.items {
            let Fill::Shader(inputs) = &quad.fill else { continue };
            let uniforms = Uniforms::new(quad, inputs, list, view);
            let has_buffers = art.scene.shaders[inputs.shader].buffer_count() > 0;
            let size = if has_buffers {
                Vec2::from(uniforms.resolution).round().as_uvec2().max(UVec2::ONE)
            } else {
                UVec2::ONE
            };
            let mut layer = match self.layers.remove(&quad.id) {
                Some(kept) if kept.size == size && kept.layout == art.shaders[inputs.shader].layout => kept,
                outdated => {
                    self.bytes -= outdated.map_or(0, |old| old.bytes);
                    let layer = Layer::new(art, inputs.shader, size, &properties, self.bytes)?;
                    self.bytes += layer.bytes;
                    layer
                }
            };
            layer.advance(encoder, art, inputs, uniforms);
            self.layers.insert(quad.id, layer);
        }
        Ok(())
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, shader: &GpuShader, quad: &DrawItem) {
        if let Some(layer) = self.layers.get(&quad.id) {
            layer.run(pass, shader, layer.buffers.len());
        }
    }
}

impl Layer {
    /// `taken` is the memory of the output's other buffers.
    fn new(art: &GpuResources, index: usize, size: UVec2, properties: &wgpu::Buffer, taken: u64) -> Result<Self> {
        let (gpu, shader, format) = (&*art.gpu, &art.scene.shaders[index], buffer_format(&art.gpu));
        let (name, limit) = (&shader.passes[0].compiled.name, gpu.largest_side());
        ensure!(size.max_element() <= limit, "{name}: its buffer is over this GPU's limit of {limit} px a side");
        let texel_bytes = 2 * shader.buffer_count() as u64 * u64::from(format.block_copy_size(None).unwrap_or(0));
        let bytes = size.as_u64vec2().element_product() * texel_bytes;
        ensure!(
            taken + bytes <= art.scene.spare_memory,
            "{name}: its buffers, {} MiB, are over the limit of memory_budget; raise that, or lower resolution_scale",
            bytes.div_ceil(MIB)
        );
        let target = |_| gpu.device.create_texture(&descriptor(format, size, wgpu::TextureUsages::RENDER_ATTACHMENT));
        let buffers = (0..shader.buffer_count()).map(|_| std::array::from_fn(target)).collect();
        let layout = art.shaders[index].layout.clone();
        let mut layer = Self { layout, size, bytes, buffers, passes: Vec::new(), runs: 0, last: None };
        for pass in 0..shader.passes.len() {
            let uniforms = buffer(gpu, size_of::<Uniforms>(), wgpu::BufferUsages::UNIFORM);
            let groups = [0, 1].map(|parity| layer.bind(art, index, pass, parity, [&uniforms, properties]));
            layer.passes.push((uniforms, groups));
        }
        Ok(layer)
    }

    fn bind(
        &self,
        art: &GpuResources,
        shader: usize,
        pass: usize,
        parity: usize,
        buffers: [&wgpu::Buffer; 2],
    ) -> wgpu::BindGroup {
        let channels = art.scene.shaders[shader].passes[pass].channels.map(|(channel, sampling)| {
            // A buffer that has not run yet in this frame is read as it was in the last.
            let parity = parity ^ usize::from(matches!(channel, Channel::Buffer(source) if source >= pass));
            (whole_view(self.texture(art, shader, channel, parity)), art.gpu.pipeline.bare_sampler(sampling))
        });
        let channels = channels.iter().flat_map(|(view, sampler)| {
            [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
        });
        let resources = buffers.into_iter().map(wgpu::Buffer::as_entire_binding).chain(channels);
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        art.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }

    fn texture<'a>(
        &'a self,
        art: &'a GpuResources,
        shader: usize,
        channel: Channel,
        parity: usize,
    ) -> &'a wgpu::Texture {
        let shader = &art.shaders[shader];
        match channel {
            Channel::Black => art.gpu.blank(),
            Channel::Noise => shader.noise.as_ref().unwrap_or(art.gpu.blank()),
            Channel::Buffer(source) => &self.buffers[source][parity],
            Channel::Texture(index) => art.textures[index].page_texture(0),
        }
    }

    fn advance(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        art: &GpuResources,
        inputs: &ShaderInputs,
        mut uniforms: Uniforms,
    ) {
        let (gpu, shader): (&Gpu, _) = (&art.gpu, &art.scene.shaders[inputs.shader]);
        // A redraw for any other cause must not move a paused simulation on.
        let is_due = self
            .last
            .is_none_or(|(last, _)| if shader.has_feedback { last.frame != inputs.frame } else { last != *inputs });
        uniforms.step = match self.last {
            Some((last, _)) if inputs.time > last.time => (inputs.time - last.time).min(1.0) as f32,
            Some((_, step)) => step,
            None => FIRST_STEP,
        };
        self.last = Some((*inputs, uniforms.step));
        self.runs = self.runs.wrapping_add(is_due.into());
        if shader.has_feedback {
            // Such shaders fill their buffers in frame 0, so new buffers start the count again.
            uniforms.frame = self.runs.wrapping_sub(1);
        }
        if shader.reads.date {
            uniforms.date = uniforms::date();
        }
        for (index, (pass, (buffer, _))) in shader.passes.iter().zip(&self.passes).enumerate() {
            let size = |texture: &wgpu::Texture| [texture.width() as f32, texture.height() as f32, 1.0, 0.0];
            uniforms.channel_sizes =
                pass.channels.map(|(channel, _)| size(self.texture(art, inputs.shader, channel, 0)));
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&uniforms));
            if let Some(targets) = self.buffers.get(index).filter(|_| is_due) {
                let (target, clear) =
                    (whole_view(&targets[self.parity()]), wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
                self.run(&mut begin_pass(encoder, &target, clear), &art.shaders[inputs.shader], index);
            }
        }
    }

    fn run(&self, pass: &mut wgpu::RenderPass, shader: &GpuShader, index: usize) {
        pass.set_pipeline(&shader.pipelines[index]);
        pass.set_bind_group(0, &self.passes[index].1[self.parity()], &[]);
        pass.draw(0..4, 0..1);
    }

    fn parity(&self) -> usize {
        self.runs as usize % 2
    }
}
