//! Keeps the frame of one output, and redraws only what has changed in it.

use std::sync::{Arc, Weak};

use anyhow::{Result, ensure};
use glam::UVec2;
use image::RgbaImage;
use walld_base::rect::Rect;
use walld_scene::DrawList;

use super::convert::{FrameConverter, StagingBuffer};
use crate::draw::{FrameContext, FrameEncoder, Reuse};
use crate::gpu::format::TargetFormat;
use crate::gpu::{Gpu, GpuTimer, RenderTarget};
use crate::plan::{Damage, DamageTracker, cull};
use crate::resources::GpuResources;
use crate::transition::OutgoingFrame;
use crate::viewport::Viewport;

pub struct OutputRenderer {
    frame: RenderTarget,
    converter: FrameConverter,
    scene: SceneCaches,
    pub(super) timer: Option<GpuTimer>,
    reuse: Reuse,
    /// The culled draw list that the frame shows.
    list: DrawList,
    /// The viewport that `list` was drawn with. `None` forces a full redraw.
    viewport: Option<Viewport>,
    /// The list before `list`. The two are swapped for each frame, which reuses their memory.
    previous_list: DrawList,
    damage: Damage,
    gpu: Arc<Gpu>,
}

/// What an output keeps from frame to frame for one scene.
#[derive(Default)]
struct SceneCaches {
    /// Points to `GpuResources::identity`.
    identity: Weak<()>,
    /// The value that `GpuResources::late_frames` had in the previous frame.
    late_frames: u64,
    tracker: DamageTracker,
    encoder: FrameEncoder,
}

impl OutputRenderer {
    pub fn new(gpu: Arc<Gpu>, size: UVec2, reuse: Reuse) -> Result<Self> {
        let limit = gpu.max_texture_side();
        ensure!(size.max_element() <= limit, "{}×{} is over this GPU's limit of {limit} px a side", size.x, size.y);
        Ok(Self {
            frame: RenderTarget::new(&gpu, TargetFormat::DISPLAY, size),
            converter: FrameConverter::default(),
            scene: SceneCaches::default(),
            timer: None,
            reuse,
            list: DrawList::default(),
            viewport: None,
            previous_list: DrawList::default(),
            damage: Damage::default(),
            gpu,
        })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn size(&self) -> UVec2 {
        self.frame.size()
    }

    /// Makes the next draw a full redraw.
    pub fn invalidate(&mut self) {
        self.viewport = None;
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
        mut outgoing: Option<&mut OutgoingFrame>,
    ) -> Result<bool> {
        self.drop_stale_caches(resources);
        std::mem::swap(&mut self.list, &mut self.previous_list);
        self.list.copy_from(list);
        if self.reuse == Reuse::On {
            cull(&mut self.list, resources, viewport);
        }
        // The viewport is taken, so that a draw that fails is followed by a full redraw.
        let is_incremental = self.viewport.take() == Some(*viewport) && outgoing.is_none();
        let SceneCaches { tracker, encoder: frame_encoder, .. } = &mut self.scene;
        let previous_list = is_incremental.then_some(&self.previous_list);
        let segments = tracker.plan(&resources.scene, viewport, previous_list, &self.list);
        self.damage = match segments.last() {
            Some(last) if is_incremental => last.damage.clone(),
            _ => Damage::of(viewport.rect()),
        };

        if !self.damage.is_empty() {
            if let Some(outgoing) = &mut outgoing {
                outgoing.upload(&self.gpu);
            }
            let context = FrameContext {
                resources,
                list: &self.list,
                viewport,
                tracker,
                outgoing: outgoing.as_deref(),
                reuse: self.reuse,
                is_incremental,
                below: None,
            };
            let mut encoder = self.gpu.create_encoder();
            if let Some(timer) = &self.timer {
                timer.start(&mut encoder);
            }
            frame_encoder.encode(&mut encoder, context, &segments, &self.frame)?;
            if let Some(timer) = &self.timer {
                timer.stop(&mut encoder);
            }
            self.gpu.submit(encoder);
            self.gpu.check()?;
        }
        // A transition is no part of the list, so the next frame cannot build on one that shows it.
        self.viewport = outgoing.is_none().then_some(*viewport);
        Ok(!self.damage.is_empty())
    }

    /// Copies the frame of another output that has just drawn the same list, and returns whether it did.
    ///
    /// It does so only if that frame has the same viewport and was mostly redrawn. A small change is cheaper to draw
    /// twice, because the frame after a copy must be a full redraw.
    pub fn copy_from_mirror(&mut self, mirror: &Self, viewport: &Viewport) -> bool {
        let was_mostly_redrawn = 2 * mirror.damage.area() > viewport.rect().area();
        if !was_mostly_redrawn || mirror.viewport != Some(*viewport) || !Arc::ptr_eq(&mirror.gpu, &self.gpu) {
            return false;
        }
        self.set_format(mirror.frame.format());
        let mut encoder = self.gpu.create_encoder();
        self.frame.copy_from(&mut encoder, &mirror.frame, viewport.rect());
        self.gpu.submit(encoder);
        self.damage = Damage::of(viewport.rect());
        self.invalidate();
        true
    }

    /// Waits for the GPU, and copies the frame from it.
    pub fn read(&self) -> Result<RgbaImage> {
        self.converter.read_back(&self.gpu, self.frame.color())
    }

    /// Waits for the GPU, and passes `consume` a part of the frame as BGRA, and the bytes from one row to the next.
    pub fn read_area<T>(
        &self,
        area: Rect,
        staging: &mut StagingBuffer,
        consume: impl FnOnce(&[u8], usize) -> T,
    ) -> Result<T> {
        self.converter.read_area(&self.gpu, self.frame.color(), area, staging, consume)
    }

    /// Submits the commands that fill `destination` with the frame. The two must have the same size.
    pub(super) fn write_to(&self, destination: &wgpu::Texture) {
        let mut encoder = self.gpu.create_encoder();
        self.converter.convert(&self.gpu, &mut encoder, self.frame.color(), destination);
        self.gpu.submit(encoder);
    }

    #[cfg(test)]
    pub(crate) fn format(&self) -> TargetFormat {
        self.frame.format()
    }

    #[cfg(test)]
    pub(crate) fn effects(&self) -> &crate::draw::EffectRenderer {
        self.scene.encoder.effects()
    }

    /// Drops whatever the previous frame left that the next cannot build on.
    fn drop_stale_caches(&mut self, resources: &GpuResources) {
        if self.scene.identity.as_ptr() != Arc::as_ptr(&resources.identity) {
            self.scene = SceneCaches { identity: Arc::downgrade(&resources.identity), ..SceneCaches::default() };
            self.invalidate();
        }
        self.set_format(resources.frame_format);
        if self.scene.late_frames != resources.late_frames || self.reuse == Reuse::Off {
            self.scene.late_frames = resources.late_frames;
            self.scene.encoder.invalidate_effects();
            self.invalidate();
        }
    }

    fn set_format(&mut self, format: TargetFormat) {
        if self.frame.format() != format {
            self.frame = RenderTarget::new(&self.gpu, format, self.size());
            self.invalidate();
        }
    }
}
