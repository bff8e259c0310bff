use walld_scene::{DrawList, SceneState};

/// The draw list that outputs should show. It follows the world only in steps that can be seen.
#[derive(Debug, Clone)]
pub struct Picture {
    pub shown: DrawList,
    /// On the output that shows the scene largest.
    pub pixels_per_unit: f32,
    draft: DrawList,
    /// The world's revision at the last look.
    composed: u64,
    /// The world differs from `shown`, though too little to see.
    lags: bool,
}

impl Picture {
    pub fn new(state: &mut SceneState) -> Self {
        let mut shown = DrawList::default();
        state.compose(&mut shown);
        Self { shown, pixels_per_unit: 1.0, draft: DrawList::default(), composed: state.revision(), lags: false }
    }

    pub fn lags(&self) -> bool {
        self.lags
    }

    /// Returns whether `shown` changed. With `exactly`, even a change too small to see is taken.
    pub fn follow(&mut self, state: &mut SceneState, exactly: bool) -> bool {
        if state.revision() == self.composed && !self.lags {
            return false;
        }
        self.composed = state.revision();
        state.compose(&mut self.draft);
        self.draft.absorb_rounding(&self.shown, self.pixels_per_unit);
        let differs = self.draft != self.shown;
        let changes = differs && (exactly || !self.draft.looks_like(&self.shown, self.pixels_per_unit));
        if changes {
            std::mem::swap(&mut self.shown, &mut self.draft);
        }
        self.lags = differs && !changes;
        changes
    }
}
