//! An axis-aligned rectangle of whole pixels.

use std::ops::Range;

use glam::UVec2;

/// The pixels from `min`, inclusive, to `max`, exclusive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rect {
    pub min: UVec2,
    pub max: UVec2,
}

impl Rect {
    #[inline]
    pub fn from_size(size: UVec2) -> Self {
        Self { min: UVec2::ZERO, max: size }
    }

    #[inline]
    pub fn size(self) -> UVec2 {
        self.max.saturating_sub(self.min)
    }

    #[inline]
    pub fn area(self) -> u64 {
        self.size().as_u64vec2().element_product()
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let overlap = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        (overlap.area() > 0).then_some(overlap)
    }

    #[inline]
    pub fn grown(self, margin: u32) -> Self {
        Self { min: self.min.saturating_sub(UVec2::splat(margin)), max: self.max + margin }
    }

    /// Returns the smallest rectangle that holds both. An empty rectangle adds nothing.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        match (self.area(), other.area()) {
            (0, _) => other,
            (_, 0) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    /// Returns the smallest rectangle that holds them all.
    pub fn around(rects: &[Self]) -> Self {
        rects.iter().copied().fold(Self::default(), Self::union)
    }

    /// Returns the byte range of each of the rectangle's rows in an RGBA8 image that is `width` pixels wide.
    #[inline]
    pub fn row_byte_ranges(self, width: u32) -> impl Iterator<Item = Range<usize>> {
        (self.min.y..self.max.y).map(move |y| {
            let start = 4 * (y as usize * width as usize + self.min.x as usize);
            start..start + 4 * self.size().x as usize
        })
    }
}
