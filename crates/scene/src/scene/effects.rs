//! Effect chains: the passes that a layer's image goes through on its way into the frame.
//!
//! The image starts in a buffer of its own. Each pass without a target replaces the image with a new one, and the last
//! such pass draws directly into the frame.
//!
//! A pass may also draw a mesh or sprites in place of the quad. So a puppet is a chain whose last effect draws its image
//! on a mesh, and a 3D model is a chain with only such an effect.

use std::sync::Arc;

use walld_format::effect::BufferDefinition;
use walld_shader::effect::TEXTURE_SLOTS;

use super::slots::{BuiltInField, SlotId, Slots};
use super::uniform_source::UniformSource;
use crate::render_state::{Blend, RenderState, Sampling};

pub(crate) const EFFECT_FIELDS: [BuiltInField; 1] = [BuiltInField::flag("visible", true)];

#[derive(Debug, Clone)]
pub struct EffectChain {
    /// The last effect is the composite pass, which only draws the image into the frame. A renderer may skip it when
    /// the pass before it can draw into the frame directly.
    pub effects: Arc<[Effect]>,
    /// Whether the composite pass must run, because it applies a blend mode or another layer samples its input.
    pub needs_composite_pass: bool,
    /// How the chain's quad is drawn into the frame. For meshes and sprites, it sums up the states of their passes.
    pub state: RenderState,
    pub sampling: Sampling,
    /// Whether the passes look the same at any size, so that they can run at a lower resolution.
    pub can_downscale: bool,
    /// Whether the effects of other layers sample the chain's image.
    pub is_sampled: bool,
    /// Whether the last pass replaces every pixel that it covers.
    pub is_opaque: bool,
    /// How many pixels away from a change in the framebuffer the chain's output can change. `None` if that is unknown.
    pub sample_radius: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Effect {
    /// The slot that switches the effect on and off. `None` if the effect is always on.
    pub visible: Option<SlotId>,
    /// Whether the effect is the layer's own material, which needs no image to start from.
    pub is_material: bool,
    pub buffers: Vec<BufferDefinition>,
    pub steps: Vec<EffectStep>,
    /// The functions that scripts can call, each with the slot that triggers its steps.
    pub functions: Vec<(String, SlotId)>,
}

#[derive(Debug)]
pub enum EffectStep {
    Draw(Box<EffectPass>),
    /// Exchanges two of the effect's buffers. They stay exchanged in later frames.
    Swap(usize, usize),
    /// Gives one of the effect's buffers its first colour again.
    Clear {
        buffer: usize,
        /// If set, the buffer is cleared only when the value of this slot has changed.
        trigger: Option<SlotId>,
    },
}

/// One draw call of an effect.
#[derive(Debug)]
pub struct EffectPass {
    pub program: usize,
    /// Indexed by texture slot.
    pub inputs: [PassInput; TEXTURE_SLOTS],
    /// One source for each of the program's uniforms, in their order.
    pub uniform_sources: Vec<UniformSource>,
    /// The buffer of the effect that the pass draws into. `None` draws the layer's next image.
    pub target: Option<usize>,
    pub state: RenderState,
    pub shape: PassShape,
    /// Replaces the sampling of the texture in slot 0.
    pub sampling: Option<Sampling>,
}

/// The geometry that a pass draws.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum PassShape {
    #[default]
    Quad,
    Mesh {
        model: usize,
        mesh: usize,
        parts: Parts,
    },
    /// The sprites of all the layer's particle systems that have this definition.
    Sprites {
        definition: usize,
    },
}

/// Which of a mesh's triangles a pass draws.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Parts {
    All,
    /// The parts of a puppet that no mask clips. A pass for the clipped parts of each mask follows this one.
    Unclipped,
    Clipped,
    /// The parts that make up the mask with this index.
    Masking(usize),
}

/// What is bound to one texture slot of a pass.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum PassInput {
    #[default]
    Unbound,
    /// The layer's image after the passes so far.
    Current,
    /// The layer's image as it was when the effect began.
    Previous,
    /// One of the effect's buffers.
    Buffer(usize),
    Texture(usize),
    /// Everything that has been drawn behind the layer.
    Framebuffer,
    /// The image of another layer, after that layer's effects.
    Layer(usize),
    /// The scene as a mirror in the plane y = 0 shows it, upside down.
    PlanarReflection,
    /// The whole frame without its reflections and its bloom, with mip levels.
    MipmappedFrame,
}

impl EffectChain {
    /// Returns the passes of the last effect that draw into the frame.
    pub fn frame_passes(&self) -> impl Iterator<Item = &EffectPass> {
        self.effects.last().into_iter().flat_map(Effect::passes).filter(|pass| pass.target.is_none())
    }

    /// Returns the state of a pass when it draws into the frame.
    pub fn frame_state(&self, pass: &EffectPass) -> RenderState {
        RenderState { keeps_alpha: false, ..if pass.shape == PassShape::Quad { self.state } else { pass.state } }
    }

    /// Returns the effects that are switched on, each with its position in the chain.
    pub(crate) fn active_effects(&self, slots: &Slots) -> impl Iterator<Item = (usize, &Effect)> {
        self.effects.iter().enumerate().filter(|(_, effect)| effect.visible.is_none_or(|slot| slots.flag(slot)))
    }

    pub(crate) fn active_passes(&self, slots: &Slots) -> impl Iterator<Item = &EffectPass> {
        self.active_effects(slots).flat_map(|(_, effect)| effect.passes())
    }
}

impl Effect {
    /// Makes an effect of one pass that replaces the image.
    pub(crate) fn from_pass(pass: EffectPass) -> Self {
        Self::from_passes([EffectPass { state: RenderState { blend: Blend::Opaque, ..pass.state }, ..pass }])
    }

    pub(crate) fn from_passes(passes: impl IntoIterator<Item = EffectPass>) -> Self {
        Self { steps: passes.into_iter().map(EffectStep::from).collect(), ..Self::default() }
    }

    #[inline]
    pub fn passes(&self) -> impl DoubleEndedIterator<Item = &EffectPass> {
        self.steps.iter().filter_map(EffectStep::pass)
    }

    /// Returns the last step if it draws the layer's next image, and so could draw directly into the frame.
    #[inline]
    pub fn last_image_pass(&self) -> Option<&EffectPass> {
        self.steps.last()?.pass().filter(|pass| pass.target.is_none() && pass.shape == PassShape::Quad)
    }

    /// Returns whether the effect uses what its buffers held in the previous frame.
    pub fn has_feedback(&self) -> bool {
        let mut is_written = vec![false; self.buffers.len()];
        for step in &self.steps {
            let pass = match *step {
                EffectStep::Draw(ref pass) => pass,
                EffectStep::Swap(..) => return true,
                EffectStep::Clear { buffer, trigger } => {
                    is_written[buffer] |= trigger.is_none();
                    continue;
                }
            };
            let is_stale = |buffer: usize| !is_written[buffer];
            let samples_stale_buffer =
                pass.inputs.iter().any(|input| matches!(*input, PassInput::Buffer(buffer) if is_stale(buffer)));
            let blends_onto_stale_buffer = pass.state.blend != Blend::Opaque && pass.target.is_some_and(is_stale);
            if samples_stale_buffer || blends_onto_stale_buffer {
                return true;
            }
            if let Some(buffer) = pass.target {
                is_written[buffer] = true;
            }
        }
        false
    }
}

impl From<EffectPass> for EffectStep {
    fn from(pass: EffectPass) -> Self {
        Self::Draw(pass.into())
    }
}

impl EffectStep {
    #[inline]
    pub fn pass(&self) -> Option<&EffectPass> {
        if let Self::Draw(pass) = self { Some(pass) } else { None }
    }
}
