//! Cuts a draw list into stretches, and finds the pixels that each changes.
//!
//! A stretch ends before a quad that reads the scene, and before the lowest one that has changed of late.
//! The picture at each end is kept, so what lies under a change is copied and not drawn again.

use std::collections::BTreeMap;
use std::ops::Range;

use walld_scene::{DrawItem, DrawList, Fill, Scene};

use super::{Rect, Viewport};

/// More rectangles cost more in draw calls than they save in pixels.
const MOST_RECTS: usize = 12;
/// After so many frames without a change, a quad counts as calm again.
const CALM_AFTER: u32 = 120;
/// Stands for the id of the quad after the last.
pub const TOP: usize = usize::MAX;

pub struct Stretch {
    pub quads: Range<usize>,
    /// It holds the quads whose ids lie below this.
    pub end: usize,
    /// Where the picture at its end differs from the last frame's. No two overlap.
    pub changed: Vec<Rect>,
}

#[derive(Default)]
pub struct Planner {
    /// Counts the frames that were told as changes.
    frame: u32,
    /// The quads that have changed of late, by id, each with the frame.
    busy: BTreeMap<usize, u32>,
}

impl Planner {
    /// `old` is `None` when there is no frame to build on.
    pub fn plan(&mut self, scene: &Scene, view: &Viewport, old: Option<&DrawList>, new: &DrawList) -> Vec<Stretch> {
        let area = view.scene_area(new);
        let changes = old.filter(|old| old.clear == new.clear).map(|old| changes(scene, view, old, new));
        self.note(changes.as_deref());
        let mut changed = Vec::from_iter(area.intersection(area).filter(|_| changes.is_none()));
        let mut changes = changes.into_iter().flatten().peekable();

        let (mut stretches, mut start) = (Vec::new(), 0);
        for (index, end) in self.ends(new) {
            if let Some(reader) =
                new.items[start..index].first().filter(|quad| !stretches.is_empty() && quad.reads_scene())
            {
                spread(&mut changed, scene, view.bounds(reader), reader, area);
            }
            while let Some((_, rect)) = changes.next_if(|(id, _)| *id < end) {
                rect.intersection(area).into_iter().for_each(|rect| add(&mut changed, rect));
            }
            stretches.push(Stretch { quads: start..index, end, changed: changed.clone() });
            start = index;
        }
        stretches
    }

    /// Nothing is, until some frame has been told as a change.
    pub fn is_calm(&self, id: usize) -> bool {
        self.frame > 0 && !self.busy.contains_key(&id)
    }

    fn note(&mut self, changes: Option<&[(usize, Rect)]>) {
        match changes {
            None => *self = Self::default(),
            Some([]) => {}
            Some(changes) => {
                self.frame = self.frame % u32::MAX + 1;
                self.busy.extend(changes.iter().map(|(id, _)| (*id, self.frame)));
                self.busy.retain(|_, frame| self.frame.wrapping_sub(*frame) < CALM_AFTER);
            }
        }
    }

    /// The index and the id that each stretch ends before.
    fn ends(&self, list: &DrawList) -> Vec<(usize, usize)> {
        let readers = list.items.iter().enumerate().filter(|(_, quad)| quad.reads_scene());
        let mut ends: Vec<_> = readers.map(|(index, quad)| (index, quad.id)).chain([(list.items.len(), TOP)]).collect();
        if let Some(&id) = self.busy.keys().next() {
            let index = list.items.partition_point(|quad| quad.id < id);
            let place = ends.partition_point(|&(before, _)| before < index);
            let calm = &list.items[place.checked_sub(1).map_or(0, |place| ends[place].0)..index];
            // A flat colour is drawn as fast as it is copied.
            let is_worth_keeping = calm.iter().any(|quad| quad.fill != Fill::Solid || quad.effects.is_some());
            if is_worth_keeping && ends[place].0 != index {
                ends.insert(place, (index, id));
            }
        }
        ends
    }
}

/// The id and the bounds of each quad that has come, gone or changed, by rising id.
fn changes(scene: &Scene, view: &Viewport, old: &DrawList, new: &DrawList) -> Vec<(usize, Rect)> {
    let (mut changes, mut has_new_source) = (Vec::new(), false);
    let mut note = |quad: &DrawItem| {
        let is_shown = quad.effects.as_ref().is_none_or(|chain| chain.is_shown);
        // Particles that are drawn at half the size spread a little.
        let bounds = view.bounds(quad).grown(if quad.geometry.sprites().is_some() { 2 } else { 0 });
        changes.push((quad.id, if is_shown { bounds } else { Rect::default() }));
    };
    old.for_each_difference(new, |quad| {
        has_new_source |= scene.is_read(quad);
        note(quad);
    });
    if has_new_source
        || (new.items.iter().any(|quad| scene.is_read(quad) && quad.reads_scene()) && old.items != new.items)
    {
        new.items.iter().filter(|quad| quad.effects.as_ref().is_some_and(|chain| chain.reads_layers)).for_each(note);
        changes.sort_by_key(|(id, _)| *id);
    }
    changes
}

/// Adds what changes in a quad that reads the scene, because the scene under it has.
fn spread(changed: &mut Vec<Rect>, scene: &Scene, bounds: Rect, reader: &DrawItem, area: Rect) {
    let chain = reader.effects.as_ref();
    let reads_all = chain.is_none_or(|chain| chain.reads_scene);
    for rect in changed.clone().into_iter().filter(|rect| reads_all || rect.grown(1).intersection(bounds).is_some()) {
        let reached = chain.and_then(|chain| scene.chains[chain.chain].reach).map_or(bounds, |reach| rect.grown(reach));
        reached
            .intersection(bounds)
            .and_then(|rect| rect.intersection(area))
            .into_iter()
            .for_each(|rect| add(changed, rect));
    }
}

fn add(rects: &mut Vec<Rect>, mut rect: Rect) {
    loop {
        let overlapping = rects.iter().position(|other| other.intersection(rect).is_some());
        let cheapest = || (0..rects.len()).min_by_key(|&index| rects[index].union(rect).area() - rects[index].area());
        match overlapping.or_else(|| cheapest().filter(|_| rects.len() >= MOST_RECTS)) {
            Some(index) => rect = rect.union(rects.swap_remove(index)),
            None => return rects.push(rect),
        }
    }
}
