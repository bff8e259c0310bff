//! Runs the passes of one shader layer, and keeps its buffers from frame to frame.

use anyhow::{Result, ensure};
use glam::UVec2;
use walld_base::limits::MIB;
use walld_scene::{Channel, ShaderInputs};

use super::uniforms::{self, Uniforms};
use crate::gpu::{CLEAR_TRANSPARENT, QUAD_VERTICES, begin_pass, default_view, format};
use crate::resources::{GpuResources, GpuShader};

/// The value of `iTimeDelta` in the first frame.
const FIRST_TIME_DELTA: f32 = 1.0 / 60.0;
const MAX_TIME_DELTA: f64 = 1.0;

pub struct ShaderLayer {
    /// The index of the shader in its scene.
    shader: usize,
    /// The shader's layout, which also tells which scene and device the layer was made for.
    layout: wgpu::BindGroupLayout,
    buffer_size: UVec2,
    bytes: u64,
    /// Each buffer has two textures: its pass writes one while the other holds the previous frame.
    buffers: Vec<[wgpu::Texture; 2]>,
    /// One for each buffer, and last the one that draws the layer.
    passes: Vec<PassState>,
    /// How often the buffers have been drawn.
    runs: u32,
    previous: Option<PreviousFrame>,
}

struct PassState {
    uniforms: wgpu::Buffer,
    /// Indexed by the parity of `ShaderLayer::runs`.
    bind_groups: [wgpu::BindGroup; 2],
}

#[derive(Clone, Copy)]
struct PreviousFrame {
    inputs: ShaderInputs,
    time_delta: f32,
}

impl ShaderLayer {
    /// `used_bytes` is the memory that the buffers of the output's effects and other shader layers take.
    pub fn new(
        resources: &GpuResources,
        shader_index: usize,
        buffer_size: UVec2,
        properties: &wgpu::Buffer,
        used_bytes: u64,
    ) -> Result<Self> {
        let gpu = &*resources.gpu;
        let shader = &resources.scene.shaders[shader_index];
        let name = &shader.passes[0].compiled.name;
        let limit = gpu.max_texture_side();
        ensure!(buffer_size.max_element() <= limit, "{name}: its buffer is over this GPU's limit of {limit} px a side");
        let buffer_format = format::shader_buffer(gpu);
        let bytes = 2 * shader.buffer_count() as u64 * format::texture_bytes(buffer_format, buffer_size);
        ensure!(
            bytes == 0 || used_bytes + bytes <= resources.scene.buffer_memory(),
            "{name}: its buffers, {} MiB, are over the limit of memory_budget; raise that, or lower resolution_scale",
            bytes.div_ceil(MIB)
        );

        let create_texture = |_| gpu.create_texture(buffer_format, buffer_size, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let mut layer = Self {
            shader: shader_index,
            layout: resources.shaders[shader_index].layout.clone(),
            buffer_size,
            bytes,
            buffers: (0..shader.buffer_count()).map(|_| std::array::from_fn(create_texture)).collect(),
            passes: Vec::new(),
            runs: 0,
            previous: None,
        };
        for pass in 0..shader.passes.len() {
            let uniforms = gpu.create_buffer(size_of::<Uniforms>(), wgpu::BufferUsages::UNIFORM);
            let bind_groups = [0, 1].map(|parity| layer.bind(resources, pass, parity, [&uniforms, properties]));
            layer.passes.push(PassState { uniforms, bind_groups });
        }
        Ok(layer)
    }

    pub fn was_made_for(&self, shader: &GpuShader, buffer_size: UVec2) -> bool {
        self.buffer_size == buffer_size && self.layout == shader.layout
    }

    /// Returns the index of the shader in its scene.
    pub fn shader(&self) -> usize {
        self.shader
    }

    /// Returns the memory that the buffers take.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Uploads the uniforms of every pass, and draws the buffers if their inputs have changed.
    pub fn advance(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        resources: &GpuResources,
        inputs: &ShaderInputs,
        mut uniforms: Uniforms,
    ) {
        let shader = &resources.scene.shaders[self.shader];
        let draws_buffers = match self.previous {
            // A redraw for any other reason must not move a paused simulation on.
            Some(previous) if shader.has_feedback => previous.inputs.frame != inputs.frame,
            Some(previous) => previous.inputs != *inputs,
            None => true,
        };
        uniforms.time_delta = match self.previous {
            Some(previous) if inputs.time > previous.inputs.time => {
                (inputs.time - previous.inputs.time).min(MAX_TIME_DELTA) as f32
            }
            Some(previous) => previous.time_delta,
            None => FIRST_TIME_DELTA,
        };
        self.previous = Some(PreviousFrame { inputs: *inputs, time_delta: uniforms.time_delta });
        self.runs = self.runs.wrapping_add(draws_buffers.into());
        if shader.has_feedback {
            // Such shaders initialise their buffers in frame 0, so new buffers start the count again.
            uniforms.frame = self.runs.wrapping_sub(1);
        }
        if shader.usage.date {
            uniforms.date = uniforms::date();
        }
        for (index, (pass, state)) in shader.passes.iter().zip(&self.passes).enumerate() {
            uniforms.channel_sizes = pass.channels.map(|(channel, _)| {
                let texture = self.channel_texture(resources, channel, 0);
                [texture.width() as f32, texture.height() as f32, 1.0, 0.0]
            });
            resources.gpu.queue.write_buffer(&state.uniforms, 0, bytemuck::bytes_of(&uniforms));
            if draws_buffers && let Some(textures) = self.buffers.get(index) {
                let render_pass = &mut begin_pass(encoder, &default_view(&textures[self.parity()]), CLEAR_TRANSPARENT);
                self.draw_pass(render_pass, &resources.shaders[self.shader], index);
            }
        }
    }

    /// Draws the last pass, which is the layer itself.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, shader: &GpuShader) {
        self.draw_pass(pass, shader, self.buffers.len());
    }

    fn draw_pass(&self, pass: &mut wgpu::RenderPass, shader: &GpuShader, index: usize) {
        pass.set_pipeline(shader.pipeline(index));
        pass.set_bind_group(0, &self.passes[index].bind_groups[self.parity()], &[]);
        pass.draw(QUAD_VERTICES, 0..1);
    }

    fn bind(
        &self,
        resources: &GpuResources,
        pass: usize,
        parity: usize,
        uniform_buffers: [&wgpu::Buffer; 2],
    ) -> wgpu::BindGroup {
        let gpu = &resources.gpu;
        let channels = resources.scene.shaders[self.shader].passes[pass].channels.map(|(channel, sampling)| {
            // A buffer that has not been drawn yet in this frame is read as it was in the previous one.
            let reads_previous = matches!(channel, Channel::Buffer(source) if source >= pass);
            let texture = self.channel_texture(resources, channel, parity ^ usize::from(reads_previous));
            (default_view(texture), &gpu.sampler(sampling).sampler)
        });
        let channels = channels.iter().flat_map(|(view, sampler)| {
            [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
        });
        let bound = uniform_buffers.into_iter().map(wgpu::Buffer::as_entire_binding).chain(channels);
        let entries: Vec<_> =
            (0..).zip(bound).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }

    fn channel_texture<'a>(
        &'a self,
        resources: &'a GpuResources,
        channel: Channel,
        parity: usize,
    ) -> &'a wgpu::Texture {
        match channel {
            Channel::Black => resources.gpu.black_texture(),
            Channel::Noise => resources.shaders[self.shader].noise.as_ref().unwrap_or(resources.gpu.black_texture()),
            Channel::Buffer(source) => &self.buffers[source][parity],
            Channel::Texture(index) => &resources.textures[index].page(0).texture,
        }
    }

    fn parity(&self) -> usize {
        self.runs as usize % 2
    }
}
