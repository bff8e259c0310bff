//! A set of cells in a grid, which turns into a few rectangles that cover it.

use glam::{Affine2, UVec2};
use walld_base::rect::Rect;
use walld_scene::bounds_of;

/// A filter, and the mip levels of a mask, spread a change by up to this many pixels.
const FILTER_REACH: f32 = 4.0;

#[derive(Debug, Clone)]
pub struct Tiles {
    /// Each bit is one cell, with the leftmost in the lowest bit.
    rows: [u128; Self::SIDE as usize],
}

impl Tiles {
    /// The number of cells along each side.
    pub const SIDE: u32 = u128::BITS;
    pub const EMPTY: Self = Self { rows: [0; Self::SIDE as usize] };

    /// What lies outside the grid is left out.
    pub fn insert(&mut self, cells: Rect) {
        let Some(cells) = cells.intersection(Rect::from_size(UVec2::splat(Self::SIDE))) else { return };
        for row in &mut self.rows[cells.min.y as usize..cells.max.y as usize] {
            *row |= columns_of(cells);
        }
    }

    pub fn intersects(&self, cells: Rect) -> bool {
        let inside = cells.intersection(Rect::from_size(UVec2::splat(Self::SIDE)));
        inside.is_some_and(|cells| (cells.min.y..cells.max.y).any(|y| self.rows[y as usize] & columns_of(cells) != 0))
    }

    pub fn add_all(&mut self, other: &Self) {
        for (own, other) in self.rows.iter_mut().zip(other.rows) {
            *own |= other;
        }
    }

    /// Returns at most `max_count` rectangles, and at least one if there is a cell. No two overlap.
    pub fn to_rects(&self, max_count: usize) -> Vec<Rect> {
        let mut height = 1;
        loop {
            let rects = self.rects_in_bands(height);
            if rects.len() <= max_count || height >= Self::SIDE {
                return rects;
            }
            height += height.div_ceil(2);
        }
    }

    /// Returns at most `max_count` rectangles around the cells, where the grid lies on an image that `to_pixels` places.
    /// `magnification` is the size in pixels of one pixel of that image. The rectangles may overlap.
    pub fn to_pixels(&self, to_pixels: Affine2, magnification: f32, max_count: usize) -> impl Iterator<Item = Rect> {
        let margin = FILTER_REACH * magnification.max(1.0);
        self.to_rects(max_count).into_iter().map(move |cells| {
            let [corner, size] = [cells.min, cells.size()].map(|cells| cells.as_vec2() / Self::SIDE as f32);
            let (min, max) = bounds_of(to_pixels * Affine2::from_scale_angle_translation(size, 0.0, corner));
            Rect { min: (min - margin).floor().as_uvec2(), max: (max + margin).ceil().as_uvec2() }
        })
    }

    /// Cuts the grid into bands of `height` rows, and each band at the gaps that are at least as wide as that.
    fn rects_in_bands(&self, height: u32) -> Vec<Rect> {
        let mut rects: Vec<Rect> = Vec::new();
        for (band, top) in self.rows.chunks(height as usize).zip((0..).step_by(height as usize)) {
            let mut columns = band.iter().fold(0, |columns, row| columns | row);
            while columns != 0 {
                let left = columns.trailing_zeros();
                let mut right = left;
                while columns != 0 && columns.trailing_zeros() < right + height {
                    right = columns.trailing_zeros() + 1;
                    columns &= columns - 1;
                }
                let mut rect = Rect { min: UVec2::new(left, top), max: UVec2::new(right, top + 1) };
                let used_rows = || band.iter().map(move |row| row & columns_of(rect) != 0);
                let [first, last] = [used_rows().position(|is_used| is_used), used_rows().rposition(|is_used| is_used)];
                (rect.min.y, rect.max.y) = (top + first.unwrap_or(0) as u32, top + last.unwrap_or(0) as u32 + 1);

                let is_continued = |above: &&mut Rect| above.max == rect.max.with_y(rect.min.y) && above.min.x == left;
                match rects.iter_mut().rfind(is_continued) {
                    Some(above) => above.max.y = rect.max.y,
                    None => rects.push(rect),
                }
            }
        }
        rects
    }
}

/// The rectangle must lie in the grid, and must not be empty.
fn columns_of(cells: Rect) -> u128 {
    u128::MAX >> (Tiles::SIDE - cells.size().x) << cells.min.x
}

#[cfg(test)]
mod tests {
    use walld_base::noise::Random;

    use super::*;

    #[test]
    fn the_rectangles_are_few_enough_cover_every_cell_and_do_not_overlap() {
        for seed in 0..100 {
            let random = &mut Random::new(seed);
            let mut pick = |count: u32| UVec2::new(random.next_u32() % count, random.next_u32() % count);
            let added: Vec<_> = (0..seed).map(|_| pick(128)).collect();
            let added: Vec<_> =
                added.into_iter().map(|min| Rect { min, max: (min + 1 + pick(9)).min(UVec2::splat(128)) }).collect();
            let mut tiles = Tiles::EMPTY;
            added.iter().for_each(|&cells| tiles.insert(cells));

            let max_count = 1 + seed as usize % 40;
            let rects = tiles.to_rects(max_count);
            let covered =
                |area: Rect| rects.iter().filter_map(|rect| rect.intersection(area)).map(Rect::area).sum::<u64>();
            assert!(rects.len() <= max_count, "{seed}");
            assert!(added.iter().chain(&rects).all(|&area| covered(area) == area.area()), "{seed}");
        }
    }
}
