//! Collects the steps that an effect chain runs in the current frame.

use std::sync::Arc;

use glam::{Affine2, Mat4, UVec2, Vec2, Vec4};
use walld_format::effect::round_target_size;

use super::DrawListBuilder;
use crate::draw_list::{DrawItem, EffectDraw, Fill, Geometry, ScreenAnchor, StepDraw};
use crate::render_state::{Blend, RenderState};
use crate::scene::{EffectPass, PassInput};

/// Describes the layer that a chain works on.
pub(super) struct EffectInput {
    pub image_size: UVec2,
    /// The size in scene units, before the layer's scale.
    pub quad_size: Vec2,
    pub is_shown: bool,
    /// Whether the layer is drawn in perspective, which only an effect pass can do.
    pub is_projected: bool,
    pub tint: Vec4,
    /// The transform from the unit square to the scene.
    pub quad_to_scene: Mat4,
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
            for (step_index, step) in effect.steps.iter().enumerate() {
                let uniforms = step.pass().map(|pass| self.uniforms(pass, effect, input)).unwrap_or_default();
                let pages = step.pass().map(|pass| self.changing_pages(pass)).unwrap_or_default();
                steps.push(StepDraw { effect: effect_index, step: step_index, uniforms, pages });
            }
        }

        let inputs = || chain.active_passes(slots).flat_map(|pass| &pass.inputs);
        let moves_vertices =
            |pass: &EffectPass| pass.target.is_none() && self.scene.programs[pass.program].moves_vertices;
        Some(Arc::new(EffectDraw {
            chain: chain_index,
            size: input.image_size,
            quad_size: input.quad_size,
            is_shown: input.is_shown,
            steps,
            reads_framebuffer: inputs().any(|input| *input == PassInput::Framebuffer),
            reads_layers: inputs().any(|input| matches!(input, PassInput::Layer(_))),
            moves_vertices: chain.active_passes(slots).any(moves_vertices),
            feedback_frame: if has_feedback { self.state.feedback.frame() } else { 0 },
        }))
    }

    /// Returns `(texture, page)` for each changing texture that a pass samples.
    fn changing_pages(&self, pass: &EffectPass) -> Vec<(usize, usize)> {
        let mut pages = Vec::new();
        for input in pass.inputs {
            if let PassInput::Texture(texture) = input
                && self.scene.textures[texture].is_dynamic()
            {
                pages.push((texture, self.shared_region(texture).page));
            }
        }
        pages
    }

    /// Returns the item that applies bloom to everything that was drawn before it.
    pub(super) fn bloom_item(&self) -> Option<DrawItem> {
        let chain = self.values.active_bloom_chain()?;
        let extent = self.scene.extent();
        let input = EffectInput {
            image_size: round_target_size(extent),
            quad_size: extent,
            is_shown: true,
            is_projected: false,
            tint: Vec4::ONE,
            quad_to_scene: Mat4::IDENTITY,
        };
        Some(DrawItem {
            // The id of a layer's item is its position in the draw order, so this id is above them all.
            id: self.scene.layers.len(),
            geometry: Geometry::Quad { transform: Affine2::from_scale(extent), anchor: ScreenAnchor::Screen },
            fill: Fill::Framebuffer,
            tint: input.tint,
            state: RenderState { blend: Blend::Opaque },
            effects: self.effect_draw(chain, &input),
        })
    }
}
