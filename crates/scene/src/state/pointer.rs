//! Remembers where the pointer was, for effects that compare its position with that of the previous tick.

use glam::Vec2;

/// Both positions are in the coordinates of the draw list.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct PointerHistory {
    /// The position in the last tick.
    last: Vec2,
    /// The position in the tick before that.
    previous: Vec2,
}

impl PointerHistory {
    pub fn new(cursor: Vec2) -> Self {
        Self { last: cursor, previous: cursor }
    }

    /// Records this tick's position, and returns whether it differs from either of the two before it.
    pub fn step(&mut self, cursor: Vec2) -> bool {
        let has_moved = self.last != cursor || self.previous != cursor;
        self.previous = self.last;
        self.last = cursor;
        has_moved
    }

    pub fn previous(self) -> Vec2 {
        self.previous
    }

    /// Returns whether the previous position has yet to catch up with a pointer that stays at `cursor`.
    pub fn can_change(self, cursor: Vec2) -> bool {
        self.previous != cursor
    }
}
