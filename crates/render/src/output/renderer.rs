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
use crate::gpu::{Gpu, GpuTimer, RenderTarget, StagingBuffer};
use crate::plan::Damage;
use crate::post::{OutgoingFrame, PostProcess, PostProcessor};
use crate::resources::GpuResources;
use crate::viewport::Viewport;

const MAX_PROCESSED_RECTS: usize = 48;

pub struct OutputRenderer {
    size: UVec2,
    /// The scene's own picture. It is the output's frame too, unless there is a `post_processor`.
    frame: KeptFrame,
    post_processor: Option<PostProcessor>,
    /// The pixels of the output that the last draw touched.
    damage: Damage,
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
        check_size(&gpu, size)?;
        Ok(Self {
            size,
            frame: KeptFrame::new(&gpu, TargetFormat::DISPLAY, size),
            post_processor: None,
            damage: Damage::default(),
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
        self.size
    }

    /// Makes the next draw a full redraw.
    pub fn invalidate(&mut self) {
        self.frame.viewport = None;
        self.post_processor.iter_mut().for_each(PostProcessor::invalidate);
    }

    /// Returns the pixels that the last draw touched.
    pub fn damage(&self) -> &[Rect] {
        self.damage.rects()
    }

    /// Brings the frame up to `list`, with `outgoing` over it during a transition.
    ///
    /// Returns false, and leaves the GPU alone, if no pixel would change.
    pub fn draw(
        &mut self,
        resources: &GpuResources,
        list: &DrawList,
        viewport: &Viewport,
        outgoing: Option<&mut OutgoingFrame>,
    ) -> Result<bool> {
        let process = PostProcess::of(viewport).or(outgoing.is_some().then(|| PostProcess::identity(viewport)));
        let source = process.map_or(*viewport, |process| process.source);
        check_size(&self.gpu, source.size)?;
        self.drop_stale_caches(resources, source.size);
        let reflections = ReflectionTextures::default();
        let settings = DrawSettings { resources, viewport: &source, reuse: self.reuse, reflections };
        let result = self.record_and_submit(settings, list, process, outgoing);
        // The frames believe that they hold what has been recorded.
        if result.is_err() {
            self.invalidate_effects();
            self.invalidate();
        }
        result
    }

    fn record_and_submit(
        &mut self,
        settings: DrawSettings,
        list: &DrawList,
        process: Option<PostProcess>,
        outgoing: Option<&mut OutgoingFrame>,
    ) -> Result<bool> {
        let mut recording = Recording::new(&self.gpu, self.timer.as_ref());
        self.reflections.draw(&mut recording, settings, list)?;
        self.frame.draw(
            &mut recording,
            DrawSettings { reflections: self.reflections.textures(), ..settings },
            |own| {
                own.copy_from(list);
                self.reflections.mark_changes(own);
            },
        )?;
        let whole = Rect::from_size(self.size);
        match process {
            Some(process) => {
                let processor = self.post_processor.get_or_insert_with(|| PostProcessor::new(&self.gpu, self.size));
                let areas = processor.plan(&process, self.frame.damage.rects(), outgoing.is_some());
                self.damage = Damage::default();
                self.damage.extend(areas, whole, MAX_PROCESSED_RECTS);
                if !self.damage.is_empty() {
                    let areas = self.damage.rects();
                    processor.draw(&self.gpu, recording.encoder(), &process, &self.frame.target, outgoing, areas);
                }
            }
            None if self.post_processor.take().is_some() => self.damage = Damage::of(whole),
            None => self.damage.clone_from(&self.frame.damage),
        }
        recording.submit()?;
        Ok(!self.damage.is_empty())
    }

    /// Copies the frame of another output that has just drawn the same list, and returns whether it did.
    ///
    /// It does so only if that frame has the same viewport and was mostly redrawn. A small change is cheaper to draw
    /// twice, because the frame after a copy must be a full redraw.
    pub fn copy_from_mirror(&mut self, mirror: &Self, viewport: &Viewport) -> bool {
        let was_mostly_redrawn = 2 * mirror.frame.damage.area() > viewport.rect().area();
        let is_same_frame = mirror.frame.viewport == Some(*viewport) && mirror.post_processor.is_none();
        if !was_mostly_redrawn || !is_same_frame || !Arc::ptr_eq(&mirror.gpu, &self.gpu) {
            return false;
        }
        self.post_processor = None;
        self.fit_frame(mirror.frame.target.format(), self.size);
        let mut encoder = self.gpu.create_encoder();
        self.frame.target.copy_from(&mut encoder, &mirror.frame.target, viewport.rect());
        self.gpu.submit(encoder);
        self.damage = Damage::of(viewport.rect());
        self.invalidate();
        true
    }

    /// Waits for the GPU, and copies the frame from it.
    pub fn read(&self) -> Result<RgbaImage> {
        self.converter.read_back(&self.gpu, self.target().color())
    }

    /// Waits for the GPU, and passes `consume` each area of the frame as BGRA, with the bytes from one row to the next.
    pub fn read_areas(
        &self,
        areas: &[Rect],
        staging: &mut StagingBuffer,
        consume: impl FnMut(Rect, &[u8], usize) -> Result<()>,
    ) -> Result<()> {
        self.converter.read_areas(&self.gpu, self.target().color(), areas, staging, consume)
    }

    /// Submits the commands that fill `destination` with the frame. The two must have the same size.
    pub(super) fn write_to(&self, destination: &wgpu::Texture) {
        let mut encoder = self.gpu.create_encoder();
        self.converter.convert(&self.gpu, &mut encoder, self.target().color(), destination);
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
    fn drop_stale_caches(&mut self, resources: &GpuResources, size: UVec2) {
        if self.scene_identity.as_ptr() != Arc::as_ptr(&resources.identity) {
            self.scene_identity = Arc::downgrade(&resources.identity);
            self.frame = KeptFrame::with_target(self.frame.target.clone());
            self.reflections = Reflections::default();
        }
        self.fit_frame(resources.frame_format, size);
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

    fn fit_frame(&mut self, format: TargetFormat, size: UVec2) {
        if (self.frame.target.format(), self.frame.target.size()) != (format, size) {
            self.frame = KeptFrame::new(&self.gpu, format, size);
        }
    }

    /// Returns what the output shows.
    fn target(&self) -> &RenderTarget {
        self.post_processor.as_ref().map_or(&self.frame.target, PostProcessor::target)
    }
}

fn check_size(gpu: &Gpu, size: UVec2) -> Result<()> {
    let limit = gpu.max_texture_side();
    ensure!(size.max_element() <= limit, "{}×{} is over this GPU's limit of {limit} px a side", size.x, size.y);
    Ok(())
}
