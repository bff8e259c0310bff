//! The kept frame of one output. Only what changed in it is drawn again.

use std::sync::{Arc, Weak};

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::RgbaImage;
use walld_scene::DrawList;

use super::damage::Planner;
use super::paint::{Frame, Painters};
use super::pipeline::buffer;
use super::quads::Quads;
use super::sheets::{Sheet, Sheets};
use super::simplify::simplify;
use super::textures::extent;
use super::timer::Timer;
use super::{Gpu, GpuResources, OutgoingFrame, Rect, Viewport};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    On,
    /// Every pass of every frame is drawn, at its authored size. This is the measure of the other, in cost and in pixels.
    Off,
}

pub struct OutputRenderer {
    pub(super) frame: Sheet,
    layers: Layers,
    pub(super) timer: Option<Timer>,
    reuse: Reuse,
    /// What the frame holds. Without a view, nothing that can be built on.
    drawn: (DrawList, Option<Viewport>),
    /// The list before that, whose memory is used again.
    spare: DrawList,
    damage: Vec<Rect>,
    pub(super) gpu: Arc<Gpu>,
}

/// What an output keeps for the layers of one scene.
#[derive(Default)]
struct Layers {
    scene: Weak<()>,
    late_frames: u64,
    planner: Planner,
    sheets: Sheets,
    quads: Quads,
    painters: Painters,
}

impl OutputRenderer {
    pub fn new(gpu: Arc<Gpu>, size: UVec2, reuse: Reuse) -> Result<Self> {
        let limit = gpu.largest_side();
        ensure!(size.max_element() <= limit, "{}×{} is over this GPU's limit of {limit} px a side", size.x, size.y);
        let (layers, drawn, spare, damage) = Default::default();
        Ok(Self { frame: Sheet::new(&gpu, size), layers, timer: None, reuse, drawn, spare, damage, gpu })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn size(&self) -> UVec2 {
        self.frame.size()
    }

    /// Makes the next draw a whole one, as it must be for another scene.
    pub fn invalidate(&mut self) {
        self.drawn.1 = None;
    }

    /// The pixels that the last draw touched.
    pub fn damage(&self) -> &[Rect] {
        &self.damage
    }

    /// Returns false, and leaves the GPU alone, if no pixel would change.
    pub fn draw(
        &mut self,
        art: &GpuResources,
        list: &DrawList,
        view: &Viewport,
        mut overlay: Option<&mut OutgoingFrame>,
    ) -> Result<bool> {
        if self.layers.scene.as_ptr() != Arc::as_ptr(&art.owner) {
            (self.layers, self.drawn.1) = (Layers { scene: Arc::downgrade(&art.owner), ..Layers::default() }, None);
        }
        let Layers { late_frames, planner, sheets, quads, painters, .. } = &mut self.layers;
        if std::mem::replace(late_frames, art.late_frames) != art.late_frames || self.reuse == Reuse::Off {
            painters.chains.invalidate();
            self.drawn.1 = None;
        }
        std::mem::swap(&mut self.drawn.0, &mut self.spare);
        self.drawn.0.copy_from(list);
        if self.reuse == Reuse::On {
            simplify(&mut self.drawn.0, art, view);
        }
        // Taken, so that a draw that fails is not built on.
        let builds_on = self.drawn.1.take().as_ref() == Some(view) && overlay.is_none();
        let (list, whole) = (&self.drawn.0, [Rect::of_size(view.size)]);
        let stretches = planner.plan(&art.scene, view, builds_on.then_some(&self.spare), list);
        self.damage = stretches.last().filter(|_| builds_on).map_or(whole.into(), |top| top.changed.clone());

        if !self.damage.is_empty() {
            quads.upload(art, list, view, overlay.as_deref_mut());
            let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            self.timer.iter().for_each(|timer| timer.start(&mut encoder));
            let mut frame = Frame { art, list, view, quads, planner, reuse: self.reuse, below: None };
            painters.begin(&mut encoder, frame)?;
            let targets = sheets.assign(&self.gpu, view.size, &stretches, self.reuse == Reuse::On);
            let targets = targets.iter().map(|(sheet, is_kept)| (sheet, *is_kept)).chain([(&self.frame, true)]);
            for (stretch, (sheet, is_kept)) in stretches.iter().zip(targets) {
                let rects = if is_kept && builds_on { &stretch.changed[..] } else { &whole };
                painters.paint(&mut encoder, frame, stretch, (sheet, rects), overlay.as_deref())?;
                frame.below = Some((sheet, !stretch.changed.is_empty()));
            }
            self.timer.iter().for_each(|timer| timer.stop(&mut encoder));
            self.gpu.queue.submit([encoder.finish()]);
        }
        self.drawn.1 = overlay.is_none().then_some(*view);
        Ok(!self.damage.is_empty())
    }

    /// Takes the frame of another output that shows the same list, if that has the same view and took much to draw.
    /// A small change is cheaper to draw twice, since nothing can be built on a copy.
    pub fn copy(&mut self, twin: &Self, view: &Viewport) -> bool {
        let whole = Rect::of_size(view.size);
        let is_costly = 2 * twin.damage.iter().map(|rect| rect.area()).sum::<u64>() > whole.area();
        let copies = is_costly && twin.drawn.1.as_ref() == Some(view) && Arc::ptr_eq(&twin.gpu, &self.gpu);
        if copies {
            let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            self.frame.copy_from(&mut encoder, &twin.frame, whole);
            self.gpu.queue.submit([encoder.finish()]);
            (self.damage, self.drawn.1) = (vec![whole], None);
        }
        copies
    }

    #[cfg(test)]
    pub(super) fn chains(&self) -> &super::chains::Chains {
        &self.layers.painters.chains
    }

    /// Waits for the GPU, and copies the frame from it.
    pub fn read(&self) -> Result<RgbaImage> {
        let size = self.size();
        let stride = (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = buffer(&self.gpu, stride as usize * size.y as usize, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        encoder.copy_texture_to_buffer(
            self.frame.texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            extent(size),
        );
        self.gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.gpu.wait()?;
        ensure!(self.gpu.is_usable(), "the GPU failed to draw the frame");

        let mapped = buffer.get_mapped_range(..).context("cannot read the frame from the GPU")?;
        let mut image = RgbaImage::new(size.x, size.y);
        for (row, source) in image.rows_mut().zip(mapped.chunks_exact(stride as usize)) {
            row.zip(source.as_chunks().0).for_each(|(pixel, &[blue, green, red, _])| pixel.0 = [red, green, blue, 255]);
        }
        Ok(image)
    }
}
