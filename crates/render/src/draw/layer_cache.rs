//! Finds runs of items that are cheaper to draw into a target of their own, and to composite as one image.

use std::ops::Range;

use glam::Vec2;
use walld_base::rect::Rect;
use walld_scene::{Blend, Depth, DrawItem, ItemId, SpriteBatch};

use super::context::FrameContext;
use crate::gpu::RenderTarget;
use crate::plan::{ItemExtent, Segment, UPSCALE_MARGIN};
use crate::viewport::Viewport;

/// How many times a run must cover its own bounds before compositing it is cheaper than drawing it.
const MIN_OVERDRAW: f32 = 1.5;
/// A texture that is shown at this many pixels per texel, or more, loses nothing at half resolution.
const MIN_MAGNIFICATION: f32 = 2.0;
/// The most groups of each kind that one output has.
const MAX_GROUPS: usize = 4;

/// Consecutive items that are composited as one image.
pub struct LayerGroup {
    /// Indices into the draw list.
    pub items: Range<usize>,
    pub bounds: Rect,
    pub target: RenderTarget,
    /// Whether the target holds the items from an earlier frame.
    pub is_cached: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum GroupKind {
    /// Layers that lie over a change, but do not change themselves. They are drawn once.
    Static,
    /// Particles that are large and blurred, such as fog.
    HalfResolution,
}

/// An item that may join a group.
#[derive(Clone, Copy)]
struct Candidate {
    kind: GroupKind,
    /// The number of pixels that drawing the item shades.
    pixels: f32,
}

struct StaticGroup {
    /// The ids of the members, in rising order.
    ids: Vec<ItemId>,
    target: RenderTarget,
}

#[derive(Default)]
pub struct LayerCache {
    static_groups: Vec<StaticGroup>,
    half_resolution_targets: Vec<RenderTarget>,
    /// How many of `half_resolution_targets` this frame has taken.
    half_resolution_used: usize,
}

impl LayerCache {
    /// Drops the groups that have a member which has changed or disappeared.
    pub fn begin_frame(&mut self, context: FrameContext) {
        let is_unchanged = |&id: &ItemId| context.contains_item(id) && context.tracker.is_static(id);
        self.static_groups.retain(|group| group.ids.iter().all(is_unchanged));
        self.half_resolution_used = 0;
    }

    pub fn find_groups(&mut self, context: FrameContext, segment: &Segment) -> Vec<LayerGroup> {
        // A segment without damage will not be drawn again soon, so caching its layers would gain nothing.
        let may_cache = !segment.damage.is_empty();
        let candidates: Vec<_> =
            context.list.items[segment.items.clone()].iter().map(|item| candidate(context, item, may_cache)).collect();
        let kind = |candidate: &Option<Candidate>| candidate.map(|candidate| candidate.kind);

        let mut groups = Vec::new();
        let mut start = segment.items.start;
        for run in candidates.chunk_by(|a, b| kind(a) == kind(b)) {
            let items = start..start + run.len();
            start = items.end;
            let Some(kind) = kind(&run[0]) else { continue };
            let members = &context.list.items[items.clone()];
            let bounds = members.iter().map(|item| item.bounds(context.viewport)).fold(Rect::default(), Rect::union);
            let pixels: f32 = run.iter().flatten().map(|candidate| candidate.pixels).sum();
            if pixels > MIN_OVERDRAW * bounds.area() as f32 {
                let assigned = match kind {
                    GroupKind::Static => self.static_target(context, members),
                    GroupKind::HalfResolution => self.half_resolution_target(context).map(|target| (target, false)),
                };
                if let Some((target, is_cached)) = assigned {
                    groups.push(LayerGroup { items, bounds: bounds.grown(UPSCALE_MARGIN), target, is_cached });
                }
            }
        }
        groups
    }

    /// Returns the target for `members`, and whether it holds them already. `None` if there are too many groups.
    fn static_target(&mut self, context: FrameContext, members: &[DrawItem]) -> Option<(RenderTarget, bool)> {
        let ids: Vec<_> = members.iter().map(|item| item.id).collect();
        // A group that has only some of these members has been superseded.
        self.static_groups
            .retain(|group| group.ids == ids || group.ids.iter().all(|id| ids.binary_search(id).is_err()));
        if let Some(group) = self.static_groups.iter().find(|group| group.ids == ids) {
            return Some((group.target.clone(), true));
        }
        if self.static_groups.len() >= MAX_GROUPS {
            return None;
        }
        let resources = context.resources;
        let target = RenderTarget::new(&resources.gpu, resources.frame_format, context.viewport.size);
        self.static_groups.push(StaticGroup { ids, target: target.clone() });
        Some((target, false))
    }

    /// Returns `None` if there are too many groups.
    fn half_resolution_target(&mut self, context: FrameContext) -> Option<RenderTarget> {
        let index = self.half_resolution_used;
        if index >= MAX_GROUPS {
            return None;
        }
        if index == self.half_resolution_targets.len() {
            let resources = context.resources;
            let size = (context.viewport.size + 1) / 2;
            self.half_resolution_targets.push(RenderTarget::new(&resources.gpu, resources.frame_format, size));
        }
        self.half_resolution_used += 1;
        Some(self.half_resolution_targets[index].clone())
    }
}

fn candidate(context: FrameContext, item: &DrawItem, may_cache: bool) -> Option<Candidate> {
    // An opaque pass writes no alpha, so it would leave a hole in the group's image.
    let has_opaque_pass = item
        .effects
        .as_ref()
        .map(|draw| &context.resources.scene.chains[draw.chain])
        .is_some_and(|chain| chain.frame_passes().any(|pass| chain.frame_state(pass).blend == Blend::Opaque));
    if item.reads_framebuffer() || has_opaque_pass || item.state.depth != Depth::Off {
        return None;
    }
    if let Some(batches) = item.geometry.sprites() {
        let pixels = batches.iter().map(|batch| blurred_pixels(context, batch)).sum::<Option<f32>>()?;
        return Some(Candidate { kind: GroupKind::HalfResolution, pixels });
    }
    if !may_cache || !context.tracker.is_static(item.id) {
        return None;
    }
    let pixels = if item.is_shown() { item.bounds(context.viewport).area() as f32 } else { 0.0 };
    Some(Candidate { kind: GroupKind::Static, pixels })
}

/// Returns the number of pixels that a batch shades, or `None` if any of its sprites is sharp.
fn blurred_pixels(context: FrameContext, SpriteBatch { material, sprites }: &SpriteBatch) -> Option<f32> {
    if material.sampling.nearest || material.cutout.is_some() || material.blend == Blend::Opaque {
        return None;
    }
    let min_size = context.resources.scene.textures[material.texture].size * MIN_MAGNIFICATION;
    sprites.iter().map(|sprite| sprite_pixels(context.viewport, sprite.corners, min_size)).sum()
}

/// Returns the number of pixels that a sprite shades, or `None` if it is smaller than `min_size` pixels.
fn sprite_pixels(viewport: &Viewport, corners: [Vec2; 4], min_size: Vec2) -> Option<f32> {
    let corners = corners.map(|corner| corner * viewport.scale + viewport.offset);
    let size = Vec2::new(corners[0].distance(corners[1]), corners[0].distance(corners[2]));
    let [top_left, top_right, bottom_left, bottom_right] =
        corners.map(|corner| corner.clamp(Vec2::ZERO, viewport.size.as_vec2()));
    size.cmpge(min_size).all().then(|| (bottom_right - top_left).perp_dot(bottom_left - top_right).abs() / 2.0)
}
