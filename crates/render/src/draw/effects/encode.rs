//! Records the passes of one effect chain.

use anyhow::Result;
use glam::Vec4;
use walld_base::rect::Rect;
use walld_scene::{Depth, EffectPass, EffectStep, Fill, PassInput, Sampling, StepDraw};
use walld_shader::effect::DEPTH_ROW;

use super::buffers::{BufferId, fill};
use super::job::ChainJob;
use super::state::{ChainState, Checkpoint, FrameDraw, ImageRef, StepId};
use super::uniforms::SlotSize;
use crate::draw::context::Reuse;
use crate::gpu::{
    CLEAR_TRANSPARENT, QUAD_VERTICES, SlotInput, begin_pass, copy_area, default_view, set_scissor, texture_size,
};
use crate::resources::{Destination, GpuResources};

impl ChainState {
    /// Runs all of `steps` but the last. The chain resumes at its checkpoint if that lies within the `unchanged` steps.
    pub fn run_offscreen_steps(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: ChainJob,
        steps: &[&StepDraw],
        unchanged: Option<usize>,
    ) -> Result<()> {
        let resumed =
            self.checkpoint.take().filter(|checkpoint| unchanged.is_some_and(|count| checkpoint.steps <= count));
        self.current = match resumed {
            Some(checkpoint) => checkpoint.image,
            None => self.draw_start_image(encoder, job, steps[0])?,
        };
        let first = resumed.map_or(0, |checkpoint| checkpoint.steps);
        // A checkpoint lies between two effects, since only there is one image all that the later steps need.
        let next_checkpoint = match job.context.reuse {
            Reuse::On => (first..=unchanged.unwrap_or(0)).rfind(|&index| steps[index].step == 0),
            Reuse::Off => None,
        };
        for (index, step) in steps.iter().enumerate().skip(first) {
            if next_checkpoint == Some(index) {
                self.checkpoint = Some(Checkpoint { steps: index, image: self.current });
            }
            if index + 1 < steps.len() {
                self.run_step(encoder, job, step)?;
            }
        }
        self.runs += 1;
        Ok(())
    }

    pub fn prepare_frame_draws(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: ChainJob,
        steps: &[&StepDraw],
    ) -> Result<()> {
        self.frame_draws.clear();
        for step in steps {
            if let Some((pass, pipeline)) = job.step(step).pass().zip(self.bind(encoder, job, step, None)?) {
                self.frame_draws.push(FrameDraw {
                    step: StepId::of(step),
                    pipeline,
                    shape: pass.shape,
                    geometry: step.geometry.clone(),
                });
            }
        }
        Ok(())
    }

    pub fn draw_into_frame(&self, pass: &mut wgpu::RenderPass, resources: &GpuResources) {
        for FrameDraw { step, pipeline, shape, geometry } in &self.frame_draws {
            self.bindings[step].bind(pass, pipeline);
            self.geometry.draw(pass, resources, *shape, geometry);
        }
    }

    /// Draws the image that the first step reads, unless there is no need to, and returns where it is.
    fn draw_start_image(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: ChainJob,
        first_step: &StepDraw,
    ) -> Result<ImageRef> {
        // A layer's own material reads the layer's texture, and no image. If it makes none either, other layers need one.
        let is_needed_by_others = job.chain.is_sampled && job.chain.effects.len() == 1;
        if job.chain.effects[first_step.effect].is_material && !is_needed_by_others {
            return Ok(ImageRef::Own(0));
        }
        let is_whole_scene = job.item.fill == Fill::Framebuffer && job.is_fullscreen() && job.item.tint == Vec4::ONE;
        if is_whole_scene && self.buffers.image_size() == job.context.viewport.size && !job.chain.is_sampled {
            return Ok(ImageRef::Scene);
        }
        let image = self.buffers.get_or_create(job.context.resources, encoder, job.chain, BufferId::Image(0))?;
        let pass = &mut begin_pass(encoder, &default_view(image), CLEAR_TRANSPARENT);
        job.quads.draw_batch(pass, job.context, job.index..job.index + 1);
        Ok(ImageRef::Own(0))
    }

    fn run_step(&mut self, encoder: &mut wgpu::CommandEncoder, job: ChainJob, step: &StepDraw) -> Result<()> {
        let resources = job.context.resources;
        if step.step == 0 {
            self.previous = self.current;
        }
        let pass = match job.step(step) {
            EffectStep::Draw(pass) => pass,
            &EffectStep::Swap(a, b) => {
                let pair = [a, b].map(|buffer| BufferId::Effect { effect: step.effect, buffer });
                return self.buffers.swap(resources, encoder, job.chain, pair);
            }
            &EffectStep::Clear { buffer, .. } => {
                // Only a step with a trigger has a uniform, which is the trigger's value.
                let is_due = step
                    .uniforms
                    .first()
                    .is_none_or(|&value| self.triggers.insert(StepId::of(step), value) != Some(value));
                if is_due {
                    let texture = self.buffers.get_or_create(
                        resources,
                        encoder,
                        job.chain,
                        BufferId::Effect { effect: step.effect, buffer },
                    )?;
                    fill(encoder, texture, job.chain.effects[step.effect].buffers[buffer].clear);
                }
                return Ok(());
            }
        };
        let in_use = self.images_in_use();
        let free_image = (0..).find(|&number| !in_use.contains(&Some(BufferId::Image(number)))).unwrap_or(0);
        let (target, load) = match pass.target {
            Some(buffer) => (BufferId::Effect { effect: step.effect, buffer }, wgpu::LoadOp::Load),
            None => (BufferId::Image(free_image), CLEAR_TRANSPARENT),
        };
        let target = self.buffers.get_or_create(resources, encoder, job.chain, target)?.clone();
        if pass.target.is_none()
            && let Some(source) = self.current.buffer().and_then(|image| self.buffers.get(image)).cloned()
            && let Some(areas) = job.active_areas(step, texture_size(&target))
        {
            let is_in_place = self.draw_masked(encoder, job, step, &areas, [&source, &target])?;
            self.current = if is_in_place { self.current } else { ImageRef::Own(free_image) };
            return Ok(());
        }
        if let Some(pipeline) = self.bind(encoder, job, step, Some(&target))? {
            let render_pass = &mut begin_pass(encoder, &default_view(&target), load);
            self.bindings[&StepId::of(step)].bind(render_pass, &pipeline);
            self.geometry.draw(render_pass, resources, pass.shape, &step.geometry);
        }
        if pass.target.is_none() {
            self.current = ImageRef::Own(free_image);
        }
        Ok(())
    }

    /// Draws a step that changes its image only in `areas`. Returns whether the result is in `source`, or else in `target`.
    fn draw_masked(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: ChainJob,
        step: &StepDraw,
        areas: &[Rect],
        [source, target]: [&wgpu::Texture; 2],
    ) -> Result<bool> {
        let ends_effect = step.step + 1 == job.chain.effects[step.effect].steps.len();
        let is_in_place = ends_effect && self.checkpoint.is_none_or(|checkpoint| checkpoint.image != self.current);
        if !is_in_place {
            copy_area(encoder, source, target, Rect::from_size(texture_size(source)));
        }
        let Some(pipeline) = self.bind(encoder, job, step, Some(target))? else { return Ok(is_in_place) };
        let mut render_pass = begin_pass(encoder, &default_view(target), wgpu::LoadOp::Load);
        self.bindings[&StepId::of(step)].bind(&mut render_pass, &pipeline);
        for &area in areas {
            set_scissor(&mut render_pass, area);
            render_pass.draw(QUAD_VERTICES, 0..1);
        }
        drop(render_pass);
        for &area in areas.iter().filter(|_| is_in_place) {
            copy_area(encoder, target, source, area);
        }
        Ok(is_in_place)
    }

    /// Updates the uniforms and textures of a step, and returns its pipeline. No `target` means the frame.
    fn bind(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: ChainJob,
        step: &StepDraw,
        target: Option<&wgpu::Texture>,
    ) -> Result<Option<wgpu::RenderPipeline>> {
        let resources = job.context.resources;
        let gpu = &*resources.gpu;
        let Some(pass) = job.step(step).pass() else { return Ok(None) };
        let Ok(gpu_program) = &resources.programs[pass.program] else { return Ok(None) };
        let program = &resources.scene.programs[pass.program];
        for input in pass.inputs {
            if let PassInput::Buffer(buffer) = input {
                self.buffers.get_or_create(
                    resources,
                    encoder,
                    job.chain,
                    BufferId::Effect { effect: step.effect, buffer },
                )?;
            }
        }

        let mut bindings = self.bindings.remove(&StepId::of(step)).unwrap_or_default();
        let slot_input = |slot: usize| {
            let (texture, sampling) = self.find_input(job, step, pass.inputs[slot]);
            // No texture may be read while it is drawn into.
            let texture = texture.filter(|&texture| Some(texture) != target);
            SlotInput {
                slot,
                texture: texture.unwrap_or_else(|| gpu.black_texture()),
                sampling: pass.sampling.filter(|_| slot == 0).unwrap_or(sampling),
            }
        };
        let frame_state = job.chain.frame_state(pass);
        let mut uniforms = step.uniforms.clone();
        uniforms[DEPTH_ROW].x =
            (target.is_none() && resources.frame_format.depth.is_some() && frame_state.depth != Depth::Off).into();
        let slot_size = |slot| self.slot_size(job, step, pass, slot_input(slot));
        job.placement.complete_uniforms(&mut uniforms, program, pass, target.is_none(), slot_size);
        let inputs: Vec<_> = program.slots.iter().copied().map(slot_input).collect();
        bindings.update(gpu, &gpu_program.layout, &uniforms, &inputs);
        self.bindings.insert(StepId::of(step), bindings);
        self.geometry.upload(resources, pass.shape, &step.geometry);

        let destination = match target {
            Some(_) => Destination::offscreen(&job.chain.effects[step.effect], pass, resources.frame_format),
            None => Destination::Frame(frame_state),
        };
        Ok(gpu_program.pipeline(gpu, destination))
    }

    /// Returns the size that a shader is told for one of its textures. For the chain's own, that is the authored size.
    fn slot_size(&self, job: ChainJob, step: &StepDraw, pass: &EffectPass, input: SlotInput) -> SlotSize {
        let is_empty = input.texture == job.context.resources.gpu.black_texture();
        let size = match pass.inputs[input.slot] {
            PassInput::Current | PassInput::Previous if !is_empty => {
                self.buffers.authored_size(job.chain, BufferId::Image(0))
            }
            PassInput::Buffer(buffer) if !is_empty => {
                self.buffers.authored_size(job.chain, BufferId::Effect { effect: step.effect, buffer })
            }
            _ => texture_size(input.texture),
        };
        SlotSize { size, mip_levels: input.texture.mip_level_count() }
    }

    fn find_input<'a>(
        &'a self,
        job: ChainJob<'a>,
        step: &StepDraw,
        input: PassInput,
    ) -> (Option<&'a wgpu::Texture>, Sampling) {
        let resources = job.context.resources;
        let scene = &resources.scene;
        let scene_texture = job.context.scene_texture().map(|bound| &bound.texture);
        let image = |image: ImageRef| image.buffer().map_or(scene_texture, |buffer| self.buffers.get(buffer));
        match input {
            PassInput::Unbound => (None, Sampling::LINEAR_CLAMP),
            PassInput::Previous if step.step > 0 => (image(self.previous), job.chain.sampling),
            PassInput::Current | PassInput::Previous => (image(self.current), job.chain.sampling),
            PassInput::Buffer(buffer) => {
                let clamp = !job.chain.effects[step.effect].buffers[buffer].repeats;
                let texture = self.buffers.get(BufferId::Effect { effect: step.effect, buffer });
                (texture, Sampling { clamp, ..Sampling::LINEAR_CLAMP })
            }
            PassInput::Texture(texture) => {
                let page = step.pages.iter().find(|(animated, _)| *animated == texture).map_or(0, |&(_, page)| page);
                (Some(&resources.textures[texture].page(page).texture), scene.textures[texture].sampling)
            }
            PassInput::Framebuffer => (scene_texture, Sampling::LINEAR_CLAMP),
            PassInput::PlanarReflection => (job.context.reflections.planar, Sampling::LINEAR_CLAMP),
            PassInput::MipmappedFrame => (job.context.reflections.mipmapped, Sampling::LINEAR_CLAMP),
            PassInput::Layer(layer) => {
                let texture = job.source_chain(input).and_then(|source| source.buffers.get(source.current.buffer()?));
                (
                    texture,
                    scene.layers[layer].chain.map_or(Sampling::LINEAR_CLAMP, |chain| scene.chains[chain].sampling),
                )
            }
        }
    }
}
