//! Keeps the windows in view, where the desktop tells of their places, and what follows from them for each output.

use walld_display::{CoveringWindow, Output, OutputId, Window};

use crate::power::{covering_windows, is_ignored_app, leave_no_gap};
use crate::render_loop::plan::Plan;

#[derive(Default)]
pub struct Windows {
    pub in_view: Vec<Window>,
    /// Whether the windows have changed since the last update.
    pub is_stale: bool,
    pub covered_outputs: Vec<OutputId>,
    /// What the daemon was last told.
    covering: Vec<CoveringWindow>,
}

/// What an update has changed.
pub struct Changes {
    pub covered_outputs: bool,
    pub covering: Option<Vec<CoveringWindow>>,
}

impl Windows {
    pub fn update(&mut self, outputs: &[Output], plan: &Plan) -> Changes {
        self.is_stale = false;
        let counted = || self.in_view.iter().filter(|window| !is_ignored_app(&plan.ignored_apps, &window.app_id));
        let covered = outputs.iter().filter(|output| plan.hides_covered && leave_no_gap(counted(), output));
        let covered = covered.map(|output| output.id).collect();
        let covering = outputs.iter().flat_map(|output| covering_windows(&self.in_view, output)).collect();
        Changes {
            covered_outputs: std::mem::replace(&mut self.covered_outputs, covered) != self.covered_outputs,
            covering: (std::mem::replace(&mut self.covering, covering) != self.covering).then(|| self.covering.clone()),
        }
    }
}
