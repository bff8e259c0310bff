//! Collects the steps that an effect chain runs in the current frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, Affine3A, Mat4, UVec2, Vec2, Vec4};

use super::DrawListBuilder;
use super::meshes::add_mesh_draws;
use crate::draw_list::{EffectDraw, StepDraw, StepGeometry};
use crate::model::Rig;
use crate::particles::SceneSprite;
use crate::scene::{Effect, EffectPass, EffectStep, LightLayer, PassInput, PassShape};
use crate::texture::FrameRegion;

/// Describes the layer that a chain works on.
pub(super) struct EffectInput<'a> {
    pub image_size: UVec2,
    /// The size in scene units, before the layer's scale.
    pub quad_size: Vec2,
    pub is_shown: bool,
    /// Whether the layer is more than a flat quad, so that only an effect pass can draw it.
    pub is_projected: bool,
    /// Whether the layer is seen in perspective even in a 2D scene.
    pub is_perspective: bool,
    pub tint: Vec4,
    /// The transform from the layer's own space to the scene.
    pub to_scene: Affine3A,
    /// The transform from the unit square to the scene.
    pub quad_to_scene: Mat4,
    /// The layer's texture, with the frame that the layer shows. A script may have taken that off the shared clock.
    pub own_frame: Option<(usize, FrameRegion)>,
    pub rig: Option<&'a Rig>,
    /// Keyed by definition.
    pub sprites: BTreeMap<usize, Arc<Vec<SceneSprite>>>,
    /// A light, and where its glow lies in the draw list.
    pub light_volume: Option<(LightLayer, Affine2)>,
}

impl Default for EffectInput<'_> {
    fn default() -> Self {
        Self {
            image_size: UVec2::ONE,
            quad_size: Vec2::ONE,
            is_shown: true,
            is_projected: false,
            is_perspective: false,
            tint: Vec4::ONE,
            to_scene: Affine3A::IDENTITY,
            quad_to_scene: Mat4::IDENTITY,
            own_frame: None,
            rig: None,
            sprites: BTreeMap::new(),
            light_volume: None,
        }
    }
}

/// One pass, with all that its values depend on.
#[derive(Clone, Copy)]
pub(super) struct PassContext<'a> {
    pub pass: &'a EffectPass,
    pub effect: &'a Effect,
    pub input: &'a EffectInput<'a>,
}

impl DrawListBuilder<'_> {
    /// Returns `None` if the layer can be drawn as a plain quad.
    pub(super) fn effect_draw(&self, chain_index: usize, input: &EffectInput) -> Option<Arc<EffectDraw>> {
        let chain = &self.scene.chains[chain_index];
        let slots = self.values.slots;
        let has_only_composite_pass = || chain.active_effects(slots).count() == 1;
        if !chain.needs_composite_pass && !input.is_projected && has_only_composite_pass() {
            return None;
        }
        let mut steps = Vec::new();
        let mut has_feedback = false;
        for (effect_index, effect) in chain.active_effects(slots) {
            // `has_feedback` is skipped for the many effects that have no buffer to keep a frame in.
            has_feedback |= !effect.buffers.is_empty() && effect.has_feedback();
            self.add_steps(&mut steps, effect_index, effect, input);
        }
        let inputs = || chain.active_passes(slots).flat_map(|pass| &pass.inputs);
        let reads = |wanted| inputs().any(|input| *input == wanted);
        // A pass that cannot come to draw into the frame stays within the layer's image.
        let first_in_frame = if chain.needs_composite_pass { chain.effects.len() - 1 } else { 0 };
        let effects_in_frame = chain.active_effects(slots).filter(|&(position, _)| position >= first_in_frame);
        let moves_vertices =
            |pass: &EffectPass| pass.target.is_none() && self.scene.programs[pass.program].moves_vertices;
        Some(Arc::new(EffectDraw {
            chain: chain_index,
            size: input.image_size,
            quad_size: input.quad_size,
            is_shown: input.is_shown,
            steps,
            reads_framebuffer: reads(PassInput::Framebuffer),
            reads_layers: inputs().any(|input| matches!(input, PassInput::Layer(_))),
            reads_planar_reflection: reads(PassInput::PlanarReflection),
            reads_mipmapped_frame: reads(PassInput::MipmappedFrame),
            moves_vertices: effects_in_frame.flat_map(|(_, effect)| effect.passes()).any(moves_vertices),
            feedback_frame: if has_feedback { self.state.feedback.frame() } else { 0 },
            reflection_frame: 0,
        }))
    }

    fn add_steps(&self, draws: &mut Vec<StepDraw>, effect_index: usize, effect: &Effect, input: &EffectInput) {
        let draw_of = |step: usize| {
            let (uniforms, pages) = match effect.steps[step] {
                EffectStep::Draw(ref pass) => {
                    let context = PassContext { pass, effect, input };
                    (self.uniforms(context), self.changing_pages(context))
                }
                EffectStep::Clear { trigger: Some(slot), .. } => (vec![self.values.vector(slot)], Vec::new()),
                EffectStep::Clear { .. } | EffectStep::Swap(..) => Default::default(),
            };
            StepDraw { effect: effect_index, step, uniforms, pages, geometry: StepGeometry::Quad }
        };
        for (index, step) in effect.steps.iter().enumerate() {
            match (step.pass().map(|pass| pass.shape), input.rig) {
                (Some(PassShape::Mesh { mesh, parts, .. }), Some(rig)) => {
                    add_mesh_draws(draws, rig, mesh, parts, |later_steps| draw_of(index + later_steps));
                }
                (Some(PassShape::Mesh { .. }), None) => {}
                (Some(PassShape::Sprites { definition }), _) => {
                    let geometry = input.sprites.get(&definition).cloned().map(StepGeometry::Sprites);
                    draws.extend(geometry.map(|geometry| StepDraw { geometry, ..draw_of(index) }));
                }
                (Some(PassShape::Quad) | None, _) => draws.push(draw_of(index)),
            }
        }
    }

    /// Returns `(texture, page)` for each changing texture that a pass samples.
    fn changing_pages(&self, context: PassContext) -> Vec<(usize, usize)> {
        let mut pages = Vec::new();
        for input in context.pass.inputs {
            if let PassInput::Texture(texture) = input
                && self.scene.textures[texture].is_dynamic()
            {
                pages.push((texture, self.sampled_region(texture, context).page));
            }
        }
        pages
    }
}
