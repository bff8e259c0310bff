//! Draws an output's frame by the cheapest of three routes, and presents it.
//!
//! An animated image, a plain video or a web page goes to shared memory at its own size. Any other image or colour is
//! drawn on the CPU at the output's size. Everything else is drawn on the GPU.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{Result, anyhow};
use walld_av::FrameStatus;
use walld_base::options::Transition;
use walld_render::{DeviceProvider, GpuFault, SceneResources, Viewport};

use super::OutputState;
use super::transition::ActiveTransition;
use crate::render_loop::clock::Clock;
use crate::render_loop::presenter::{FrameCallback, GpuFrame, Presenter, ShmAnimation};
use crate::render_loop::scene::ActiveScene;

/// How long a frame waits for the decoder of a video or an animated image to catch up.
const DECODER_TIMEOUT: Duration = Duration::from_millis(20);

/// What the outputs of a scene share while they draw in one step.
pub struct DrawContext<'a> {
    pub devices: &'a DeviceProvider,
    /// The time of the step.
    pub now: f64,
    /// The time after slow work within the step.
    pub clock: Clock<'a>,
    /// Once the GPU has failed one output, the others do not each try a new device.
    pub gpu_fault: Option<GpuFault>,
}

impl OutputState {
    /// Draws a frame if one is due. `already_drawn` are the outputs of the same scene that came earlier in this step.
    pub fn draw(&mut self, scene: &mut ActiveScene, already_drawn: &[Self], context: &mut DrawContext) {
        let now = context.now;
        self.shared.surface.set_accepts_pointer(scene.uses_pointer());
        self.content.appearance.set_scene_uses_theme(scene.resources.uses_theme());
        if self.frame_due_at().is_some_and(|at| at <= now) {
            self.content.is_dirty |= self.content.appearance.advance(now);
            // A driver that fails may make wgpu panic in any call. All that was on the GPU is then made again.
            let result = catch_unwind(AssertUnwindSafe(|| self.present(&mut scene.resources, already_drawn, context)));
            let result = result.unwrap_or_else(|_| {
                scene.resources.release();
                Err(anyhow!("walld crashed while drawing; please report this"))
            });
            if let Err(error) = result {
                self.record_failure(&error, (context.clock)());
                self.show_stand_in(scene, context.devices);
                context.gpu_fault = error.downcast().ok();
            }
        }
        self.renew_copy_if_due(now);
        if self.schedule.pacer.wants_probe() {
            self.shared.surface.request_frame();
            self.shared.surface.commit();
            self.schedule.pacer.record_probe((context.clock)());
        }
    }

    /// After `release_gpu` seconds without a frame, leaves the last in shared memory and releases the GPU or the decoder.
    pub fn release_idle_gpu(&mut self, release_gpu: f64, now: f64) {
        if self.is_stopped() {
            // The scene's resources are about to be released, so no later frame can be drawn as a change of this one.
            self.presenter.invalidate();
        }
        if self.gpu_release_due_at(release_gpu).is_some_and(|at| at <= now)
            && let Err(error) = self.presenter.leave_device(&*self.shared.surface)
        {
            // The output is drawn again once it can be seen. Until then nothing is known to be wrong.
            tracing::warn!("cannot keep the frame of {}: {error:#}", self.output.name);
            self.content.forget_frame();
        }
    }

    /// Draws a still picture whose buffer has been given up again, if the next scene's transition starts from it.
    pub fn redraw_for_transition(&mut self, scene: &mut ActiveScene, devices: &DeviceProvider, transition: Transition) {
        if matches!(self.presenter, Presenter::Released { redrawn: None }) && self.shows_transition(transition) {
            // If the file has gone, the next scene only starts without a transition.
            self.presenter = Presenter::Released { redrawn: self.screenshot(scene, devices).ok() };
        }
    }

    /// Adds the theme, the fade and the resolution scale to a layout's viewport.
    pub(super) fn final_viewport(&self, viewport: Viewport) -> Viewport {
        self.content.appearance.apply_to(viewport).reduced(self.plan.map_or(1.0, |plan| plan.resolution_scale))
    }

    fn present(&mut self, resources: &mut SceneResources, already_drawn: &[Self], context: &DrawContext) -> Result<()> {
        let (Some(layout), Some(draw_list)) = (self.layout(), &self.content.draw_list) else { return Ok(()) };
        if let Some(fault) = &context.gpu_fault {
            return Err(fault.clone().into());
        }
        let viewport = self.final_viewport(layout.viewport(draw_list.size));
        if self.content.drawn_layout != Some(layout) {
            self.presenter.invalidate();
        }
        let status = resources.prepare(context.devices, draw_list, &viewport, DECODER_TIMEOUT)?;
        if status == FrameStatus::NotReady {
            return Ok(());
        }

        let surface = &*self.shared.surface;
        let transition = &mut self.content.transition;
        let clock = context.clock;
        let began_at = clock();
        let is_animation = resources.is_software_animation();
        let is_presented = if is_animation
            && ShmAnimation::suits(resources.on_cpu(&viewport)?, &viewport)
            && ActiveTransition::advance(transition, clock()).is_none()
        {
            self.presenter.present_animation(surface, resources.on_cpu(&viewport)?, &viewport)?
        } else if resources.is_software() {
            let cached = transition.as_mut().and_then(|transition| transition.take_incoming(layout));
            let mut image = match cached {
                Some(image) if !is_animation => image,
                _ => resources.on_cpu(&viewport)?.draw(draw_list, &viewport),
            };
            if let Some(transition) = ActiveTransition::advance(transition, clock()) {
                image = transition.composite(image, layout, viewport.size);
            }
            self.presenter.present_image(surface, image, FrameCallback::Request)?;
            if transition.is_none() && resources.is_quick_to_redraw() && !surface.takes_copy() {
                self.presenter.release_image();
            }
            true
        } else {
            let resources = resources.on_gpu(context.devices)?;
            let outgoing = ActiveTransition::advance(transition, clock()).map(|transition| &mut transition.outgoing);
            let mirror = already_drawn.iter().find(|other| other.content.shows(draw_list, layout));
            let frame = GpuFrame { resources, draw_list, viewport: &viewport, outgoing, time: context.now };
            let mirror = mirror.map(|mirror| &mirror.presenter);
            self.presenter.present_from_gpu(surface, frame, mirror, &mut self.swapchain_policy)?
        };
        self.content.drawn_layout = Some(layout);
        self.content.is_dirty = status == FrameStatus::Late;
        self.recovery.record_success(context.now);
        if is_presented {
            self.shared.mark_has_picture();
            self.copy.is_stale = surface.takes_copy();
            self.schedule.record_frame(context.now, began_at, clock(), self.fps());
        }
        Ok(())
    }
}
