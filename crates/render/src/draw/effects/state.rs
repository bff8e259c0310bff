//! What one effect chain keeps from frame to frame on one output.

use std::collections::HashMap;

use glam::Vec4;
use walld_scene::{PassShape, StepDraw, StepGeometry};

use super::buffers::{BufferId, ChainBuffers};
use super::cache::CacheKey;
use super::geometry::GeometryBuffers;
use crate::gpu::PassBindings;

#[derive(Default)]
pub struct ChainState {
    pub buffers: ChainBuffers,
    pub bindings: HashMap<StepId, PassBindings>,
    /// The layer's image after the passes that have run so far.
    pub current: ImageRef,
    /// The layer's image as it was when the running effect began.
    pub previous: ImageRef,
    pub checkpoint: Option<Checkpoint>,
    /// What the buffers were drawn from. `None` if they must be drawn again.
    pub cache_key: Option<CacheKey>,
    /// How often the offscreen passes have run. By this, the layers that read this one notice a change.
    pub runs: u64,
    /// The passes that draw into the frame.
    pub frame_draws: Vec<FrameDraw>,
    pub geometry: GeometryBuffers,
    /// The value of its trigger that each step which clears a buffer has last seen.
    pub triggers: HashMap<StepId, Vec4>,
}

pub struct FrameDraw {
    pub step: StepId,
    pub pipeline: wgpu::RenderPipeline,
    pub shape: PassShape,
    pub geometry: StepGeometry,
}

/// Names a step within its chain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StepId {
    effect: usize,
    step: usize,
}

impl StepId {
    pub fn of(step: &StepDraw) -> Self {
        Self { effect: step.effect, step: step.step }
    }
}

/// Where a layer's image is.
#[derive(Clone, Copy, PartialEq)]
pub enum ImageRef {
    /// The number of one of the chain's own images.
    Own(usize),
    /// The scene below the layer serves as the image, without a copy.
    Scene,
}

impl Default for ImageRef {
    fn default() -> Self {
        Self::Own(0)
    }
}

impl ImageRef {
    pub fn buffer(self) -> Option<BufferId> {
        match self {
            Self::Own(number) => Some(BufferId::Image(number)),
            Self::Scene => None,
        }
    }
}

/// A point from which a chain can resume. No pass may overwrite its image.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    /// The number of steps before it, none of which has changed recently.
    pub steps: usize,
    pub image: ImageRef,
}

impl ChainState {
    /// Returns the images that no pass may draw into.
    pub fn images_in_use(&self) -> [Option<BufferId>; 3] {
        [self.current.buffer(), self.previous.buffer(), self.checkpoint_image()]
    }

    /// Returns the images that are still needed once all steps before `last` have run.
    pub fn images_needed_after(&self, last: &StepDraw) -> [Option<BufferId>; 3] {
        // For the first step of an effect, the previous image is the current one.
        let previous = if last.step > 0 { self.previous.buffer() } else { None };
        [self.current.buffer(), previous, self.checkpoint_image()]
    }

    fn checkpoint_image(&self) -> Option<BufferId> {
        self.checkpoint?.image.buffer()
    }
}
