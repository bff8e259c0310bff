//! Describes an output to the daemon, as a report or as a screenshot.

use anyhow::{Context, Result};
use image::RgbaImage;
use walld_av::page::Page;
use walld_render::{DeviceProvider, GpuFault, enlarge};
use walld_runtime::player::Timebase;

use super::OutputState;
use crate::render_loop::plan::SceneId;
use crate::render_loop::report::{OutputHealth, OutputReport};
use crate::render_loop::scene::ActiveScene;

impl OutputState {
    pub fn report(&self, id: SceneId, scene: &ActiveScene) -> OutputReport {
        let mut problems = scene.problems();
        problems.extend(self.recovery.problem());
        let is_in_transition = self.content.transition.is_some();
        let is_at_rest = scene.follows_minutes || (scene.player.deadline().is_none() && !self.needs_frame());
        let instance = scene.player.instance();
        OutputReport {
            health: OutputHealth {
                scene: id,
                is_presented: !is_in_transition && (self.content.drawn_layout.is_some() || self.is_hidden()),
                is_hidden: self.is_hidden(),
                is_still: scene.is_still(),
                is_parked: (self.schedule.is_parked && is_at_rest) || self.has_given_up(),
                problems,
                new_gaps: scene.gaps_since_load().to_vec(),
                approximated: instance.scene().approximated.clone(),
                hints: instance.scene().hints.clone(),
                blocked_hosts: scene.resources.page.iter().flat_map(Page::blocked_hosts).collect(),
                follows_minutes: scene.follows_minutes,
                screen_use: instance.screen_use(),
                uses_pointer: scene.uses_pointer() && self.is_visible_and_playing() && !self.schedule.is_parked,
                uses_spectrum: scene.uses_spectrum(),
            },
            frames: self.schedule.frame_count,
            timebase: self.content.frozen_at.map_or_else(|| scene.player.timebase(), Timebase::frozen_at),
        }
    }

    /// Returns an image of the scene at the output's size, without what a transition still shows of the scene before.
    pub fn screenshot(&self, scene: &mut ActiveScene, devices: &DeviceProvider) -> Result<RgbaImage> {
        let instance = scene.player.instance();
        let draw_list = self.content.draw_list.as_ref().unwrap_or(instance.draw_list());
        let layout = self.layout().context("the compositor has not given the output a size yet")?;
        let viewport = layout.viewport(draw_list.size);
        // A feedback effect cannot be drawn afresh: only this output's buffers hold what earlier frames have built up.
        let has_history =
            instance.scene().has_feedback() && self.content.drawn_layout.is_some() && self.content.transition.is_none();
        let is_on_screen = has_history || !self.needs_frame();
        let on_screen = if is_on_screen { self.presenter.snapshot().ok().flatten() } else { None };
        let mut draw = || scene.resources.draw_still(devices, draw_list, &self.final_viewport(viewport));
        let image = match on_screen.map_or_else(&mut draw, Ok) {
            // A device may have been lost long ago, with nothing drawn since. The second attempt gets a new one.
            Err(error) if error.is::<GpuFault>() => draw()?,
            result => result?,
        };
        Ok(enlarge(image, viewport.size))
    }
}
