//! Draws a scene without a window, on the CPU or the GPU as the scene requires.

use std::time::Duration;

use anyhow::Result;
use image::RgbaImage;
use walld_scene::DrawList;

use super::presented::{Presented, PresentedArea};
use super::renderer::OutputRenderer;
use crate::draw::Reuse;
use crate::gpu::{DeviceProvider, GpuTimer};
use crate::images::enlarge;
use crate::resources::SceneResources;
use crate::viewport::Viewport;

pub struct OffscreenRenderer<'a> {
    resources: &'a mut SceneResources,
    gpus: &'a DeviceProvider,
    viewport: Viewport,
    reuse: Reuse,
    /// `None` until a frame has been drawn on the GPU.
    renderer: Option<OutputRenderer>,
    /// What a scene on the CPU last showed. It is drawn only when it is read.
    software_list: DrawList,
    presented: Presented,
    /// The time that the frames have taken by the GPU's own clock. Set it to start counting. It goes back to `None` if
    /// the frames cannot be timed.
    pub gpu_seconds: Option<f64>,
}

impl<'a> OffscreenRenderer<'a> {
    pub fn new(resources: &'a mut SceneResources, gpus: &'a DeviceProvider, viewport: Viewport, reuse: Reuse) -> Self {
        if reuse == Reuse::Off {
            resources.move_video_to_gpu();
        }
        let (software_list, presented) = Default::default();
        Self { resources, gpus, viewport, reuse, renderer: None, software_list, presented, gpu_seconds: None }
    }

    pub fn resources(&mut self) -> &mut SceneResources {
        self.resources
    }

    /// Draws a frame, which later ones build on. Returns whether any pixel may have changed.
    pub fn draw(&mut self, list: &DrawList) -> Result<bool> {
        self.resources.prepare(self.gpus, list, &self.viewport, Duration::MAX)?;
        if self.resources.is_software() {
            self.software_list.copy_from(list);
            self.gpu_seconds = None;
            return Ok(true);
        }
        let resources = self.resources.on_gpu(self.gpus)?;
        let gpu = resources.gpu();
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            None => self.renderer.insert(OutputRenderer::new(gpu.clone(), self.viewport.size, self.reuse)?),
        };
        if self.gpu_seconds.is_some() && renderer.timer.is_none() {
            renderer.timer = GpuTimer::new(gpu);
        }
        let has_drawn = renderer.draw(resources, list, &self.viewport, None)?;
        if has_drawn {
            // Without the wait, frames would pile up faster than they are drawn.
            gpu.wait()?;
            let seconds = renderer.timer.as_ref().map(|timer| timer.seconds(gpu)).transpose()?;
            self.gpu_seconds = self.gpu_seconds.zip(seconds).map(|(sum, seconds)| sum + seconds);
        }
        Ok(has_drawn)
    }

    /// Copies the last frame out, as the daemon does to show it. Each frame that is drawn must come here.
    ///
    /// What would go to shared memory is passed to `write`.
    pub fn present(&mut self, write: impl FnMut(PresentedArea) -> Result<()>) -> Result<()> {
        match &self.renderer {
            Some(renderer) => self.presented.copy_frame(renderer, write),
            None => self.presented.copy_image(self.resources.on_cpu(&self.viewport)?.current(), write),
        }
    }

    /// Returns the last frame.
    pub fn read(&mut self) -> Result<RgbaImage> {
        if let Some(renderer) = &self.renderer {
            return renderer.read();
        }
        let frame = self.resources.on_cpu(&self.viewport)?.draw(&self.software_list, &self.viewport);
        Ok(enlarge(frame, self.viewport.size))
    }

    /// Draws a final frame, and returns it.
    pub fn finish(mut self, list: &DrawList) -> Result<RgbaImage> {
        self.draw(list)?;
        self.read()
    }
}

impl SceneResources {
    /// Draws one frame without a window, and returns it.
    pub fn draw_still(&mut self, gpus: &DeviceProvider, list: &DrawList, viewport: &Viewport) -> Result<RgbaImage> {
        OffscreenRenderer::new(self, gpus, *viewport, Reuse::On).finish(list)
    }
}
