//! One layer's effect chain in one frame: which of its steps run, and at what size.

use std::collections::HashMap;

use glam::{UVec2, Vec2, Vec4};
use walld_scene::{DrawItem, EffectChain, EffectDraw, EffectStep, PassInput, ScreenAnchor, StepDraw};

use super::state::ChainState;
use super::uniforms::Placement;
use crate::draw::context::{FrameContext, Reuse};
use crate::draw::quads::QuadRenderer;

/// In pixels. It keeps rounding from adding a row or a column to the size that a layer is shown at.
const SIZE_TOLERANCE: f32 = 0.01;
/// The pixels of an image on a mesh do not fall on those of the output, so it needs more of them to stay as sharp.
const MESH_OVERSAMPLING: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct ChainJob<'a> {
    pub context: FrameContext<'a>,
    /// Draws the image that the chain starts from.
    pub quads: &'a QuadRenderer,
    /// The position of `item` in the draw list.
    pub index: usize,
    pub item: &'a DrawItem,
    pub draw: &'a EffectDraw,
    pub chain: &'a EffectChain,
    pub placement: Placement,
    other_chains: &'a HashMap<usize, ChainState>,
}

impl<'a> ChainJob<'a> {
    /// `draw` holds the effects of the item at `index`.
    pub fn new(
        context: FrameContext<'a>,
        quads: &'a QuadRenderer,
        index: usize,
        draw: &'a EffectDraw,
        other_chains: &'a HashMap<usize, ChainState>,
    ) -> Self {
        let item = &context.list.items[index];
        let chain = &context.resources.scene.chains[draw.chain];
        let placement = Placement::new(context.viewport, item, draw);
        Self { context, quads, index, item, draw, chain, placement, other_chains }
    }

    pub fn step(&self, step: &StepDraw) -> &'a EffectStep {
        &self.chain.effects[step.effect].steps[step.step]
    }

    /// Returns the steps without the effects that the driver refused, and without the composite pass if the pass before
    /// it can draw into the frame instead.
    pub fn runnable_steps(&self) -> Vec<&'a StepDraw> {
        let programs = &self.context.resources.programs;
        let is_runnable = |steps: &&[StepDraw]| {
            self.chain.effects[steps[0].effect].passes().all(|pass| programs[pass.program].is_ok())
        };
        let mut steps: Vec<_> =
            self.draw.steps.chunk_by(|a, b| a.effect == b.effect).filter(is_runnable).flatten().collect();
        if let [.., before, last] = steps[..]
            && last.effect + 1 == self.chain.effects.len()
            && !self.chain.needs_composite_pass
            && self.chain.effects[before.effect].last_image_pass().is_some()
        {
            steps.pop();
        }
        steps
    }

    /// Returns how many of the runnable `steps` come before those that draw into the frame.
    pub fn offscreen_count(&self, steps: &[&StepDraw]) -> usize {
        let draws_image = |step: &StepDraw| self.step(step).pass().is_some_and(|pass| pass.target.is_none());
        let is_in_last_effect = |step: &StepDraw| step.effect + 1 == self.chain.effects.len();
        let of_last_effect = steps.iter().rev().take_while(|step| is_in_last_effect(step) && draws_image(step)).count();
        steps.len() - of_last_effect.max(steps.last().is_some_and(|step| draws_image(step)).into())
    }

    /// Returns the size that the shaders are told the layer's image has.
    pub fn authored_size(&self) -> UVec2 {
        if self.is_fullscreen() {
            self.context.viewport.scene_area(self.context.list).size().max(UVec2::ONE)
        } else {
            self.draw.size
        }
    }

    /// Returns the size that the layer is shown at, or its authored size if the image must not shrink.
    pub fn needed_size(&self) -> UVec2 {
        let may_shrink = self.context.reuse == Reuse::On
            && self.chain.can_downscale
            && !self.chain.is_sampled
            && self.item.geometry.projection().is_none_or(|projection| projection.row(3) == Vec4::W);
        if !may_shrink {
            return self.authored_size();
        }
        let axes = self.context.viewport.item_to_pixels(self.item).matrix2;
        let margin = if self.item.geometry.projection().is_some() { MESH_OVERSAMPLING } else { 1.0 };
        (Vec2::new(axes.x_axis.length(), axes.y_axis.length()) * margin - SIZE_TOLERANCE).ceil().as_uvec2()
    }

    pub fn is_fullscreen(&self) -> bool {
        self.item.geometry.anchor() == ScreenAnchor::Screen
    }

    /// Returns the chain of the layer that `input` reads, if it reads a layer.
    pub fn source_chain(&self, input: PassInput) -> Option<&'a ChainState> {
        let PassInput::Layer(layer) = input else { return None };
        self.other_chains.get(&self.context.resources.scene.layers[layer].chain?)
    }
}
