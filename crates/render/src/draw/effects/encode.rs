//! Runs the effects of a scene's layers on one output.
//!
//! A layer keeps its buffers, and runs its effects again only from the first one that reads something new.
//! The buffers are about as large as the layer is shown, but the passes are told the authored sizes.

mod buffers;
#[path = "../../resources/effects.rs"]
mod programs;
#[cfg(test)]
#[path = "../../tests/effects.rs"]
mod tests;
mod uniforms;

use std::collections::HashMap;

use anyhow::Result;
use buffers::{Buffers, Key, Scratch};
use glam::{UVec2, Vec2, Vec4};
use programs::Destination;
pub use programs::GpuProgram;
use uniforms::Placement;
use walld_scene::{DrawItem, EffectChain, EffectDraw, Fill, Input, Pass, Sampling, ScreenAnchor, Step, StepDraw};

use super::Reuse;
use super::binding::Binding;
use super::paint::Frame;
use super::pipeline::{begin_pass, whole_view};

#[derive(Default)]
pub struct Chains {
    /// By chain.
    layers: HashMap<usize, Layer>,
    scratch: Scratch,
    /// What the layers' own buffers take.
    bytes: u64,
}

#[derive(Default)]
struct Layer {
    buffers: Buffers,
    /// By effect and step.
    bindings: HashMap<(usize, usize), Binding>,
    /// The image as it is now, and as it was when the effect began.
    current: usize,
    previous: usize,
    /// A count of steps that lately have not changed, and the image after them, which no pass may overwrite.
    kept: Option<(usize, usize)>,
    /// What the buffers were filled from, and how often.
    filled_from: Option<Causes>,
    fills: u64,
    /// The pass that draws into the scene.
    last: Option<((usize, usize), wgpu::RenderPipeline)>,
}

/// In place of the index of an image: the scene below is the image.
const SCENE: usize = usize::MAX;

/// All that the buffers depend on, but for the scene below.
struct Causes {
    /// With the place that it is copied from, if it is the scene.
    start: (Fill, Vec4, Option<Placement>),
    steps: Vec<StepDraw>,
    echo: u32,
    placement: Placement,
    fills_of_sources: u64,
}

/// One layer in one frame.
#[derive(Clone, Copy)]
struct Job<'a> {
    frame: Frame<'a>,
    chain: &'a EffectChain,
    placement: Placement,
    others: &'a HashMap<usize, Layer>,
}

impl Chains {
    /// Frees the layers that are gone, and makes the images that other layers read, as far as they can be made yet.
    pub(super) fn begin(&mut self, encoder: &mut wgpu::CommandEncoder, frame: Frame) -> Result<()> {
        let quads = frame.list.items.iter().enumerate();
        let in_list: HashMap<_, _> =
            quads.filter_map(|(index, quad)| Some((quad.effects.as_ref()?.chain, index))).collect();
        self.layers.retain(|chain, _| in_list.contains_key(chain));
        self.bytes = self.layers.values().map(|layer| layer.buffers.bytes()).sum();
        self.scratch.keep_sizes(&self.layers.values().map(|layer| layer.buffers.size()).collect());
        let scene = &frame.art.scene;
        let sources = scene.read_layers.iter().filter_map(|&layer| in_list.get(&scene.layers[layer].chain?).copied());
        sources
            .filter(|&index| !frame.list.items[index].reads_scene())
            .try_for_each(|index| self.prepare(encoder, frame, index))
    }

    /// Runs all of a quad's passes but the last, and makes that ready.
    pub(super) fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, frame: Frame, index: usize) -> Result<()> {
        let (quad, scene) = (&frame.list.items[index], &*frame.art.scene);
        let Some(draw) = &quad.effects else { return Ok(()) };
        let mut layer = self.layers.remove(&draw.chain).unwrap_or_default();
        let job = Job {
            frame,
            chain: &scene.chains[draw.chain],
            placement: Placement::new(frame.view, quad, draw),
            others: &self.layers,
        };
        let steps = job.working_steps(draw);
        let Some((last, before)) = steps.split_last() else { return Ok(()) };

        let others_take = self.bytes - layer.buffers.bytes();
        let (authored, shown) = job.sizes(quad, draw);
        if layer.buffers.fit(authored, shown, scene.spare_memory.saturating_sub(others_take + self.scratch.bytes())) {
            layer.filled_from = None;
        }
        let inputs = before.iter().filter_map(|step| job.step(step).pass()).flat_map(|pass| pass.inputs);
        let causes = Causes {
            start: (quad.fill.clone(), quad.tint, (quad.fill == Fill::Behind).then_some(job.placement)),
            steps: before.iter().copied().cloned().collect(),
            echo: draw.echo,
            placement: job.placement,
            fills_of_sources: inputs.filter_map(|input| job.source(input)).map(|source| source.fills).sum(),
        };
        match layer.filled_from.take().and_then(|old| job.unchanged_steps(&old, &causes)) {
            Some(count) if count == before.len() && layer.kept.is_some() => {}
            unchanged => {
                layer.buffers.borrow(&mut self.scratch);
                layer.fill(encoder, job, index, &steps, unchanged)?;
                let previous = if last.step > 0 { layer.previous } else { SCENE };
                layer.buffers.give_back(&mut self.scratch, &[layer.current, previous, layer.kept_image()]);
            }
        }
        layer.filled_from = Some(causes);
        let pipeline = layer.bind(encoder, job, last, None)?;
        layer.last = pipeline.map(|pipeline| ((last.effect, last.step), pipeline));
        self.bytes = others_take + layer.buffers.bytes();
        self.layers.insert(draw.chain, layer);
        Ok(())
    }

    #[cfg(test)]
    pub fn bytes(&self) -> u64 {
        self.bytes + self.scratch.bytes()
    }

    /// For when a texture has changed behind the draw list's back.
    pub fn invalidate(&mut self) {
        self.layers.values_mut().for_each(|layer| layer.filled_from = None);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, draw: &EffectDraw) {
        if let Some(Layer { last: Some((key, pipeline)), bindings, .. }) =
            self.layers.get(&draw.chain).filter(|_| draw.is_shown)
        {
            bindings[key].draw(pass, pipeline, 0..1);
        }
    }
}

const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);

impl<'a> Job<'a> {
    fn step(&self, step: &StepDraw) -> &'a Step {
        &self.chain.effects[step.effect].steps[step.step]
    }

    /// Without the effects that the driver refused, and without the closing one if the pass before can take its place.
    fn working_steps<'d>(&self, draw: &'d EffectDraw) -> Vec<&'d StepDraw> {
        let works = |effect: &[StepDraw]| {
            self.chain.effects[effect[0].effect].passes().all(|pass| self.frame.art.programs[pass.program].is_ok())
        };
        let mut steps: Vec<_> =
            draw.steps.chunk_by(|a, b| a.effect == b.effect).filter(|effect| works(effect)).flatten().collect();
        if let [.., before, closing] = steps[..]
            && closing.effect + 1 == self.chain.effects.len()
            && !self.chain.always_closes
            && self.chain.effects[before.effect].last_image_pass().is_some()
        {
            steps.pop();
        }
        steps
    }

    /// Of the image: as authored, and as it is shown.
    fn sizes(&self, quad: &DrawItem, draw: &EffectDraw) -> (UVec2, UVec2) {
        let Frame { view, list, reuse, .. } = self.frame;
        let authored = if quad.geometry.anchor() == ScreenAnchor::Screen {
            view.scene_area(list).size().max(UVec2::ONE)
        } else {
            draw.size
        };
        let (axes, chain) = (view.place(quad).matrix2, self.chain);
        let shown = (Vec2::new(axes.x_axis.length(), axes.y_axis.length()) - 0.01).ceil().as_uvec2();
        let shrinks = reuse == Reuse::On && chain.can_shrink && !chain.is_read && quad.geometry.projection().is_none();
        (authored, if shrinks { shown } else { authored })
    }

    /// How many steps at the start would give what they gave before. `None` if even the image before them differs.
    fn unchanged_steps(&self, old: &Causes, new: &Causes) -> Option<usize> {
        let is_scene_new = self.frame.below.is_none_or(|(_, has_changed)| has_changed);
        if old.start != new.start || old.echo != new.echo || (is_scene_new && new.start.0 == Fill::Behind) {
            return None;
        }
        let reads_news = |pass: &Pass| {
            let is_new = |input: &Input| match input {
                Input::Scene => is_scene_new,
                Input::Layer(_) => old.fills_of_sources != new.fills_of_sources,
                _ => false,
            };
            pass.inputs.iter().any(is_new)
                || (old.placement != new.placement && pass.supplies.iter().any(|supply| supply.follows_view()))
        };
        let is_unchanged =
            |(old, new): &(&StepDraw, &StepDraw)| old == new && !self.step(new).pass().is_some_and(reads_news);
        let count = old.steps.iter().zip(&new.steps).take_while(is_unchanged).count();
        // An effect that has gone from the end has left its image there.
        (count < new.steps.len() || count == old.steps.len()).then_some(count)
    }

    fn source(&self, input: Input) -> Option<&'a Layer> {
        let Input::Layer(layer) = input else { return None };
        self.others.get(&self.frame.art.scene.layers[layer].chain?)
    }
}

impl Layer {
    /// Runs all of `steps` but the last, from the kept image on if the steps before that are `unchanged`.
    fn fill(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: Job,
        index: usize,
        steps: &[&StepDraw],
        unchanged: Option<usize>,
    ) -> Result<()> {
        let (frame, before) = (job.frame, &steps[..steps.len() - 1]);
        let resumed = self.kept.take().filter(|&(count, _)| Some(count) <= unchanged);
        let (done, image) = resumed.unwrap_or((0, 0));
        self.current = image;
        if resumed.is_none() && !job.chain.effects[steps[0].effect].is_material {
            let quad = &frame.list.items[index];
            let is_all_below =
                quad.fill == Fill::Behind && quad.geometry.anchor() == ScreenAnchor::Screen && quad.tint == Vec4::ONE;
            if is_all_below && self.buffers.size() == frame.view.size && !job.chain.is_read {
                self.current = SCENE;
            } else {
                let image = whole_view(self.buffers.get(frame.art, encoder, job.chain, Key::Image(0))?);
                frame.draw_quads(&mut begin_pass(encoder, &image, CLEAR), index..index + 1);
            }
        }
        // Only between two effects is one image all that the later steps need.
        let keeps =
            (done..=unchanged.unwrap_or(0)).rfind(|&count| steps[count].step == 0).filter(|_| frame.reuse == Reuse::On);
        for count in done..steps.len() {
            self.kept = self.kept.or((keeps == Some(count)).then_some((count, self.current)));
            before.get(count).map(|step| self.run(encoder, job, step)).transpose()?;
        }
        self.fills += 1;
        Ok(())
    }

    fn kept_image(&self) -> usize {
        self.kept.map_or(SCENE, |(_, image)| image)
    }

    fn run(&mut self, encoder: &mut wgpu::CommandEncoder, job: Job, step: &StepDraw) -> Result<()> {
        if step.step == 0 {
            self.previous = self.current;
        }
        let pass = match *job.step(step) {
            Step::Draw(ref pass) => pass,
            Step::Swap(a, b) => return self.buffers.swap(job.frame.art, encoder, job.chain, step.effect, [a, b]),
        };
        let taken = [self.current, self.previous, self.kept_image()];
        let idle = (0..).find(|image| !taken.contains(image)).unwrap_or(0);
        let (key, load) =
            pass.target.map_or((Key::Image(idle), CLEAR), |target| (Key::Own(step.effect, target), wgpu::LoadOp::Load));
        let target = self.buffers.get(job.frame.art, encoder, job.chain, key)?.clone();
        if let Some(pipeline) = self.bind(encoder, job, step, Some(&target))? {
            self.bindings[&(step.effect, step.step)].draw(
                &mut begin_pass(encoder, &whole_view(&target), load),
                &pipeline,
                0..1,
            );
        }
        if pass.target.is_none() {
            self.current = idle;
        }
        Ok(())
    }

    /// With no `target`, for the scene.
    fn bind(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: Job,
        step: &StepDraw,
        target: Option<&wgpu::Texture>,
    ) -> Result<Option<wgpu::RenderPipeline>> {
        let (art, effect) = (job.frame.art, &job.chain.effects[step.effect]);
        let Some((pass, Ok(compiled))) = job.step(step).pass().map(|pass| (pass, &art.programs[pass.program])) else {
            return Ok(None);
        };
        for input in pass.inputs {
            if let Input::Buffer(buffer) = input {
                self.buffers.get(art, encoder, job.chain, Key::Own(step.effect, buffer))?;
            }
        }
        let program = &art.scene.programs[pass.program];
        let mut binding = self.bindings.remove(&(step.effect, step.step)).unwrap_or_default();
        // No texture may be read while it is drawn into.
        let input = |slot| match self.input(job, step, pass, slot) {
            (Some(texture), sampling) if Some(texture) != target => (slot, texture, sampling),
            (_, sampling) => (slot, art.gpu.blank(), sampling),
        };
        let mut rows = step.rows.clone();
        let size = |slot: usize| {
            let texture = input(slot).1;
            let key = match pass.inputs[slot] {
                Input::Current | Input::Previous => Some(Key::Image(0)),
                Input::Buffer(buffer) => Some(Key::Own(step.effect, buffer)),
                _ => None,
            };
            let own = UVec2::new(texture.width(), texture.height());
            let authored =
                key.filter(|_| texture != art.gpu.blank()).map(|key| self.buffers.authored_size(job.chain, key));
            (authored.unwrap_or(own), texture.mip_level_count())
        };
        job.placement.complete(&mut rows, (program, pass), target.is_none(), size);
        binding.update(
            &art.gpu,
            &compiled.layout,
            &rows,
            &program.slots.iter().copied().map(input).collect::<Vec<_>>(),
        );
        self.bindings.insert((step.effect, step.step), binding);
        let destination =
            if target.is_some() { Destination::off_screen(effect, pass) } else { Destination::Scene(job.chain.blend) };
        Ok(compiled.pipelines.get(&destination).cloned())
    }

    fn input<'a>(
        &'a self,
        job: Job<'a>,
        step: &StepDraw,
        pass: &Pass,
        slot: usize,
    ) -> (Option<&'a wgpu::Texture>, Sampling) {
        let (art, framebuffer) = (job.frame.art, job.frame.below.map(|(sheet, _)| &sheet.texture));
        let image = |index| {
            (if index == SCENE { framebuffer } else { self.buffers.find(Key::Image(index)) }, job.chain.sampling)
        };
        match pass.inputs[slot] {
            Input::Nothing => (None, Sampling::SMOOTH),
            Input::Previous if step.step > 0 => image(self.previous),
            Input::Current | Input::Previous => image(self.current),
            Input::Buffer(buffer) => {
                let clamp = !job.chain.effects[step.effect].buffers[buffer].repeats;
                (self.buffers.find(Key::Own(step.effect, buffer)), Sampling { clamp, ..Sampling::SMOOTH })
            }
            Input::Texture(texture) => {
                let page = step.pages.iter().find(|(known, _)| *known == texture).map_or(0, |&(_, page)| page);
                (Some(art.textures[texture].page_texture(page)), art.scene.textures[texture].sampling)
            }
            Input::Scene => (framebuffer, Sampling::SMOOTH),
            input @ Input::Layer(layer) => {
                let sampling =
                    art.scene.layers[layer].chain.map_or(Sampling::SMOOTH, |chain| art.scene.chains[chain].sampling);
                (job.source(input).and_then(|source| source.buffers.find(Key::Image(source.current))), sampling)
            }
        }
    }
}
