//! One output: its surface, and its part of the plan.
//!
//! `schedule` decides when the output draws, `present` draws it, and `report` describes it.

mod appearance;
mod content;
mod layout;
mod present;
mod report;
mod schedule;
mod transition;

use content::Content;
use glam::Vec2;
use layout::Layout;
pub use present::DrawContext;
use schedule::Schedule;
use transition::ActiveTransition;
use walld_base::anim::Ramp;
use walld_base::backoff::Backoff;
use walld_base::options::{StackingLayer, Transition, TransitionKind};
use walld_display::{Backend, Output, Surface, SurfaceEvent, SurfaceId};
use walld_runtime::script::PointerEvent;
use walld_scene::DrawList;

use super::plan::{OutputPlan, Plan, SceneId};
use super::presenter::Presenter;
use crate::power::{FramePacer, PauseMode};

pub struct OutputState {
    pub output: Output,
    plan: Option<OutputPlan>,
    /// This field comes before the surface, so that a swapchain is dropped before the surface that it presents to.
    presenter: Presenter,
    surface: Option<Box<dyn Surface>>,
    /// The layer that the surface was created on.
    layer: StackingLayer,
    content: Content,
    schedule: Schedule,
    pointer_events: Vec<walld_display::PointerEvent>,
    /// Why the last attempt to draw failed.
    error: Option<String>,
}

impl OutputState {
    pub fn new(output: Output) -> Self {
        Self {
            output,
            plan: None,
            presenter: Presenter::Blank,
            surface: None,
            layer: StackingLayer::default(),
            content: Content::default(),
            schedule: Schedule::default(),
            pointer_events: Vec::new(),
            error: None,
        }
    }

    pub fn scene(&self) -> Option<SceneId> {
        Some(self.plan?.scene)
    }

    pub fn surface_id(&self) -> Option<SurfaceId> {
        Some(self.surface.as_ref()?.id())
    }

    /// Returns `None` until the output has both a plan and a configured surface.
    pub fn layout(&self) -> Option<Layout> {
        Some(Layout::new(self.surface.as_ref()?.size()?, self.plan.as_ref()?))
    }

    /// Returns whether the output is paused or stopped.
    pub fn is_paused(&self) -> bool {
        self.plan.is_some_and(|plan| plan.pause.is_some())
    }

    pub fn is_stopped(&self) -> bool {
        self.plan.is_some_and(|plan| plan.pause == Some(PauseMode::Stop))
    }

    pub fn is_hidden(&self) -> bool {
        self.schedule.pacer.is_hidden()
    }

    /// Returns whether someone can see the scene move on this output.
    pub fn is_visible_and_playing(&self) -> bool {
        self.content.frozen_at.is_none() && !self.is_hidden() && self.layout().is_some()
    }

    pub fn handle_event(&mut self, event: SurfaceEvent, now: f64) {
        match event {
            // The next step finds that the layout has changed.
            SurfaceEvent::Configured => {}
            SurfaceEvent::FrameDone => {
                self.schedule.pacer.record_callback(now);
                self.schedule.retries = Backoff::default();
            }
            SurfaceEvent::Pointer(event) => self.pointer_events.push(event),
            // river closes a surface on an output that is not ready yet, so a later attempt may work.
            SurfaceEvent::Closed => {
                self.drop_surface();
                self.schedule.retries.record_failure(now);
            }
        }
    }

    /// Takes this output's part of the plan, and creates or drops the surface to match. Every step calls this.
    pub fn apply_plan(&mut self, plan: &Plan, backend: &mut dyn Backend, now: f64) {
        let wanted = plan.outputs.get(&self.output.name).copied();
        if wanted.map(|wanted| wanted.scene) != self.scene() {
            let transition = wanted.and_then(|wanted| self.begin_transition(wanted.transition));
            self.content.change_scene(transition);
            self.presenter.invalidate();
        }
        if let Some(wanted) = wanted
            && self.plan.is_none_or(|old| old.theme != wanted.theme)
        {
            let eases = self.content.drawn_layout.is_some() && !plan.reduced_motion;
            self.content.appearance.change_theme(wanted.theme, eases, now);
        }
        self.plan = wanted;
        self.sync_surface(plan.layer, backend, now);

        self.schedule.pacer.update_visibility(now, || self.presenter.is_gpu_busy());
        if self.is_hidden() && self.content.transition.is_some() {
            self.content.forget_frame();
        }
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

    fn begin_transition(&self, transition: Transition) -> Option<ActiveTransition> {
        if transition.kind == TransitionKind::None || transition.seconds <= 0.0 || self.is_hidden() {
            return None;
        }
        let on_screen = self.presenter.snapshot().ok().flatten()?;
        Some(ActiveTransition::new(on_screen, transition))
    }

    fn sync_surface(&mut self, layer: StackingLayer, backend: &mut dyn Backend, now: f64) {
        if self.plan.is_none() || (self.surface.is_some() && self.layer != layer) {
            self.drop_surface();
        }
        if self.surface_due_at().is_some_and(|at| at <= now) {
            self.layer = layer;
            match backend.create_surface(self.output.id, layer) {
                Ok(surface) => self.surface = Some(surface),
                Err(error) => self.record_failure(&error, now),
            }
        }
    }

    fn drop_surface(&mut self) {
        self.presenter = Presenter::Blank;
        self.surface = None;
        self.content.forget_frame();
        self.schedule.pacer = FramePacer::default();
    }

    fn record_failure(&mut self, error: &anyhow::Error, now: f64) {
        self.error = Some(format!("cannot draw on {}: {error:#}", self.output.name));
        if self.presenter.is_on_gpu() {
            self.presenter = Presenter::Blank;
        }
        self.content.forget_frame();
        self.schedule.retries.record_failure(now);
    }
}
