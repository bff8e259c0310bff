//! Draws the frames of one output, and hands them on.

use std::sync::{Arc, Weak};

use anyhow::{Result, ensure};
use glam::UVec2;
use image::RgbaImage;
use walld_base::rect::Rect;
use walld_scene::DrawList;

use super::convert::FrameConverter;
use super::kept_frame::{DrawSettings, KeptFrame, Recording};
use super::reflections::Reflections;
use crate::draw::{ReflectionTextures, Reuse};
use crate::gpu::format::TargetFormat;
use crate::gpu::{Gpu, GpuTimer, StagingBuffer};
use crate::plan::Damage;
use crate::resources::GpuResources;
use crate::transition::OutgoingFrame;
use crate::viewport::Viewport;

pub struct OutputRenderer {
    frame: KeptFrame,
    reflections: Reflections,
    converter: FrameConverter,
    /// Points to the `GpuResources::identity` of the scene that the frames were last drawn for.
    scene_identity: Weak<()>,
    /// The value that `GpuResources::late_frames` had in the previous frame.
    late_frames: u64,
    pub(super) timer: Option<GpuTimer>,
    reuse: Reuse,
    gpu: Arc<Gpu>,
}

impl OutputRenderer {
    pub fn new(gpu: Arc<Gpu>, size: UVec2, reuse: Reuse) -> Result<Self> {
        let limit = gpu.max_texture_side();
        ensure!(size.max_element() <= limit, "{}×{} is over this GPU's limit of {limit} px a side", size.x, size.y);
        Ok(Self {
            frame: KeptFrame::new(&gpu, TargetFormat::DISPLAY, size),
            reflections: Reflections::default(),
            converter: FrameConverter::default(),
            scene_identity: Weak::new(),
            late_frames: 0,
            timer: None,
            reuse,
            gpu,
        })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn size(&self) -> UVec2 {
        self.frame.target.size()
    }

    /// Makes the next draw a full redraw.
    pub fn invalidate(&mut self) {
        self.frame.viewport = None;
    }

    /// Returns the pixels that the last draw touched.
    pub fn damage(&self) -> &[Rect] {
        self.frame.damage.rects()
    }

    /// Brings the frame up to `list`, with `outgoing` over it during a transition.
    ///
    /// Returns false, and leaves the GPU alone, if no pixel would change.
    pub fn draw(
        &mut self,
        resources: &GpuResources,
        list: &DrawList,
        viewport: &Viewport,
        mut outgoing: Option<&mut OutgoingFrame>,
    ) -> Result<bool> {
        self.drop_stale_caches(resources);
        if let Some(outgoing) = &mut outgoing {
            outgoing.upload(&self.gpu);
        }
        let reflections = ReflectionTextures::default();
        let settings =
            DrawSettings { resources, viewport, reuse: self.reuse, reflections, outgoing: outgoing.as_deref() };
        let result = self.record_and_submit(settings, list);
        // The frames believe that they hold what has been recorded.
        if result.is_err() {
            self.invalidate_effects();
        }
        result
    }

    fn record_and_submit(&mut self, settings: DrawSettings, list: &DrawList) -> Result<bool> {
        let mut recording = Recording::new(&self.gpu, self.timer.as_ref());
        self.reflections.draw(&mut recording, settings, list)?;
        let has_changed = self.frame.draw(
            &mut recording,
            DrawSettings { reflections: self.reflections.textures(), ..settings },
            |own| {
                own.copy_from(list);
                self.reflections.mark_changes(own);
            },
        )?;
        recording.submit()?;
        Ok(has_changed)
    }

    /// Copies the frame of another output that has just drawn the same list, and returns whether it did.
    ///
    /// It does so only if that frame has the same viewport and was mostly redrawn. A small change is cheaper to draw
    /// twice, because the frame after a copy must be a full redraw.
    pub fn copy_from_mirror(&mut self, mirror: &Self, viewport: &Viewport) -> bool {
        let was_mostly_redrawn = 2 * mirror.frame.damage.area() > viewport.rect().area();
        if !was_mostly_redrawn || mirror.frame.viewport != Some(*viewport) || !Arc::ptr_eq(&mirror.gpu, &self.gpu) {
            return false;
        }
        self.set_format(mirror.frame.target.format());
        let mut encoder = self.gpu.create_encoder();
        self.frame.target.copy_from(&mut encoder, &mirror.frame.target, viewport.rect());
        self.gpu.submit(encoder);
        self.frame.damage = Damage::of(viewport.rect());
        self.invalidate();
        true
    }

    /// Waits for the GPU, and copies the frame from it.
    pub fn read(&self) -> Result<RgbaImage> {
        self.converter.read_back(&self.gpu, self.frame.target.color())
    }

    /// Waits for the GPU, and passes `consume` each area of the frame as BGRA, with the bytes from one row to the next.
    pub fn read_areas(
        &self,
        areas: &[Rect],
        staging: &mut StagingBuffer,
        consume: impl FnMut(Rect, &[u8], usize) -> Result<()>,
    ) -> Result<()> {
        self.converter.read_areas(&self.gpu, self.frame.target.color(), areas, staging, consume)
    }

    /// Submits the commands that fill `destination` with the frame. The two must have the same size.
    pub(super) fn write_to(&self, destination: &wgpu::Texture) {
        let mut encoder = self.gpu.create_encoder();
        self.converter.convert(&self.gpu, &mut encoder, self.frame.target.color(), destination);
        self.gpu.submit(encoder);
    }

    #[cfg(test)]
    pub(crate) fn format(&self) -> TargetFormat {
        self.frame.target.format()
    }

    #[cfg(test)]
    pub(crate) fn effects(&self) -> &crate::draw::EffectRenderer {
        self.frame.encoder.effects()
    }

    /// Drops whatever the previous frame left that the next cannot build on.
    fn drop_stale_caches(&mut self, resources: &GpuResources) {
        if self.scene_identity.as_ptr() != Arc::as_ptr(&resources.identity) {
            self.scene_identity = Arc::downgrade(&resources.identity);
            self.frame = KeptFrame::with_target(self.frame.target.clone());
            self.reflections = Reflections::default();
        }
        self.set_format(resources.frame_format);
        if std::mem::replace(&mut self.late_frames, resources.late_frames) != resources.late_frames
            || self.reuse == Reuse::Off
        {
            self.invalidate_effects();
        }
    }

    fn invalidate_effects(&mut self) {
        self.frame.invalidate_effects();
        self.reflections.invalidate_effects();
    }

    fn set_format(&mut self, format: TargetFormat) {
        if self.frame.target.format() != format {
            self.frame = KeptFrame::new(&self.gpu, format, self.size());
        }
    }
}
