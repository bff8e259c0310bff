//! Cuts a draw list into segments, and finds the pixels that each segment changes.
//!
//! A segment ends before an item that reads the scene, before the lowest item that has changed recently, and before a
//! wide change that lies over masked effects. The image at the end of each segment is cached, so whatever lies under a
//! change is copied and not drawn again.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::Vec2;
use walld_base::rect::Rect;
use walld_scene::{DrawItem, DrawList, Fill, ItemId, Scene};

use super::damage::Damage;
use super::extent::ItemExtent;
use super::masks::MaskedPasses;
use crate::resources::GpuResources;
use crate::viewport::Viewport;

/// An item counts as static again once it has not changed in this many changed frames.
const STATIC_AFTER_FRAMES: u32 = 120;
/// The damage of a frame has between these many rectangles at most.
const RECT_LIMITS: [usize; 2] = [12, 48];
/// Within those limits, the items and the sprites of a frame are drawn this many times in all.
const MAX_DRAWS: usize = 8000;
/// Up to this many sprites in a frame are each damage of their own. More would fill the box around them anyway.
const MAX_SEPARATE_SPRITES: usize = 600;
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
    /// Those of them that have last changed only where their masks are painted.
    masked_items: BTreeSet<ItemId>,
    pub masks: MaskedPasses,
}

impl DamageTracker {
    /// Returns the segments of `new`, of which there is at least one. `old` is `None` for a full redraw.
    pub fn plan(
        &mut self,
        resources: &GpuResources,
        viewport: &Viewport,
        old: Option<&DrawList>,
        new: &DrawList,
    ) -> Vec<Segment> {
        let scene = &*resources.scene;
        let area = viewport.scene_area(new);
        let sprite_count: usize = new
            .items
            .iter()
            .filter_map(|item| item.geometry.sprites())
            .flat_map(|batches| batches.iter())
            .map(|batch| batch.sprites.len())
            .sum();
        let max_rects = (MAX_DRAWS / (new.items.len() + sprite_count + 1)).clamp(RECT_LIMITS[0], RECT_LIMITS[1]);
        let mut damage = Damage::default();
        let changes = match old {
            Some(old) if old.clear_color == new.clear_color => {
                self.find_changes(resources, viewport, [old, new], sprite_count <= MAX_SEPARATE_SPRITES)
            }
            _ => {
                *self = Self { masks: std::mem::take(&mut self.masks), ..Self::default() };
                damage.extend([area], area, max_rects);
                Vec::new()
            }
        };
        self.record(&changes);

        let mut changes = changes.into_iter().peekable();
        let mut segments = Vec::new();
        let mut start = 0;
        for end in self.boundaries(new, viewport) {
            if !segments.is_empty()
                && let Some(first) = new.items[start..end.index].first()
                && first.reads_framebuffer()
            {
                damage.extend(spread_damage(&damage, scene, first, first.bounds(viewport)), area, max_rects);
            }
            let own_changes = std::iter::from_fn(|| changes.next_if(|change| change.id < end.id));
            damage.extend(own_changes.map(|change| change.bounds), area, max_rects);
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
        self.masked_items.retain(|id| self.dynamic_items.contains_key(id));
    }

    fn boundaries(&self, list: &DrawList, viewport: &Viewport) -> Vec<Boundary> {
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
        if let Some(index) = self.wide_change_over_masks(list, viewport)
            && let Err(position) = boundaries.binary_search_by_key(&index, |boundary| boundary.index)
        {
            boundaries.insert(position, Boundary { index, id: list.items[index].id });
        }
        boundaries
    }

    /// Returns the first item, such as falling snow, that would make masked effects under it run on most of their pixels.
    fn wide_change_over_masks(&self, list: &DrawList, viewport: &Viewport) -> Option<usize> {
        let is_wide_change = |item: &DrawItem| {
            let changes_whole = self.dynamic_items.contains_key(&item.id) && !self.masked_items.contains(&item.id);
            changes_whole && 4 * item.damage_bounds(viewport).area() > viewport.rect().area()
        };
        let lowest_masked = *self.masked_items.first()?;
        list.items.iter().position(is_wide_change).filter(|&index| list.items[index].id > lowest_masked)
    }

    /// Returns the changes from `old` to `new`, sorted by id. An item may have several.
    fn find_changes(
        &mut self,
        resources: &GpuResources,
        viewport: &Viewport,
        [old, new]: [&DrawList; 2],
        separates_sprites: bool,
    ) -> Vec<Change> {
        let scene = &*resources.scene;
        let change_of = |item: &DrawItem| Change { id: item.id, bounds: item.damage_bounds(viewport) };
        let mut changes = Vec::new();
        let mut has_source_changed = false;
        old.for_each_difference(new, |versions| {
            let Some(item) = versions.into_iter().flatten().last() else { return };
            let (id, bounds) = (item.id, item.damage_bounds(viewport));
            has_source_changed |= scene.is_sampled(item);
            if let ([Some(old), Some(new)], Some(draw)) = (versions, &item.effects)
                && let Some(cells) = self.masks.compare(old, new, resources, viewport)
            {
                self.masked_items.insert(id);
                let to_pixels = viewport.item_to_pixels(item);
                let axes = to_pixels.matrix2;
                let magnification =
                    (Vec2::new(axes.x_axis.length(), axes.y_axis.length()) / draw.size.as_vec2()).max_element();
                let parts = cells
                    .to_pixels(to_pixels, magnification, RECT_LIMITS[1])
                    .filter_map(|part| part.intersection(bounds));
                // The empty change marks the item as one that moves, even if its masks are blank.
                return changes.extend(parts.chain([Rect::default()]).map(|bounds| Change { id, bounds }));
            }
            self.masked_items.remove(&id);
            for item in versions.into_iter().flatten() {
                match item.sprite_damage(viewport).filter(|_| separates_sprites) {
                    Some(parts) => changes.extend(parts.chain([Rect::default()]).map(|bounds| Change { id, bounds })),
                    None => changes.push(change_of(item)),
                }
            }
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
}

/// Returns the pixels of `reader`, an item that reads the scene, which change because of the damage under it.
fn spread_damage(below: &Damage, scene: &Scene, reader: &DrawItem, bounds: Rect) -> Vec<Rect> {
    let effects = reader.effects.as_ref();
    // Otherwise the item only copies what lies behind it, which filtering extends by a pixel.
    let samples_anywhere = effects.is_none_or(|draw| draw.reads_framebuffer);
    let mut read = below.rects().iter().filter(|rect| samples_anywhere || rect.grown(1).intersection(bounds).is_some());
    match effects.and_then(|draw| scene.chains[draw.chain].sample_radius) {
        Some(radius) => read.filter_map(|rect| rect.grown(radius).intersection(bounds)).collect(),
        None => read.next().map(|_| bounds).into_iter().collect(),
    }
}
