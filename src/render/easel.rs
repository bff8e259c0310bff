//! Draws a scene off screen.

use std::time::Duration;

use anyhow::Result;
use image::RgbaImage;

use super::{Artwork, Canvas, GpuSource, View, enlarge};
use crate::scene::DrawList;

pub struct Easel<'a> {
    artwork: &'a mut Artwork,
    gpus: &'a GpuSource,
    view: View,
    canvas: Option<Canvas>,
}

impl<'a> Easel<'a> {
    pub fn new(artwork: &'a mut Artwork, gpus: &'a GpuSource, view: View) -> Self {
        Self { artwork, gpus, view, canvas: None }
    }

    /// Draws a frame on the GPU, for later ones to build on.
    pub fn draw(&mut self, list: &DrawList) -> Result<&Canvas> {
        self.artwork.prepare(self.gpus, list, &self.view, Duration::MAX)?;
        let uploaded = self.artwork.on_gpu(self.gpus)?;
        let canvas = self.canvas.take().map_or_else(|| Canvas::new(uploaded.gpu().clone(), self.view.size), Ok)?;
        let canvas = self.canvas.insert(canvas);
        canvas.draw(uploaded, list, &self.view, None)?;
        // Or frames would pile up faster than they are drawn.
        uploaded.gpu().wait()?;
        Ok(canvas)
    }

    /// Draws the last frame, and returns it.
    pub fn finish(mut self, list: &DrawList) -> Result<RgbaImage> {
        if self.artwork.is_plain() {
            self.artwork.prepare(self.gpus, list, &self.view, Duration::MAX)?;
            return Ok(enlarge(self.artwork.on_cpu(&self.view)?.draw(list, &self.view), self.view.size));
        }
        self.draw(list)?.read()
    }
}
