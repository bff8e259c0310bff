//! Keeps a scene's draw list, and replaces it only when the difference can be seen.

use walld_scene::{DrawList, SceneState};

/// How large a difference must be to replace the cached draw list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Threshold {
    /// Any difference counts, so that a value that has come to rest is drawn exactly.
    Exact,
    Visible,
}

#[derive(Debug, Clone)]
pub struct DrawListCache {
    /// The scale of the scene on the output that shows it largest.
    pub pixels_per_unit: f32,
    current: DrawList,
    /// Each new list is built here, which reuses its memory.
    scratch: DrawList,
    /// The revision of the scene state at the last update.
    revision: u64,
    is_stale: bool,
}

impl DrawListCache {
    pub fn new(state: &mut SceneState) -> Self {
        let mut current = DrawList::default();
        state.build_draw_list(&mut current);
        Self {
            pixels_per_unit: 1.0,
            current,
            scratch: DrawList::default(),
            revision: state.revision(),
            is_stale: false,
        }
    }

    /// Returns the draw list that outputs should show.
    #[inline]
    pub fn current(&self) -> &DrawList {
        &self.current
    }

    /// Returns whether the last update found a difference that was too small to see.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Returns whether the current draw list was replaced.
    pub fn update(&mut self, state: &mut SceneState, threshold: Threshold) -> bool {
        if state.revision() == self.revision && !self.is_stale {
            return false;
        }
        self.revision = state.revision();
        state.build_draw_list(&mut self.scratch);
        self.scratch.absorb_rounding(&self.current, self.pixels_per_unit);
        let differs = self.scratch != self.current;
        let replaces =
            differs && (threshold == Threshold::Exact || !self.scratch.looks_like(&self.current, self.pixels_per_unit));
        if replaces {
            std::mem::swap(&mut self.current, &mut self.scratch);
        }
        self.is_stale = differs && !replaces;
        replaces
    }
}
