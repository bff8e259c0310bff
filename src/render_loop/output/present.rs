//! Draws an output's frame by the cheapest of three routes, and presents it.
//!
//! An animated image goes to shared memory at its own size. Any other image or colour is drawn on the CPU at the
//! output's size. Everything else is drawn on the GPU.

use std::time::Duration;

use anyhow::{Context, Result};
use walld_av::FrameStatus;
use walld_display::Backend;
use walld_render::{DeviceProvider, SceneResources, Viewport};

use super::OutputState;
use super::transition::ActiveTransition;
use crate::render_loop::active_scene::ActiveScene;
use crate::render_loop::clock::Clock;
use crate::render_loop::presenter::{FrameCallback, GpuFrame, PresentTarget, ShmAnimation};

/// How long a frame waits for the decoder of a video or an animated image to catch up.
const DECODER_TIMEOUT: Duration = Duration::from_millis(20);

/// What all outputs share while they draw in one step.
pub struct DrawContext<'a> {
    pub backend: &'a mut dyn Backend,
    pub devices: &'a DeviceProvider,
    /// The time of the step.
    pub now: f64,
    /// The time after slow work within the step.
    pub clock: Clock<'a>,
}

impl OutputState {
    /// Draws a frame if one is due. `already_drawn` are the outputs of the same scene that came earlier in this step.
    pub fn draw(&mut self, scene: &mut ActiveScene, already_drawn: &[&mut Self], context: &mut DrawContext) {
        let now = context.now;
        if let Some(surface) = &mut self.surface {
            surface.set_accepts_pointer(scene.player.instance().uses_pointer());
        }
        self.content.appearance.set_scene_uses_theme(scene.player.instance().scene().uses_theme());
        if self.frame_due_at().is_some_and(|at| at <= now) {
            self.content.is_dirty |= self.content.appearance.advance(now);
            match self.present(&mut scene.resources, already_drawn, context) {
                Ok(is_presented) => {
                    self.error = None;
                    if is_presented {
                        let fps = self.fps();
                        self.schedule.record_frame(now, (context.clock)(), fps);
                    }
                }
                Err(error) => self.record_failure(&error, now),
            }
        }
        if self.schedule.pacer.wants_probe()
            && let Some(surface) = &mut self.surface
        {
            surface.probe_visibility();
            self.schedule.pacer.record_probe((context.clock)());
        }
    }

    /// Moves the last frame to shared memory, and so releases the GPU, after `release_gpu` seconds without a frame.
    pub fn release_idle_gpu(&mut self, release_gpu: f64, context: &mut DrawContext) {
        if self.is_stopped() {
            // The scene's resources are about to be released, so no later frame can be drawn as a change of this one.
            self.presenter.invalidate();
        }
        if self.gpu_release_due_at(release_gpu).is_some_and(|at| at <= context.now)
            && let Err(error) = self.move_frame_to_shared_memory(context.backend)
        {
            self.record_failure(&error, context.now);
        }
    }

    /// Adds the theme, the fade and the resolution scale to a layout's viewport.
    pub(super) fn final_viewport(&self, viewport: Viewport) -> Viewport {
        self.content.appearance.apply_to(viewport).reduced(self.plan.map_or(1.0, |plan| plan.resolution_scale))
    }

    fn move_frame_to_shared_memory(&mut self, backend: &mut dyn Backend) -> Result<()> {
        let Some(surface) = self.surface.as_deref_mut() else { return Ok(()) };
        let image = self.presenter.snapshot()?.context("there is no frame to keep")?;
        self.presenter.present_image(PresentTarget { backend, surface }, image, FrameCallback::Skip)
    }

    /// Returns whether a frame was presented.
    fn present(
        &mut self,
        resources: &mut SceneResources,
        already_drawn: &[&mut Self],
        context: &mut DrawContext,
    ) -> Result<bool> {
        let (Some(layout), Some(draw_list)) = (self.layout(), &self.content.draw_list) else { return Ok(false) };
        let viewport = self.final_viewport(layout.viewport(draw_list.size));
        let Some(surface) = self.surface.as_deref_mut() else { return Ok(false) };
        if self.content.drawn_layout != Some(layout) {
            self.presenter.invalidate();
        }
        let status = resources.prepare(context.devices, draw_list, &viewport, DECODER_TIMEOUT)?;
        if status == FrameStatus::NotReady {
            return Ok(false);
        }

        let target = PresentTarget { backend: context.backend, surface };
        let transition = &mut self.content.transition;
        let clock = context.clock;
        let is_animated_image = resources.is_animated_image();
        let is_presented = if is_animated_image
            && ShmAnimation::suits(&viewport)
            && ActiveTransition::advance(transition, clock()).is_none()
        {
            self.presenter.present_animation(target, resources.on_cpu(&viewport)?, &viewport)?
        } else if resources.is_software() {
            let cached = transition.as_mut().and_then(|transition| transition.take_incoming(layout));
            let mut image = match cached {
                Some(image) if !is_animated_image => image,
                _ => resources.on_cpu(&viewport)?.draw(draw_list, &viewport),
            };
            if let Some(transition) = ActiveTransition::advance(transition, clock()) {
                image = transition.composite(image, layout, viewport.size);
            }
            self.presenter.present_image(target, image, FrameCallback::Request)?;
            true
        } else {
            let resources = resources.on_gpu(context.devices)?;
            let outgoing = ActiveTransition::advance(transition, clock()).map(|transition| &mut transition.outgoing);
            let mirror = already_drawn.iter().find(|other| other.content.shows(draw_list, layout));
            let frame = GpuFrame { resources, draw_list, viewport: &viewport, outgoing };
            self.presenter.present_from_gpu(target, frame, mirror.map(|mirror| &mirror.presenter))?
        };
        self.content.drawn_layout = Some(layout);
        self.content.is_dirty = status == FrameStatus::Late;
        Ok(is_presented)
    }
}
