//! The set of pixels that have changed. Only this file knows how the set is stored.

use walld_base::rect::Rect;

/// More rectangles would cost more in draw calls than they save in pixels.
const MAX_RECTS: usize = 12;

/// Holds every pixel that was added, and may hold more.
#[derive(Debug, Clone, Default)]
pub struct Damage {
    /// No two overlap.
    rects: Vec<Rect>,
}

impl Damage {
    pub fn of(rect: Rect) -> Self {
        Self { rects: vec![rect] }
    }

    /// Adds a rectangle. It is merged with any that it overlaps, and with the nearest if there are too many.
    pub fn add(&mut self, mut rect: Rect) {
        while let Some(index) = self.merge_partner(rect) {
            rect = rect.union(self.rects.swap_remove(index));
        }
        self.rects.push(rect);
    }

    /// Adds the part of `rect` that lies inside `clip`.
    pub fn add_clipped(&mut self, rect: Rect, clip: Rect) {
        if let Some(part) = rect.intersection(clip) {
            self.add(part);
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

    fn merge_partner(&self, rect: Rect) -> Option<usize> {
        let overlapping = self.rects.iter().position(|own| own.intersection(rect).is_some());
        if overlapping.is_some() || self.rects.len() < MAX_RECTS {
            return overlapping;
        }
        let growth = |own: Rect| own.union(rect).area() - own.area();
        (0..self.rects.len()).min_by_key(|&index| growth(self.rects[index]))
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
            damage.add(rect);

            let rects = damage.rects();
            assert!(rects.len() <= MAX_RECTS);
            assert!(added.iter().all(|&added| rects.iter().any(|rect| rect.intersection(added) == Some(added))));
            for (index, rect) in rects.iter().enumerate() {
                assert!(rects[..index].iter().all(|other| other.intersection(*rect).is_none()));
            }
        }
    }
}
