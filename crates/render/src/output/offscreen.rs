//! Draws a scene off screen.

use std::time::Duration;

use anyhow::Result;
use image::RgbaImage;
use walld_scene::DrawList;

use super::timer::Timer;
use super::{DeviceProvider, OutputRenderer, Reuse, SceneResources, Viewport, enlarge};

pub struct OffscreenRenderer<'a> {
    artwork: &'a mut SceneResources,
    gpus: &'a DeviceProvider,
    view: Viewport,
    reuse: Reuse,
    canvas: Option<OutputRenderer>,
    /// The last frame of a scene that needs no GPU.
    plain: RgbaImage,
    /// What the frames have taken by the GPU's own clock. It counts once it is set, and is unset if the GPU cannot time.
    pub gpu_seconds: Option<f64>,
}

impl<'a> OffscreenRenderer<'a> {
    pub fn new(artwork: &'a mut SceneResources, gpus: &'a DeviceProvider, view: Viewport, reuse: Reuse) -> Self {
        Self { artwork, gpus, view, reuse, canvas: None, plain: RgbaImage::default(), gpu_seconds: None }
    }

    /// Draws a frame, for later ones to build on. Returns whether any pixel may have changed.
    pub fn draw(&mut self, list: &DrawList) -> Result<bool> {
        self.artwork.prepare(self.gpus, list, &self.view, Duration::MAX)?;
        if self.artwork.is_plain() {
            (self.plain, self.gpu_seconds) = (self.artwork.on_cpu(&self.view)?.draw(list, &self.view), None);
            return Ok(true);
        }
        let uploaded = self.artwork.on_gpu(self.gpus)?;
        let gpu = uploaded.gpu().clone();
        let canvas =
            self.canvas.take().map_or_else(|| OutputRenderer::new(gpu.clone(), self.view.size, self.reuse), Ok)?;
        let canvas = self.canvas.insert(canvas);
        if self.gpu_seconds.is_some() && canvas.timer.is_none() {
            canvas.timer = Timer::new(&gpu);
        }
        let has_drawn = canvas.draw(uploaded, list, &self.view, None)?;
        if has_drawn {
            // Or frames would pile up faster than they are drawn.
            gpu.wait()?;
            let seconds = canvas.timer.as_ref().map(|timer| timer.seconds(&gpu)).transpose()?;
            self.gpu_seconds = self.gpu_seconds.zip(seconds).map(|(sum, seconds)| sum + seconds);
        }
        Ok(has_drawn)
    }

    /// The last frame.
    pub fn read(&self) -> Result<RgbaImage> {
        self.canvas.as_ref().map_or_else(|| Ok(enlarge(self.plain.clone(), self.view.size)), OutputRenderer::read)
    }

    /// Draws the last frame, and returns it.
    pub fn finish(mut self, list: &DrawList) -> Result<RgbaImage> {
        self.draw(list)?;
        self.read()
    }
}
