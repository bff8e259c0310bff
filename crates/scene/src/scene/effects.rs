//! The passes that a layer's image goes through on its way into the scene.
//!
//! The image starts in a buffer of its own. Each pass without a target makes the next image, and the
//! last draws straight into the scene.

use std::sync::Arc;

use glam::{Mat4, UVec2, Vec2, Vec4};
use walld_format::effect::Buffer;
use walld_shader::effect::SLOTS;

use super::{Blend, Sampling, SceneState, SlotId, UniformSource};

#[derive(Debug, Clone)]
pub struct EffectChain {
    /// The last only puts the image into the scene. It is left out where the pass before can do that.
    pub effects: Arc<[Effect]>,
    /// The last effect is needed anyway: it blends, or another layer reads the image before it.
    pub always_closes: bool,
    pub blend: Blend,
    pub sampling: Sampling,
    /// Its passes look the same at any size.
    pub can_shrink: bool,
    /// Other layers read its image.
    pub is_read: bool,
    /// Its last pass leaves nothing of what it is drawn over.
    pub overwrites: bool,
    /// How many pixels away a change in the scene can show in it, if that is known.
    pub reach: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Effect {
    /// `None` for one that is always on.
    pub visible: Option<SlotId>,
    /// It is the layer's own material, which needs no image to start from.
    pub is_material: bool,
    pub buffers: Vec<Buffer>,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub enum Step {
    Draw(Box<Pass>),
    /// Two of the effect's buffers change places, for later frames too.
    Swap(usize, usize),
}

#[derive(Debug)]
pub struct Pass {
    pub program: usize,
    pub inputs: [Input; SLOTS],
    /// By uniform of the program.
    pub supplies: Vec<UniformSource>,
    /// One of the effect's buffers.
    pub target: Option<usize>,
    pub blend: Blend,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Input {
    #[default]
    Nothing,
    Current,
    /// The image as it was when the effect began.
    Previous,
    Buffer(usize),
    Texture(usize),
    /// All that has been drawn so far.
    Scene,
    /// The image of another layer, after its effects.
    Layer(usize),
}

/// All that a chain's picture depends on, beside the quad that it starts from.
#[derive(Debug, Clone, PartialEq)]
pub struct EffectDraw {
    pub chain: usize,
    /// Of the image, in pixels.
    pub size: UVec2,
    /// Of the quad, before the layer's scale.
    pub extent: Vec2,
    /// Otherwise it is only drawn for other layers to read.
    pub is_shown: bool,
    pub steps: Vec<StepDraw>,
    pub reads_scene: bool,
    pub reads_layers: bool,
    /// A vertex shader may move the image outside the geometry of its item.
    pub moves_vertices: bool,
    /// Changes for as long as its buffers may still be changing by themselves.
    pub echo: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StepDraw {
    pub effect: usize,
    pub step: usize,
    /// The uniforms, but for those that depend on the output.
    pub rows: Vec<Vec4>,
    /// Each texture that changes, with its page.
    pub pages: Vec<(usize, usize)>,
}

impl Effect {
    /// One pass that replaces the image.
    pub fn of(pass: Pass) -> Self {
        Self { steps: vec![Step::Draw(Pass { blend: Blend::Opaque, ..pass }.into())], ..Self::default() }
    }

    pub fn passes(&self) -> impl DoubleEndedIterator<Item = &Pass> {
        self.steps.iter().filter_map(Step::pass)
    }

    /// Its last step, if that makes the next image, and so could draw straight into the scene.
    pub fn last_image_pass(&self) -> Option<&Pass> {
        self.steps.last()?.pass().filter(|pass| pass.target.is_none())
    }

    /// Whether a frame builds on the one before.
    pub fn has_feedback(&self) -> bool {
        let mut is_written = vec![false; self.buffers.len()];
        self.steps.iter().any(|step| {
            let Some(pass) = step.pass() else { return true };
            let is_stale = |buffer: usize| !is_written[buffer];
            let reads_back =
                pass.inputs.iter().any(|input| matches!(*input, Input::Buffer(buffer) if is_stale(buffer)));
            let adds_up = pass.blend != Blend::Opaque && pass.target.is_some_and(is_stale);
            pass.target.into_iter().for_each(|buffer| is_written[buffer] = true);
            reads_back || adds_up
        })
    }
}

impl Step {
    pub fn pass(&self) -> Option<&Pass> {
        if let Self::Draw(pass) = self { Some(pass) } else { None }
    }
}

impl SceneState {
    /// By their places in the chain.
    pub(super) fn active_effects<'c>(&self, chain: &'c EffectChain) -> impl Iterator<Item = (usize, &'c Effect)> {
        chain.effects.iter().enumerate().filter(|(_, effect)| effect.visible.is_none_or(|slot| self.slots.flag(slot)))
    }

    pub(super) fn active_passes<'c>(&self, chain: &'c EffectChain) -> impl Iterator<Item = &'c Pass> {
        self.active_effects(chain).flat_map(|(_, effect)| effect.passes())
    }

    /// `None` when the layer can be drawn as a plain quad.
    pub(super) fn chain_draw(&self, index: usize, subject: &Subject) -> Option<Arc<EffectDraw>> {
        let (scene, chain) = (&*self.scene, &self.scene.chains[index]);
        if !chain.always_closes && !subject.is_projected && self.active_effects(chain).count() == 1 {
            return None;
        }
        let (mut steps, mut has_feedback) = (Vec::new(), false);
        for (effect_index, effect) in self.active_effects(chain) {
            has_feedback |= !effect.buffers.is_empty() && effect.has_feedback();
            steps.extend(effect.steps.iter().enumerate().map(|(index, step)| {
                let (rows, pages) =
                    step.pass().map(|pass| (self.rows(pass, effect, subject), self.pages(pass))).unwrap_or_default();
                StepDraw { effect: effect_index, step: index, rows, pages }
            }));
        }
        let reads = |wanted: fn(&Input) -> bool| self.active_passes(chain).any(|pass| pass.inputs.iter().any(wanted));
        Some(Arc::new(EffectDraw {
            chain: index,
            size: subject.size,
            extent: subject.extent,
            is_shown: subject.is_shown,
            steps,
            reads_scene: reads(|input| *input == Input::Scene),
            reads_layers: reads(|input| matches!(input, Input::Layer(_))),
            moves_vertices: self
                .active_passes(chain)
                .any(|pass| pass.target.is_none() && scene.programs[pass.program].moves_vertices),
            echo: if has_feedback { self.echo.count } else { 0 },
        }))
    }

    fn pages(&self, pass: &Pass) -> Vec<(usize, usize)> {
        let animated = pass.inputs.iter().filter_map(|input| match *input {
            Input::Texture(texture) if self.scene.textures[texture].changes() => {
                Some((texture, self.shared_region(texture).0))
            }
            _ => None,
        });
        animated.collect()
    }
}

/// The layer that a chain works on.
pub(super) struct Subject {
    pub size: UVec2,
    pub extent: Vec2,
    pub is_shown: bool,
    /// Only an effect pass can draw in perspective.
    pub is_projected: bool,
    pub tint: Vec4,
    /// From the unit square to the scene.
    pub outline: Mat4,
}

/// Effects that feed on their last frame go on for a while after all else has stopped, and then count as settled.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Echo {
    count: u32,
    left: u32,
    /// The world's revision after the last tick.
    heard: Option<u64>,
}

impl Echo {
    const TICKS: u32 = 240;

    pub fn is_ringing(self) -> bool {
        self.left > 0 || self.heard.is_none()
    }

    pub fn tick(&mut self, revision: &mut u64) {
        self.left = if self.heard == Some(*revision) { self.left.saturating_sub(1) } else { Self::TICKS };
        if self.left > 0 {
            (self.count, *revision) = (self.count.wrapping_add(1), *revision + 1);
        }
        self.heard = Some(*revision);
    }
}
