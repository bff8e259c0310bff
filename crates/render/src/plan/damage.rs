//! The set of pixels that have changed. Only this file knows how the set is stored.

use glam::UVec2;
use walld_base::rect::Rect;

use super::tiles::Tiles;

/// Up to this many rectangles keep their exact edges. More are rounded out to tiles.
const MAX_EXACT_RECTS: usize = 12;
const MIN_TILE_SIDE: u32 = 16;
/// Rectangles that fill this much of the box around them cost more than that box.
const MAX_FILL: f64 = 0.85;

/// Holds every pixel that was added, and may hold more.
#[derive(Debug, Clone, Default)]
pub struct Damage {
    /// No two overlap.
    rects: Vec<Rect>,
}

impl Damage {
    /// Each row of each rectangle that is copied to shared memory costs a system call.
    pub const MAX_COPIED_RECTS: usize = 24;

    pub fn of(rect: Rect) -> Self {
        Self { rects: vec![rect] }
    }

    /// Adds the parts of `added` that lie inside `area`, which must hold the damage so far.
    ///
    /// Everything is drawn once for each rectangle, so the result is rounded out until it has at most `max_rects`.
    pub fn extend(&mut self, added: impl IntoIterator<Item = Rect>, area: Rect, max_rects: usize) {
        let added: Vec<_> = added.into_iter().filter_map(|rect| rect.intersection(area)).collect();
        if added.is_empty() {
            return;
        }
        if self.rects.len() + added.len() <= MAX_EXACT_RECTS {
            return added.into_iter().for_each(|rect| self.add_merging(rect));
        }
        let side = ((area.size() + Tiles::SIDE - 1) / Tiles::SIDE).max(UVec2::splat(MIN_TILE_SIDE));
        let mut tiles = Tiles::EMPTY;
        let mut bounds = Rect::default();
        for &rect in self.rects.iter().chain(&added) {
            tiles.insert(Rect { min: (rect.min - area.min) / side, max: (rect.max - area.min + side - 1) / side });
            bounds = bounds.union(rect);
        }
        let to_pixels = |cells: Rect| Rect { min: area.min + cells.min * side, max: area.min + cells.max * side };
        self.rects =
            tiles.to_rects(max_rects).into_iter().filter_map(|cells| to_pixels(cells).intersection(bounds)).collect();
        if self.area() as f64 > MAX_FILL * bounds.area() as f64 {
            self.rects = vec![bounds];
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rects.is_empty()
    }

    /// Returns whether the damage is this one rectangle, and nothing else.
    pub fn is_exactly(&self, rect: Rect) -> bool {
        self.rects == [rect]
    }

    pub fn intersects(&self, rect: Rect) -> bool {
        self.rects.iter().any(|own| own.intersection(rect).is_some())
    }

    /// Returns the number of pixels.
    pub fn area(&self) -> u64 {
        self.rects.iter().map(|rect| rect.area()).sum()
    }

    /// Returns the damage as rectangles that do not overlap.
    pub fn rects(&self) -> &[Rect] {
        &self.rects
    }

    fn add_merging(&mut self, mut rect: Rect) {
        while let Some(index) = self.rects.iter().position(|own| own.intersection(rect).is_some()) {
            rect = rect.union(self.rects.swap_remove(index));
        }
        self.rects.push(rect);
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;
    use walld_base::noise::Random;

    use super::*;

    #[test]
    fn damage_holds_all_that_was_added_in_a_few_rectangles_that_do_not_overlap() {
        let mut random = Random::new(1);
        let mut damage = Damage::default();
        let mut added = Vec::new();
        for _ in 0..60 {
            let min = UVec2::new(random.next_u32() % 1000, random.next_u32() % 1000);
            let rect = Rect { min, max: min + 1 + random.next_u32() % 40 };
            added.push(rect);
            damage.extend([rect], Rect::from_size(UVec2::splat(1100)), 20);

            let rects = damage.rects();
            assert!(rects.len() <= 20);
            let covered = |area| rects.iter().filter_map(|rect| rect.intersection(area)).map(Rect::area).sum::<u64>();
            assert!(added.iter().all(|&added| covered(added) == added.area()));
            for (index, rect) in rects.iter().enumerate() {
                assert!(rects[..index].iter().all(|other| other.intersection(*rect).is_none()));
            }
        }
    }
}
