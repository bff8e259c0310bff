//! One output as its scene sees it: its surface, and its part of the plan.
//!
//! `schedule` decides when the output draws, `present` draws it, `recovery` deals with failures, and `report` describes
//! it. The output passes from scene to scene through the stage.

mod appearance;
mod content;
mod copy;
mod layout;
mod present;
mod recovery;
mod report;
mod schedule;
mod transition;

use std::sync::Arc;

use content::Content;
use copy::CopySchedule;
use glam::{UVec2, Vec2};
use layout::Layout;
pub use present::DrawContext;
use recovery::Recovery;
use schedule::Schedule;
use transition::ActiveTransition;
use walld_base::anim::Ramp;
use walld_base::options::{Transition, TransitionKind};
use walld_display::{Output, SurfaceEvent, SurfaceId, SurfaceSize};
use walld_runtime::script::PointerEvent;
use walld_scene::DrawList;

use super::plan::OutputPlan;
use super::presenter::{Presenter, SwapchainPolicy};
use super::shared_surface::SharedSurface;
use crate::power::PauseMode;

pub struct OutputState {
    pub output: Output,
    /// Whether windows hide the output, whatever its frame callbacks say.
    pub is_covered: bool,
    shared: Arc<SharedSurface>,
    /// The surface's size at the start of the step, since another thread may change it at any time.
    size: Option<SurfaceSize>,
    /// The plan that was applied last, which may be that of the scene before.
    plan: Option<OutputPlan>,
    presenter: Presenter,
    swapchain_policy: SwapchainPolicy,
    content: Content,
    schedule: Schedule,
    copy: CopySchedule,
    recovery: Recovery,
    pointer_events: Vec<walld_display::PointerEvent>,
}

impl OutputState {
    /// `frame_count` is that of the surfaces which the output has had before.
    pub fn new(output: Output, shared: Arc<SharedSurface>, frame_count: u64) -> Self {
        Self {
            output,
            is_covered: false,
            shared,
            size: None,
            plan: None,
            presenter: Presenter::Blank,
            swapchain_policy: SwapchainPolicy::default(),
            content: Content::default(),
            schedule: Schedule::new(frame_count),
            copy: CopySchedule::default(),
            recovery: Recovery::default(),
            pointer_events: Vec::new(),
        }
    }

    /// Takes over what the same scene showed on the output's surface before this one.
    pub fn continue_from(&mut self, old: Self) {
        self.plan = old.plan;
        self.content = old.content;
        self.content.forget_frame();
    }

    /// Lets go of all that belongs to the scene or to its GPU. The picture stays on screen.
    pub fn leave_scene(&mut self) {
        // If the frame cannot be read, the next scene only starts without a transition.
        self.presenter.leave_device(&*self.shared.surface).ok();
        self.presenter.invalidate();
        self.content.change_scene(None);
        self.swapchain_policy = SwapchainPolicy::default();
        self.copy = CopySchedule::default();
        self.recovery = Recovery::default();
        self.pointer_events.clear();
    }

    pub fn surface_id(&self) -> SurfaceId {
        self.shared.surface.id()
    }

    pub fn has_picture(&self) -> bool {
        self.shared.has_picture()
    }

    pub fn is_withdrawn(&self) -> bool {
        self.shared.is_withdrawn()
    }

    /// Returns `None` until the output has both a plan and a configured surface.
    pub fn layout(&self) -> Option<Layout> {
        Some(Layout::new(self.size?, self.plan.as_ref()?))
    }

    /// Returns whether the output is paused or stopped.
    pub fn is_paused(&self) -> bool {
        self.plan.is_some_and(|plan| plan.pause.is_some())
    }

    pub fn is_stopped(&self) -> bool {
        self.plan.is_some_and(|plan| plan.pause == Some(PauseMode::Stop))
    }

    pub fn is_hidden(&self) -> bool {
        self.is_covered || self.schedule.pacer.is_hidden()
    }

    /// Returns whether someone can see the scene move on this output.
    pub fn is_visible_and_playing(&self) -> bool {
        self.content.frozen_at.is_none() && !self.is_hidden() && self.layout().is_some()
    }

    /// Takes what the window system has said about the surface. Every step calls this.
    pub fn handle_events(&mut self) {
        for (event, time) in self.shared.take_events() {
            match event {
                SurfaceEvent::FrameDone => {
                    if let Some(began_at) = self.schedule.record_callback(time) {
                        self.recovery.record_frame_time(time - began_at, time);
                    }
                }
                SurfaceEvent::Pointer(event) => self.pointer_events.push(event),
                SurfaceEvent::Exposed => self.redraw_whole_frame(),
                SurfaceEvent::Configured | SurfaceEvent::Closed => {}
            }
        }
        self.size = self.shared.surface.size();
    }

    /// Takes this output's part of the plan. Every step calls this.
    pub fn apply_plan(&mut self, plan: OutputPlan, reduced_motion: bool, now: f64) {
        if self.plan.is_none_or(|old| old.scene != plan.scene) {
            let transition = self.begin_transition(plan.transition);
            self.content.change_scene(transition);
        }
        if self.plan.is_none_or(|old| old.theme != plan.theme) {
            let eases = self.content.drawn_layout.is_some() && !reduced_motion;
            self.content.appearance.change_theme(plan.theme, eases, now);
        }
        self.plan = Some(plan);
        self.update_visibility(now);
    }

    /// Freezes a paused output if `freezes` is set. It then stays frozen until it is resumed.
    pub fn update_freeze(&mut self, freezes: bool, scene_time: f64) {
        if !self.is_paused() {
            self.content.frozen_at = None;
        } else if freezes && self.content.frozen_at.is_none() {
            self.content.frozen_at = Some(scene_time);
        }
    }

    pub fn set_parking(&mut self, fade: Ramp, is_parked: bool) {
        // A paused output ignores the idle fade-out. It still fades in, or it would show only the backdrop colour
        // until it resumes.
        let follows_fade = !self.is_paused() || fade.is_rising();
        self.content.appearance.set_fade(follows_fade.then_some(fade));
        self.schedule.is_parked = is_parked;
    }

    /// Returns the pointer events since the last call, in the scene's coordinates. A frozen output discards them.
    pub fn take_pointer_events(&mut self, scene_size: Option<Vec2>) -> impl Iterator<Item = PointerEvent> {
        let layout = if self.content.frozen_at.is_none() { self.layout() } else { None };
        self.pointer_events.drain(..).filter_map(move |event| Some(layout?.to_scene(event, scene_size)))
    }

    pub fn update_draw_list(&mut self, draw_list: &DrawList) {
        self.content.update_draw_list(draw_list);
    }

    /// A page's frames do not pass through its draw list.
    pub fn note_page_frame(&mut self) {
        self.content.is_dirty |= self.content.frozen_at.is_none();
    }

    /// Returns the size of a page on this output in CSS pixels, and the pixels that it draws for each.
    pub fn page_size(&self) -> Option<(UVec2, f32)> {
        Some(self.layout()?.page_size(self.output.scale() as f32))
    }

    fn shows_transition(&self, transition: Transition) -> bool {
        transition.kind != TransitionKind::None && transition.seconds > 0.0 && !self.is_hidden()
    }

    fn begin_transition(&self, transition: Transition) -> Option<ActiveTransition> {
        if !self.shows_transition(transition) {
            return None;
        }
        let on_screen = self.presenter.snapshot().ok().flatten()?;
        Some(ActiveTransition::new(on_screen, transition))
    }

    fn redraw_whole_frame(&mut self) {
        self.presenter.invalidate();
        self.content.is_dirty = true;
    }

    fn update_visibility(&mut self, now: f64) {
        let was_hidden = self.schedule.pacer.is_hidden();
        self.schedule.pacer.update_visibility(now, || self.presenter.is_gpu_busy());
        if self.schedule.pacer.is_hidden() && !was_hidden && self.presenter.has_swapchain() {
            // A present that fails in silence leaves the request for its callback unsent, and so looks like a hidden
            // output. This commit sends it. If the callback then comes, the frame is drawn again.
            self.shared.surface.commit();
            self.redraw_whole_frame();
        }
        if self.is_hidden() && self.content.transition.is_some() {
            self.content.forget_frame();
        }
    }
}
