//! Cuts a draw list into segments, and finds the pixels that each segment changes.
//!
//! A segment ends before an item that reads the scene, and before the lowest item that has changed recently. The image
//! at the end of each segment is cached, so whatever lies under a change is copied and not drawn again.

use std::collections::BTreeMap;
use std::ops::Range;

use walld_base::rect::Rect;
use walld_scene::{DrawItem, DrawList, Fill, ItemId, Scene};

use super::damage::Damage;
use super::extent::ItemExtent;
use crate::viewport::Viewport;

/// An item counts as static again once it has not changed in this many changed frames.
const STATIC_AFTER_FRAMES: u32 = 120;
/// Stands for the id of the item after the last.
const END_OF_LIST: ItemId = ItemId::MAX;

/// Consecutive items of a draw list that are drawn into one render target.
pub struct Segment {
    /// Indices into the draw list.
    pub items: Range<usize>,
    /// The ids of the segment's items are below this one. It identifies the segment from frame to frame.
    pub end_id: ItemId,
    /// Where the image at the segment's end differs from the previous frame's.
    pub damage: Damage,
}

impl Segment {
    pub fn is_last(&self) -> bool {
        self.end_id == END_OF_LIST
    }
}

/// An item that has appeared, disappeared or changed.
struct Change {
    id: ItemId,
    bounds: Rect,
}

/// The item that a segment ends before.
struct Boundary {
    index: usize,
    id: ItemId,
}

/// Compares the consecutive draw lists of one output.
#[derive(Default)]
pub struct DamageTracker {
    /// Counts the changed frames since the last full redraw.
    frame: u32,
    /// The items that have changed recently, each with the frame of its last change.
    dynamic_items: BTreeMap<ItemId, u32>,
}

impl DamageTracker {
    /// Returns the segments of `new`, of which there is at least one. `old` is `None` for a full redraw.
    pub fn plan(&mut self, scene: &Scene, viewport: &Viewport, old: Option<&DrawList>, new: &DrawList) -> Vec<Segment> {
        let area = viewport.scene_area(new);
        let mut damage = Damage::default();
        let changes = match old {
            Some(old) if old.clear_color == new.clear_color => find_changes(scene, viewport, old, new),
            _ => {
                *self = Self::default();
                damage.add_clipped(area, area);
                Vec::new()
            }
        };
        self.record(&changes);

        let mut changes = changes.into_iter().peekable();
        let mut segments = Vec::new();
        let mut start = 0;
        for end in self.boundaries(new) {
            if !segments.is_empty()
                && let Some(first) = new.items[start..end.index].first()
                && first.reads_framebuffer()
            {
                propagate_damage(&mut damage, scene, first, first.bounds(viewport), area);
            }
            while let Some(change) = changes.next_if(|change| change.id < end.id) {
                damage.add_clipped(change.bounds, area);
            }
            segments.push(Segment { items: start..end.index, end_id: end.id, damage: damage.clone() });
            start = end.index;
        }
        segments
    }

    /// Returns whether an item has not changed recently. Always false until two different frames have been compared.
    pub fn is_static(&self, id: ItemId) -> bool {
        self.frame > 0 && !self.dynamic_items.contains_key(&id)
    }

    fn record(&mut self, changes: &[Change]) {
        if changes.is_empty() {
            return;
        }
        // The count skips 0 when it wraps.
        self.frame = self.frame % u32::MAX + 1;
        self.dynamic_items.extend(changes.iter().map(|change| (change.id, self.frame)));
        self.dynamic_items.retain(|_, changed_in| self.frame.wrapping_sub(*changed_in) < STATIC_AFTER_FRAMES);
    }

    fn boundaries(&self, list: &DrawList) -> Vec<Boundary> {
        let readers = list.items.iter().enumerate().filter(|(_, item)| item.reads_framebuffer());
        let mut boundaries: Vec<_> = readers.map(|(index, item)| Boundary { index, id: item.id }).collect();
        boundaries.push(Boundary { index: list.items.len(), id: END_OF_LIST });

        if let Some(&lowest_dynamic) = self.dynamic_items.keys().next() {
            let index = list.items.partition_point(|item| item.id < lowest_dynamic);
            let position = boundaries.partition_point(|boundary| boundary.index < index);
            let start = boundaries[..position].last().map_or(0, |previous| previous.index);
            // A flat colour is drawn as fast as it is copied.
            let is_worth_caching =
                list.items[start..index].iter().any(|item| item.fill != Fill::Solid || item.effects.is_some());
            if is_worth_caching && boundaries[position].index != index {
                boundaries.insert(position, Boundary { index, id: lowest_dynamic });
            }
        }
        boundaries
    }
}

/// Returns the changes from `old` to `new`, sorted by id.
fn find_changes(scene: &Scene, viewport: &Viewport, old: &DrawList, new: &DrawList) -> Vec<Change> {
    let change_of = |item: &DrawItem| Change { id: item.id, bounds: item.damage_bounds(viewport) };
    let mut changes = Vec::new();
    let mut has_source_changed = false;
    old.for_each_difference(new, |item| {
        has_source_changed |= scene.is_sampled(item);
        changes.push(change_of(item));
    });
    // A layer that other layers read, and that reads the scene, may change with any item.
    let source_reads_scene = || new.items.iter().any(|item| scene.is_sampled(item) && item.reads_framebuffer());
    if has_source_changed || (source_reads_scene() && old.items != new.items) {
        let readers = new.items.iter().filter(|item| item.effects.as_ref().is_some_and(|draw| draw.reads_layers));
        changes.extend(readers.map(change_of));
        changes.sort_by_key(|change| change.id);
    }
    changes
}

/// Adds the pixels of `reader`, an item that reads the scene, which change because of the damage under it.
fn propagate_damage(damage: &mut Damage, scene: &Scene, reader: &DrawItem, bounds: Rect, scene_area: Rect) {
    let Some(clip) = bounds.intersection(scene_area) else { return };
    let effects = reader.effects.as_ref();
    // Otherwise the item only copies what lies behind it, which filtering extends by a pixel.
    let samples_anywhere = effects.is_none_or(|draw| draw.reads_framebuffer);
    let reach = effects.and_then(|draw| scene.chains[draw.chain].sample_radius);
    let below = damage.clone();
    for rect in below.rects() {
        if samples_anywhere || rect.grown(1).intersection(bounds).is_some() {
            damage.add_clipped(reach.map_or(bounds, |reach| rect.grown(reach)), clip);
        }
    }
}
