//! One output: its surface, what it should show, and when it may draw.

use std::time::Duration;

use anyhow::{Context, Result};
use glam::Vec2;
use image::RgbaImage;
use walld_av::Progress;
use walld_base::anim::Ramp;
use walld_base::options::TransitionKind;
use walld_display::{Backdrop, Output, Shell, SurfaceEvent, SurfaceId};
use walld_render::{DeviceProvider, SceneResources, Viewport, enlarge};
use walld_runtime::player::Timebase;
use walld_runtime::script::PointerEvent;
use walld_scene::DrawList;

use super::flipbook::Flipbook;
use super::handover::Handover;
use super::layout::Layout;
use super::look::Look;
use super::presenter::Presenter;
use super::show::Show;
use super::{Condition, OutputPlan, OutputReport, Plan, SceneId};
use crate::power::{Backoff, FramePacer, PauseMode};

/// How long a frame waits for a movie's decoder to catch up.
const DECODER_PATIENCE: Duration = Duration::from_millis(20);

pub struct Screen {
    pub output: Output,
    plan: Option<OutputPlan>,
    /// Before the backdrop, so that a swapchain goes before its surface.
    presenter: Presenter,
    backdrop: Option<Backdrop>,
    pacer: FramePacer,
    /// What it should show. `None` until its show has handed it a picture.
    picture: Option<DrawList>,
    picture_is_new: bool,
    /// How the last frame was laid out. `None` when it was not of this show.
    drawn: Option<Layout>,
    /// The scene time at which it stopped following its show.
    frozen_at: Option<f64>,
    handover: Option<Handover>,
    look: Look,
    /// The idle ramp has run out.
    is_idle: bool,
    pointer_events: Vec<walld_display::PointerEvent>,
    frames: u64,
    last_frame: f64,
    retries: Backoff,
    error: Option<String>,
}

impl Screen {
    pub fn new(output: Output) -> Self {
        Self {
            output,
            plan: None,
            presenter: Presenter::Blank,
            backdrop: None,
            pacer: FramePacer::default(),
            picture: None,
            picture_is_new: false,
            drawn: None,
            frozen_at: None,
            handover: None,
            look: Look::default(),
            is_idle: false,
            pointer_events: Vec::new(),
            frames: 0,
            last_frame: 0.0,
            retries: Backoff::default(),
            error: None,
        }
    }

    pub fn show(&self) -> Option<SceneId> {
        Some(self.plan?.show)
    }

    pub fn hold(&self) -> Option<PauseMode> {
        self.plan?.hold
    }

    pub fn fps(&self) -> f64 {
        // A panel of 59.95 Hz must not turn a cap of 60 into an odd one.
        self.plan.map_or(1.0, |plan| plan.fps).min(self.output.refresh.map_or(f64::MAX, f64::ceil))
    }

    pub fn is_hidden(&self) -> bool {
        self.pacer.is_hidden()
    }

    /// Whether someone can see its show move here.
    pub fn is_watching(&self) -> bool {
        self.frozen_at.is_none() && !self.pacer.is_hidden() && self.layout().is_some()
    }

    pub fn view(&self, scene_size: Option<Vec2>) -> Option<Viewport> {
        self.layout().map(|layout| layout.view(scene_size))
    }

    pub fn needs_artwork(&self, artwork: &SceneResources) -> bool {
        // A movie would have to be decoded from its start again.
        if artwork.is_lone_movie() && self.hold() != Some(PauseMode::Stop) {
            return true;
        }
        let is_waiting = self.wants_frame() || self.layout().is_none();
        self.presenter.is_on_gpu() || (is_waiting && !self.pacer.is_hidden() && self.error.is_none())
    }

    pub fn awaits_first_frame(&self) -> bool {
        self.drawn.is_none() && self.hold() != Some(PauseMode::Stop)
    }

    pub fn owns(&self, surface: &SurfaceId) -> bool {
        self.backdrop.as_ref().is_some_and(|backdrop| backdrop.id() == *surface)
    }

    pub fn notice(&mut self, event: SurfaceEvent, now: f64) {
        let Some(backdrop) = &mut self.backdrop else { return };
        match event {
            SurfaceEvent::Configured(size) => backdrop.set_logical_size(size),
            SurfaceEvent::Scaled(scale) => backdrop.set_scale(scale),
            SurfaceEvent::FrameDone => {
                self.pacer.answered(now);
                self.retries = Backoff::default();
            }
            SurfaceEvent::Pointer(event) => self.pointer_events.push(event),
            // river closes a surface on an output that is not ready yet.
            SurfaceEvent::Closed => {
                self.drop_surface();
                self.retries.fail(now);
            }
        }
    }

    pub fn follow_plan(&mut self, plan: &Plan, shell: &Shell, now: f64) {
        let wanted = plan.outputs.get(&self.output.name).copied();
        if wanted.map(|wanted| wanted.show) != self.show() {
            self.handover = wanted.and_then(|wanted| self.begin_handover(&wanted));
            self.presenter.invalidate();
            (self.picture, self.drawn, self.frozen_at) = (None, None, None);
        }
        if let Some(wanted) = wanted.filter(|wanted| self.plan.is_none_or(|old| old.theme != wanted.theme)) {
            self.look.change_theme(wanted.theme, self.drawn.is_some() && !plan.reduced_motion, now);
        }
        self.plan = wanted;
        if wanted.is_none() || self.backdrop.as_ref().is_some_and(|backdrop| backdrop.layer() != plan.layer) {
            self.drop_surface();
        }
        if wanted.is_some() && self.backdrop.is_none() && now >= self.retries.retry_at() {
            self.backdrop = Some(Backdrop::new(shell, &self.output, plan.layer));
        }
        self.pacer.check(now, || self.presenter.is_drawing());
        if self.pacer.is_hidden() && self.handover.take().is_some() {
            self.drawn = None;
        }
    }

    /// A screen that is not held never freezes, and one that is frozen stays so while it is held.
    pub fn set_frozen(&mut self, freezes: bool, scene_time: f64) {
        self.frozen_at = self.hold().and(self.frozen_at.or(freezes.then_some(scene_time)));
    }

    pub fn park(&mut self, fade: Ramp, is_idle: bool) {
        // What is held does not fade out. It does come back, or a pause would leave the output bare.
        self.look.set_fade(Some(fade).filter(|fade| self.hold().is_none() || fade.rises()));
        self.is_idle = is_idle;
    }

    /// What the pointer has done here since the last call, in the scene's terms.
    pub fn take_pointer_events(&mut self, scene_size: Option<Vec2>) -> impl Iterator<Item = PointerEvent> {
        let layout = self.layout().filter(|_| self.frozen_at.is_none());
        self.pointer_events.drain(..).filter_map(move |event| Some(layout?.in_scene(event, scene_size)))
    }

    pub fn take_picture(&mut self, picture: &DrawList) {
        if self.picture.as_ref().is_none_or(|own| self.frozen_at.is_none() && own != picture) {
            self.picture.get_or_insert_default().copy_from(picture);
            self.picture_is_new = true;
        }
    }

    /// `earlier` are the screens of the same show that have had their turn.
    pub fn draw(&mut self, show: &mut Show, earlier: &[&mut Self], shell: &Shell, gpus: &DeviceProvider, now: f64) {
        if let Some(backdrop) = &mut self.backdrop {
            backdrop.set_takes_pointer(shell, show.player.instance().uses_pointer());
        }
        self.look.set_themed(show.player.instance().scene().follows_theme());
        if self.next_frame_at().is_some_and(|at| at <= now) {
            self.picture_is_new |= self.look.advance(now);
            match self.present(show, earlier, shell, gpus) {
                Ok(presented) => {
                    self.error = None;
                    if presented {
                        (self.frames, self.last_frame) = (self.frames + 1, super::now());
                        self.pacer.presented(now, self.last_frame, self.fps());
                    }
                }
                Err(error) => self.fail(&error, now),
            }
        }
        if let Some(backdrop) = self.backdrop.as_ref().filter(|_| self.pacer.wants_probe()) {
            backdrop.probe();
            self.pacer.probed(super::now());
        }
    }

    /// Gives the GPU back when the time has come, and leaves the last frame in shared memory.
    pub fn rest(&mut self, shell: &Shell, release_gpu: f64, now: f64) {
        if self.hold() == Some(PauseMode::Stop) {
            // The artwork goes, so a later frame cannot be told as a change of this one.
            self.presenter.invalidate();
        }
        if let Some(backdrop) =
            self.backdrop.as_ref().filter(|_| self.rests_at(release_gpu).is_some_and(|at| at <= now))
        {
            let pixels = self.presenter.snapshot().and_then(|pixels| pixels.context("there is no frame to keep"));
            if let Err(error) = pixels.and_then(|pixels| self.presenter.show_pixels(shell, backdrop, pixels, || {})) {
                self.fail(&error, now);
            }
        }
    }

    pub fn deadlines(&self, release_gpu: f64) -> [(Option<f64>, &'static str); 4] {
        let new_surface = (self.plan.is_some() && self.backdrop.is_none()).then(|| self.retries.retry_at());
        [
            (new_surface, "time to retry the surface"),
            (self.next_frame_at(), "a frame is due"),
            (self.pacer.hides_at(), "a frame callback is late"),
            (self.rests_at(release_gpu), "time to give the GPU back"),
        ]
    }

    /// The picture of its show, without what may be left of the one before.
    pub fn screenshot(&self, show: &mut Show, gpus: &DeviceProvider) -> Result<RgbaImage> {
        let picture = self.picture.as_ref().unwrap_or(show.player.instance().draw_list());
        let view = self.view(picture.size).context("the compositor has not given the output a size yet")?;
        // Only the screen's own buffers hold what earlier frames have built up.
        let is_irreplaceable =
            show.player.instance().scene().has_feedback() && self.drawn.is_some() && self.handover.is_none();
        let on_screen = if is_irreplaceable || !self.wants_frame() { self.presenter.snapshot()? } else { None };
        let draw = || show.artwork.draw_still(gpus, picture, &self.as_drawn(view));
        Ok(enlarge(on_screen.map_or_else(draw, Ok)?, view.size))
    }

    pub fn report(&self, show: &Show) -> Option<OutputReport> {
        let mut problems = show.player.instance().problems();
        problems.extend(show.artwork.problems().chain(show.sound.problems.clone()).chain(self.error.clone()));
        let new_gaps = show.player.instance().scene().gaps[show.known_gaps..].to_vec();
        let still = show.player.is_still() && self.handover.is_none();
        let is_settled = show.player.deadline().is_none() && !self.wants_frame();
        let parked = self.is_idle && (is_settled || self.retries.is_spent());
        Some(OutputReport {
            condition: Condition {
                show: self.show()?,
                has_arrived: self.handover.is_none() && (self.drawn.is_some() || self.pacer.is_hidden()),
                hidden: self.pacer.is_hidden(),
                still,
                parked,
                problems,
                new_gaps,
            },
            frames: self.frames,
            timebase: self.frozen_at.map_or_else(|| show.player.timebase(), Timebase::standing_at),
        })
    }

    pub fn layout(&self) -> Option<Layout> {
        Some(Layout::new(self.backdrop.as_ref()?.sizes(&self.output)?, self.plan.as_ref()?))
    }

    fn as_drawn(&self, view: Viewport) -> Viewport {
        self.look.dress(view).reduced(self.plan.map_or(1.0, |plan| plan.resolution_scale))
    }

    /// When what is on screen goes out of date.
    fn stale_at(&self) -> Option<f64> {
        let is_stale = self.drawn != Some(self.layout()?) || self.picture_is_new || self.handover.is_some();
        if is_stale { Some(0.0) } else { self.look.changes_at() }
    }

    fn wants_frame(&self) -> bool {
        self.stale_at().is_some()
    }

    fn next_frame_at(&self) -> Option<f64> {
        // A hidden output that gets a callback takes a new scene or size, but does not follow the motion.
        let is_seen = !self.pacer.is_hidden() || self.drawn != self.layout();
        let has_given_up = self.is_idle && self.retries.is_spent();
        let stale_at = self.stale_at().filter(|_| self.picture.is_some() && is_seen && !has_given_up)?;
        Some(self.pacer.opens_at()?.max(stale_at).max(self.retries.retry_at()))
    }

    fn rests_at(&self, release_gpu: f64) -> Option<f64> {
        let can_rest = self.presenter.is_on_gpu() && (self.pacer.is_hidden() || !self.wants_frame());
        can_rest.then(|| self.last_frame + if self.hold() == Some(PauseMode::Stop) { 0.0 } else { release_gpu })
    }

    fn begin_handover(&self, plan: &OutputPlan) -> Option<Handover> {
        if plan.transition.kind == TransitionKind::None || plan.transition.seconds <= 0.0 || self.pacer.is_hidden() {
            return None;
        }
        let on_screen = self.presenter.snapshot().ok().flatten()?;
        Some(Handover::new(on_screen, plan.transition))
    }

    /// Returns whether a frame was presented.
    fn present(
        &mut self,
        show: &mut Show,
        earlier: &[&mut Self],
        shell: &Shell,
        gpus: &DeviceProvider,
    ) -> Result<bool> {
        let (Some(layout), Some(backdrop), Some(picture)) = (self.layout(), &self.backdrop, &self.picture) else {
            return Ok(false);
        };
        let view = self.as_drawn(layout.view(picture.size));
        if self.drawn != Some(layout) {
            self.presenter.invalidate();
        }
        let progress = show.artwork.prepare(gpus, picture, &view, DECODER_PATIENCE)?;
        if progress == Progress::Winding {
            return Ok(false);
        }
        let is_movie = show.artwork.is_lone_movie();
        let presented = if is_movie && Flipbook::suits(&view) && Handover::advance(&mut self.handover).is_none() {
            self.presenter.show_movie(shell, backdrop, show.artwork.on_cpu(&view)?, &view)?
        } else if show.artwork.is_plain() {
            let kept = self.handover.as_mut().and_then(|handover| handover.target.take());
            let mut pixels = match kept.filter(|(made_for, _)| *made_for == layout && !is_movie) {
                Some((_, pixels)) => pixels,
                None => show.artwork.on_cpu(&view)?.draw(picture, &view),
            };
            if let Some(handover) = Handover::advance(&mut self.handover) {
                let mixed = handover.overlay.over(&pixels, view.size);
                handover.target = Some((layout, std::mem::replace(&mut pixels, mixed)));
            }
            self.presenter.show_pixels(shell, backdrop, pixels, || backdrop.ask_for_callback())?;
            true
        } else {
            let art = show.artwork.on_gpu(gpus)?;
            let overlay = Handover::advance(&mut self.handover).map(|handover| &mut handover.overlay);
            let is_twin = |other: &&&mut Self| {
                other.drawn == Some(layout) && !other.picture_is_new && other.picture == self.picture
            };
            let twin = earlier.iter().find(is_twin).map(|twin| &twin.presenter);
            self.presenter.show_on_gpu(shell, backdrop, art, (picture, &view), overlay, twin)?
        };
        (self.drawn, self.picture_is_new) = (Some(layout), progress == Progress::Behind);
        Ok(presented)
    }

    fn fail(&mut self, error: &anyhow::Error, now: f64) {
        let message = format!("cannot draw on {}: {error:#}", self.output.name);
        if self.presenter.is_on_gpu() {
            self.presenter = Presenter::Blank;
        }
        (self.error, self.drawn, self.handover) = (Some(message), None, None);
        self.retries.fail(now);
    }

    fn drop_surface(&mut self) {
        self.presenter = Presenter::Blank;
        (self.backdrop, self.drawn, self.handover, self.pacer) = (None, None, None, FramePacer::default());
    }
}
