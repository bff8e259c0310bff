use std::ops::Range;

use glam::UVec2;

/// Pixels from `min` up to, but without, `max`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rect {
    pub min: UVec2,
    pub max: UVec2,
}

impl Rect {
    pub fn of_size(size: UVec2) -> Self {
        Self { min: UVec2::ZERO, max: size }
    }

    pub fn size(self) -> UVec2 {
        self.max.saturating_sub(self.min)
    }

    pub fn area(self) -> u64 {
        self.size().as_u64vec2().element_product()
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        Some(Self { min: self.min.max(other.min), max: self.max.min(other.max) }).filter(|rect| rect.area() > 0)
    }

    pub fn grown(self, margin: u32) -> Self {
        Self { min: self.min.saturating_sub(UVec2::splat(margin)), max: self.max + margin }
    }

    pub fn union(self, other: Self) -> Self {
        match (self.area(), other.area()) {
            (0, _) => other,
            (_, 0) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    /// Where each of its rows lies among the bytes of an RGBA picture that is `width` wide.
    pub fn rows(self, width: u32) -> impl Iterator<Item = Range<usize>> {
        (self.min.y..self.max.y).map(move |y| {
            let start = 4 * (y as usize * width as usize + self.min.x as usize);
            start..start + 4 * self.size().x as usize
        })
    }
}
