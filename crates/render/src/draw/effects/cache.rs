//! Decides which steps of an effect chain are stale.

use glam::Vec4;
use walld_scene::{EffectPass, Fill, PassInput, StepDraw};

use super::job::ChainJob;
use super::uniforms::Placement;

/// Everything that a chain's buffers depend on, apart from the scene below the layer.
pub struct CacheKey {
    start: StartImage,
    /// The steps that draw offscreen.
    steps: Vec<StepDraw>,
    /// Changes for as long as a feedback effect is settling.
    feedback_count: u32,
    /// Changes with the reflections that the chain reads.
    reflection_count: u32,
    placement: Placement,
    /// The sum of the runs of the chains whose images this one reads.
    source_runs: u64,
}

/// What the image before the first effect is drawn from.
#[derive(PartialEq)]
struct StartImage {
    fill: Fill,
    tint: Vec4,
    /// Where the image is copied from, if it is a copy of the scene.
    copied_from: Option<Placement>,
}

impl CacheKey {
    pub fn new(job: ChainJob, offscreen_steps: &[&StepDraw]) -> Self {
        let inputs = offscreen_steps.iter().filter_map(|step| job.step(step).pass()).flat_map(|pass| pass.inputs);
        Self {
            start: StartImage {
                fill: job.item.fill.clone(),
                tint: job.item.tint,
                copied_from: (job.item.fill == Fill::Framebuffer).then_some(job.placement),
            },
            steps: offscreen_steps.iter().copied().cloned().collect(),
            feedback_count: job.draw.feedback_frame,
            reflection_count: job.draw.reflection_frame,
            placement: job.placement,
            source_runs: inputs.filter_map(|input| job.source_chain(input)).map(|source| source.runs).sum(),
        }
    }

    /// Returns how many steps at the start of the chain would give the same result as they did for `old`, or `None` if
    /// the chain must run from its start image.
    pub fn unchanged_steps(&self, old: &Self, job: ChainJob) -> Option<usize> {
        let has_scene_changed = job.context.below.is_none_or(|below| below.has_changed);
        let has_start_changed = old.start != self.start || (has_scene_changed && self.start.fill == Fill::Framebuffer);
        if has_start_changed || old.feedback_count != self.feedback_count {
            return None;
        }
        let has_input_changed = |input: &PassInput| match input {
            PassInput::Framebuffer => has_scene_changed,
            PassInput::Layer(_) => old.source_runs != self.source_runs,
            PassInput::PlanarReflection | PassInput::MipmappedFrame => old.reflection_count != self.reflection_count,
            _ => false,
        };
        let is_stale = |pass: &EffectPass| {
            pass.inputs.iter().any(has_input_changed)
                || (old.placement != self.placement && pass.uniform_sources.iter().any(|source| source.uses_viewport()))
        };
        let is_unchanged =
            |(old, new): &(&StepDraw, &StepDraw)| old == new && !job.step(new).pass().is_some_and(is_stale);
        let count = old.steps.iter().zip(&self.steps).take_while(is_unchanged).count();
        // If the chain has only lost effects at its end, the current image still shows those.
        let was_truncated = count == self.steps.len() && count < old.steps.len();
        (!was_truncated).then_some(count)
    }
}
