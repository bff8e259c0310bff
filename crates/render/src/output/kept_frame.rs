//! Keeps one picture of a scene, and redraws only what has changed in it.

use anyhow::Result;
use glam::UVec2;
use walld_scene::DrawList;

use crate::draw::{FrameContext, FrameEncoder, ReflectionTextures, Reuse};
use crate::gpu::format::TargetFormat;
use crate::gpu::{Gpu, GpuTimer, RenderTarget};
use crate::plan::{Damage, DamageTracker, cull};
use crate::resources::GpuResources;

use crate::viewport::Viewport;

pub struct KeptFrame {
    pub target: RenderTarget,
    /// The viewport that `list` was drawn with. `None` forces a full redraw.
    pub viewport: Option<Viewport>,
    /// The pixels that the last draw touched.
    pub damage: Damage,
    pub encoder: FrameEncoder,
    tracker: DamageTracker,
    /// The culled draw list that the frame shows.
    list: DrawList,
    /// The list before `list`. The two are swapped for each frame, which reuses their memory.
    previous_list: DrawList,
}

/// What a frame is drawn with, apart from its list.
#[derive(Clone, Copy)]
pub struct DrawSettings<'a> {
    pub resources: &'a GpuResources,
    pub viewport: &'a Viewport,
    pub reuse: Reuse,
    pub reflections: ReflectionTextures<'a>,
}

/// The commands of one draw. They are begun only when there is something to record.
pub struct Recording<'a> {
    gpu: &'a Gpu,
    timer: Option<&'a GpuTimer>,
    encoder: Option<wgpu::CommandEncoder>,
}

impl KeptFrame {
    pub fn new(gpu: &Gpu, format: TargetFormat, size: UVec2) -> Self {
        Self::with_target(RenderTarget::new(gpu, format, size))
    }

    pub fn with_target(target: RenderTarget) -> Self {
        Self {
            target,
            viewport: None,
            damage: Damage::default(),
            encoder: FrameEncoder::default(),
            tracker: DamageTracker::default(),
            list: DrawList::default(),
            previous_list: DrawList::default(),
        }
    }

    /// Makes the next draw a full one, in which every effect runs.
    pub fn invalidate_effects(&mut self) {
        self.encoder.invalidate_effects();
        self.viewport = None;
    }

    /// Brings the frame up to the list that `fill_list` writes, and returns whether a pixel may have changed.
    pub fn draw(
        &mut self,
        recording: &mut Recording,
        settings: DrawSettings,
        fill_list: impl FnOnce(&mut DrawList),
    ) -> Result<bool> {
        let DrawSettings { resources, viewport, reuse, reflections } = settings;
        std::mem::swap(&mut self.list, &mut self.previous_list);
        fill_list(&mut self.list);
        if reuse == Reuse::On {
            cull(&mut self.list, resources, viewport);
        }
        // The viewport is taken, so that a draw that fails is followed by a full redraw.
        let is_incremental = self.viewport.take() == Some(*viewport);
        let segments =
            self.tracker.plan(resources, viewport, is_incremental.then_some(&self.previous_list), &self.list);
        self.damage = match segments.last() {
            Some(last) if is_incremental => last.damage.clone(),
            _ => Damage::of(viewport.rect()),
        };
        if !self.damage.is_empty() {
            let (list, tracker) = (&self.list, &self.tracker);
            let context =
                FrameContext { resources, list, viewport, tracker, reuse, reflections, is_incremental, below: None };
            self.encoder.encode(recording.encoder(), context, &segments, &self.target)?;
        }
        self.viewport = Some(*viewport);
        Ok(!self.damage.is_empty())
    }
}

impl<'a> Recording<'a> {
    pub fn new(gpu: &'a Gpu, timer: Option<&'a GpuTimer>) -> Self {
        Self { gpu, timer, encoder: None }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder.get_or_insert_with(|| {
            let mut encoder = self.gpu.create_encoder();
            if let Some(timer) = self.timer {
                timer.start(&mut encoder);
            }
            encoder
        })
    }

    pub fn submit(self) -> Result<()> {
        let Some(mut encoder) = self.encoder else { return Ok(()) };
        if let Some(timer) = self.timer {
            timer.stop(&mut encoder);
        }
        self.gpu.submit(encoder);
        Ok(self.gpu.check()?)
    }
}
