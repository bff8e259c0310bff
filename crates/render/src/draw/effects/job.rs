//! One layer's effect chain in one frame: which of its steps run, and at what size.

use std::collections::HashMap;

use glam::{Affine2, UVec2, Vec2, Vec4};
use walld_base::rect::Rect;
use walld_scene::{DrawItem, EffectChain, EffectDraw, EffectStep, PassInput, ScreenAnchor, StepDraw};

use super::state::ChainState;
use super::uniforms::Placement;
use crate::draw::context::{FrameContext, Reuse};
use crate::draw::quads::QuadRenderer;

/// In pixels. It keeps rounding from adding a row or a column to the size that a layer is shown at.
const SIZE_TOLERANCE: f32 = 0.01;
/// An image whose pixels do not fall on those of the output needs more of them to stay as sharp.
const OVERSAMPLING: f32 = 1.5;
/// An image that takes less than this share of the output costs little, and gets even more.
const SMALL_SHARE: f32 = 1.0 / 32.0;
const SMALL_OVERSAMPLING: f32 = 2.0;

/// A masked pass draws at most this many rectangles. Unless they leave enough of the image out, it draws all of that.
const MAX_ACTIVE_AREAS: usize = 32;
const MAX_ACTIVE_SHARE: f32 = 0.8;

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
        let to_pixels = self.context.viewport.item_to_pixels(self.item);
        let shown = Vec2::new(to_pixels.matrix2.x_axis.length(), to_pixels.matrix2.y_axis.length());

        let margin = if self.item.geometry.projection().is_none() && is_on_whole_pixels(to_pixels) {
            1.0
        } else if shown.element_product() < SMALL_SHARE * self.context.viewport.rect().area() as f32 {
            SMALL_OVERSAMPLING
        } else {
            OVERSAMPLING
        };
        (shown * margin - SIZE_TOLERANCE).ceil().as_uvec2()
    }

    /// Returns the parts of an image of `size` that a step can change, if they are known and leave much of it out.
    pub fn active_areas(&self, step: &StepDraw, size: UVec2) -> Option<Vec<Rect>> {
        let cells = self.context.tracker.masks.active_cells(self.draw, step, size)?;
        let whole = Rect::from_size(size);
        let areas = cells.to_pixels(Affine2::from_scale(size.as_vec2()), 1.0, MAX_ACTIVE_AREAS);
        let areas: Vec<_> = areas.filter_map(|area| area.intersection(whole)).collect();
        let share = areas.iter().map(|area| area.area()).sum::<u64>() as f32 / whole.area() as f32;
        (share < MAX_ACTIVE_SHARE).then_some(areas)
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

fn is_on_whole_pixels(to_pixels: Affine2) -> bool {
    let is_upright = to_pixels.matrix2.x_axis.y == 0.0 && to_pixels.matrix2.y_axis.x == 0.0;
    is_upright && to_pixels.to_cols_array().iter().all(|number| (number - number.round()).abs() < SIZE_TOLERANCE)
}
