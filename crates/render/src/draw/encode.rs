//! Records a frame: draws each segment of the draw list into its target, within the damage.

use std::ops::Range;

use anyhow::Result;
use walld_base::rect::Rect;
use walld_scene::{Depth, DrawList, Fill};
use wgpu::LoadOp;

use super::context::{FrameContext, Reuse, SceneBelow};
use super::effects::EffectRenderer;
use super::layer_cache::{LayerCache, LayerGroup};
use super::particles::ParticleRenderer;
use super::quads::QuadRenderer;
use super::shaders::ShaderRenderer;
use super::targets::SegmentTargets;
use crate::gpu::{CLEAR_TRANSPARENT, RenderTarget, set_scissor};
use crate::plan::{Damage, ItemExtent, Segment};

/// Holds the renderers and caches that one output has for one scene.
#[derive(Default)]
pub struct FrameEncoder {
    targets: SegmentTargets,
    layer_cache: LayerCache,
    quads: QuadRenderer,
    shaders: ShaderRenderer,
    effects: EffectRenderer,
    particles: ParticleRenderer,
}

#[derive(Clone, Copy)]
struct SegmentJob<'a> {
    segment: &'a Segment,
    target: &'a RenderTarget,
    damage: &'a Damage,
    clears_depth: bool,
}

/// A damaged rectangle within the scene's area.
struct Region {
    rect: Rect,
    /// The index of the segment's topmost item that covers `rect`. Nothing under that item needs drawing.
    occluder: Option<usize>,
}

impl FrameEncoder {
    /// Records the passes that draw `segments`. The last segment goes into `frame`.
    pub fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        context: FrameContext,
        segments: &[Segment],
        frame: &RenderTarget,
    ) -> Result<()> {
        let Some((_, lower)) = segments.split_last() else { return Ok(()) };
        self.quads.upload(context);
        self.layer_cache.begin_frame(context);
        self.particles.begin_frame(context);
        self.shaders.prepare(encoder, context, self.effects.bytes())?;
        self.effects.begin_frame(encoder, context, &self.quads, self.shaders.bytes())?;

        let targets = self.targets.assign(context, lower, frame);
        let everything = Damage::of(context.viewport.rect());
        let lower_targets = targets.iter().map(|assigned| (&assigned.target, assigned.is_cached));
        let mut jobs: Vec<_> = segments
            .iter()
            .zip(lower_targets.chain([(frame, true)]))
            .map(|(segment, (target, is_cached))| {
                let damage = if is_cached && context.is_incremental { &segment.damage } else { &everything };
                SegmentJob { segment, target, damage, clears_depth: false }
            })
            .collect();
        share_depth(&mut jobs, context.list);
        let mut below = None;
        for job in jobs {
            self.encode_segment(encoder, FrameContext { below, ..context }, job)?;
            below = Some(SceneBelow { target: job.target, has_changed: !job.segment.damage.is_empty() });
        }
        Ok(())
    }

    /// Makes every effect run again in the next frame.
    pub fn invalidate_effects(&mut self) {
        self.effects.invalidate();
    }

    #[cfg(test)]
    pub fn effects(&self) -> &EffectRenderer {
        &self.effects
    }

    /// Redraws `damage` in `target`, so that the target holds the scene up to the end of `segment`.
    fn encode_segment(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        context: FrameContext,
        SegmentJob { segment, target, damage, clears_depth }: SegmentJob,
    ) -> Result<()> {
        let groups = if context.reuse == Reuse::On && !damage.is_empty() {
            self.layer_cache.find_groups(context, segment)
        } else {
            Vec::new()
        };
        self.prepare_items(encoder, context, segment, &groups, damage)?;
        if damage.is_empty() {
            return Ok(());
        }
        for group in groups.iter().filter(|group| !group.is_cached) {
            let pass = &mut group.target.begin_pass(encoder, CLEAR_TRANSPARENT, false);
            self.draw_items(pass, context, group.items.clone(), context.viewport.rect());
        }

        let regions = find_regions(context, segment, damage);
        let is_full_redraw = damage.is_exactly(context.viewport.rect());
        let mut load = LoadOp::Load;
        let mut needs_background = context.below.is_none();
        let is_covered = regions.iter().all(|region| region.occluder.is_some());
        if let Some(below) = context.below.filter(|_| !is_covered) {
            for &rect in damage.rects() {
                target.copy_from(encoder, below.target, rect);
            }
        } else if is_full_redraw && damage.is_exactly(context.viewport.scene_area(context.list)) {
            let [r, g, b] = context.viewport.background(&context.resources.scene, context.list).as_dvec3().to_array();
            // Some opaque passes write no alpha, which only a frame that has been drawn before has already.
            if !(is_covered && segment.is_last() && context.is_incremental) {
                load = LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 });
            }

            needs_background = false;
        } else if is_full_redraw {
            // This draws the bars around the scene.
            load = LoadOp::Clear(wgpu::Color::BLACK);
        }

        let pass = &mut target.begin_pass(encoder, load, clears_depth);
        for Region { rect, occluder } in regions {
            set_scissor(pass, rect);
            if needs_background && occluder.is_none() {
                self.quads.draw_background(pass, context);
            }
            let visible_items = occluder.unwrap_or(segment.items.start)..segment.items.end;
            self.draw_items_and_groups(pass, context, visible_items, rect, &groups);
        }
        if segment.is_last() && context.viewport.fade < 1.0 {
            for &rect in damage.rects() {
                set_scissor(pass, rect);
                self.quads.draw_fade(pass, context);
            }
        }
        Ok(())
    }

    /// Runs the effects and uploads the sprites of the items that will be drawn, or that other layers read.
    fn prepare_items(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        context: FrameContext,
        segment: &Segment,
        groups: &[LayerGroup],
        damage: &Damage,
    ) -> Result<()> {
        for index in segment.items.clone() {
            let item = &context.list.items[index];
            let will_be_drawn = match groups.iter().find(|group| group.items.contains(&index)) {
                Some(group) => !group.is_cached,
                None => damage.intersects(item.bounds(context.viewport)),
            };
            if will_be_drawn || context.resources.scene.is_sampled(item) {
                self.effects.prepare(encoder, context, &self.quads, index)?;
                self.particles.prepare(context, item);
            }
        }
        Ok(())
    }

    /// Draws `items` within `rect`, which is the pass's scissor, with each group's image in place of its members.
    fn draw_items_and_groups(
        &self,
        pass: &mut wgpu::RenderPass,
        context: FrameContext,
        items: Range<usize>,
        rect: Rect,
        groups: &[LayerGroup],
    ) {
        let mut next = items.start;
        for group in groups.iter().filter(|group| group.items.end > items.start) {
            self.draw_items(pass, context, next..group.items.start, rect);
            if let Some(part) = group.bounds.intersection(rect) {
                set_scissor(pass, part);
                self.quads.composite(pass, context, group.target.color());
                set_scissor(pass, rect);
            }
            next = group.items.end;
        }
        self.draw_items(pass, context, next..items.end, rect);
    }

    /// Draws those of `items` that touch `rect`. Consecutive quads that are alike share a draw call.
    fn draw_items(&self, pass: &mut wgpu::RenderPass, context: FrameContext, items: Range<usize>, rect: Rect) {
        let FrameContext { resources, list, viewport, .. } = context;
        let mut batch = 0..0;
        for index in items.filter(|&index| list.items[index].bounds(viewport).intersection(rect).is_some()) {
            let item = &list.items[index];
            if batch.end == index && !batch.is_empty() && QuadRenderer::can_batch(&list.items[batch.start], item) {
                batch.end += 1;
                continue;
            }
            self.quads.draw_batch(pass, context, std::mem::take(&mut batch));
            match (&item.effects, &item.fill) {
                (Some(draw), _) => self.effects.draw(pass, resources, draw),
                (None, Fill::Shader(inputs)) => self.shaders.draw(pass, &resources.shaders[inputs.shader], item),
                (None, Fill::Materials) => self.particles.draw(pass, resources, item),
                (None, _) => batch = index..index + 1,
            }
        }
        self.quads.draw_batch(pass, context, batch);
    }
}

/// The depth buffer is not cached, so all segments from the first that uses it to the last must redraw the same pixels.
fn share_depth(jobs: &mut [SegmentJob], list: &DrawList) {
    let uses_depth =
        |job: &SegmentJob| list.items[job.segment.items.clone()].iter().any(|item| item.state.depth != Depth::Off);
    let Some((first, last)) = jobs.iter().position(uses_depth).zip(jobs.iter().rposition(uses_depth)) else { return };
    // The damage of a segment holds that of all below it.
    let widest = jobs[first..=last].iter().map(|job| job.damage).max_by_key(|damage| damage.area());
    jobs[first].clears_depth = true;
    for job in &mut jobs[first..=last] {
        job.damage = widest.unwrap_or(job.damage);
    }
}

fn find_regions(context: FrameContext, segment: &Segment, damage: &Damage) -> Vec<Region> {
    let FrameContext { resources, list, viewport, .. } = context;
    let scene_area = viewport.scene_area(list);
    let region = |rect| {
        let occluder = match context.reuse {
            Reuse::On => segment.items.clone().rfind(|&index| list.items[index].covers(rect, viewport, resources)),
            Reuse::Off => None,
        };
        Region { rect, occluder }
    };
    damage.rects().iter().filter_map(|rect| rect.intersection(scene_area)).map(region).collect()
}
