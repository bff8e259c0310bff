//! Gives each segment but the last a render target, and caches as many of those as memory allows.

use std::collections::BTreeMap;

use walld_scene::ItemId;

use super::context::{FrameContext, Reuse};
use crate::gpu::{RenderTarget, format};
use crate::plan::Segment;

/// The memory that the cached targets of one output may take. One target is cached in any case.
const MAX_CACHED_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub struct SegmentTargets {
    /// Keyed by `Segment::end_id`.
    cached: BTreeMap<ItemId, RenderTarget>,
    /// The segments that are not cached alternate between these two.
    scratch: [Option<RenderTarget>; 2],
}

pub struct AssignedTarget {
    pub target: RenderTarget,
    /// Whether the target still holds its segment from the previous frame.
    pub is_cached: bool,
}

impl SegmentTargets {
    /// Returns a target for each of `segments`. The lowest segments are the ones that are cached.
    pub fn assign(&mut self, context: FrameContext, segments: &[Segment], frame: &RenderTarget) -> Vec<AssignedTarget> {
        let format = context.resources.frame_format;
        let size = context.viewport.size;
        let create = || frame.sibling(&context.resources.gpu);
        let max_cached = match context.reuse {
            Reuse::On => (MAX_CACHED_BYTES / format::texture_bytes(format.color, size)).max(1) as usize,
            Reuse::Off => 0,
        };
        let is_wanted = |end_id: ItemId| segments.iter().take(max_cached).any(|segment| segment.end_id == end_id);
        let mut unused: Vec<_> =
            self.cached.extract_if(.., |&end_id, _| !is_wanted(end_id)).map(|(_, target)| target).collect();

        let assign = |(index, segment): (usize, &Segment)| {
            if index >= max_cached {
                let target = self.scratch[index % 2].get_or_insert_with(create).clone();
                return AssignedTarget { target, is_cached: false };
            }
            let is_cached = self.cached.contains_key(&segment.end_id);
            let target = self.cached.entry(segment.end_id).or_insert_with(|| unused.pop().unwrap_or_else(create));
            AssignedTarget { target: target.clone(), is_cached }
        };
        segments.iter().enumerate().map(assign).collect()
    }
}
