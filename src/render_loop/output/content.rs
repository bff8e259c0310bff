//! What an output should show, and whether its last frame still shows that.

use walld_scene::DrawList;

use super::appearance::Appearance;
use super::layout::Layout;
use super::transition::ActiveTransition;

#[derive(Default)]
pub struct Content {
    /// The output's own copy of the scene's draw list. It is `None` until the scene has handed one over.
    pub draw_list: Option<DrawList>,
    /// Whether the draw list or the appearance has changed since the last frame.
    pub is_dirty: bool,
    /// The layout of the last frame, or `None` if no finished frame of this scene is on screen.
    pub drawn_layout: Option<Layout>,
    /// The scene time at which the output stopped taking new draw lists.
    pub frozen_at: Option<f64>,
    pub transition: Option<ActiveTransition>,
    pub appearance: Appearance,
}

impl Content {
    pub fn change_scene(&mut self, transition: Option<ActiveTransition>) {
        self.transition = transition;
        self.draw_list = None;
        self.drawn_layout = None;
        self.frozen_at = None;
    }

    /// Abandons a transition, and makes the next frame a whole one.
    pub fn forget_frame(&mut self) {
        self.drawn_layout = None;
        self.transition = None;
    }

    /// A frozen output takes a draw list only if it has none yet.
    pub fn update_draw_list(&mut self, draw_list: &DrawList) {
        if self.draw_list.as_ref().is_none_or(|own| self.frozen_at.is_none() && own != draw_list) {
            self.draw_list.get_or_insert_default().copy_from(draw_list);
            self.is_dirty = true;
        }
    }

    /// Returns when the frame on screen goes out of date. Zero means that it is out of date already.
    pub fn stale_at(&self, layout: Layout) -> Option<f64> {
        let is_stale = self.drawn_layout != Some(layout) || self.is_dirty || self.transition.is_some();
        if is_stale { Some(0.0) } else { self.appearance.changes_at() }
    }

    /// Returns whether the last frame was drawn from this draw list and layout.
    pub fn shows(&self, draw_list: &DrawList, layout: Layout) -> bool {
        self.drawn_layout == Some(layout) && !self.is_dirty && self.draw_list.as_ref() == Some(draw_list)
    }
}
