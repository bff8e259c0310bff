//! Decides whether time alone can still change a scene, so that a still scene need not be ticked at all.
//!
//! Each part of the state knows whether it can change. This module works out whether such a change would be seen. Any
//! new feature that moves must be accounted for here, or a scene that uses it will stop too early.

use crate::build_draw_list::DrawListBuilder;
use crate::scene::{
    DrawableKind, EffectChain, Layer, LayerField, NodeKind, PassInput, Scene, SceneSetting, SlotId, UniformSource,
};
use crate::state::SceneState;

impl SceneState {
    /// Returns false if time alone can never again change the draw list or fire an event.
    pub fn can_change(&mut self) -> bool {
        self.update_layers();
        self.timelines.can_fire(&self.scene.tracks) || Activity::new(self).can_draw_list_change()
    }
}

struct Activity<'a> {
    state: &'a SceneState,
    scene: &'a Scene,
    builder: DrawListBuilder<'a>,
    /// Whether a running timeline can change each slot. Indexed by slot.
    is_animated: Vec<bool>,
}

impl<'a> Activity<'a> {
    fn new(state: &'a SceneState) -> Self {
        let scene = &*state.scene;
        let mut is_animated = vec![false; scene.slot_infos.len()];
        for track in &scene.tracks {
            is_animated[track.slot] |= state.timelines.can_change(&scene.tracks, track);
        }
        Self { state, scene, builder: DrawListBuilder::new(state), is_animated }
    }

    fn can_draw_list_change(&self) -> bool {
        let state = self.state;
        let bloom_chain = state.values().active_bloom_chain();
        self.is_animated[SceneSetting::ClearColor.slot()]
            || state.camera.can_change(state.camera_view(), state.cursor(), &self.is_animated)
            || bloom_chain.is_some_and(|chain| self.can_chain_change(&self.scene.chains[chain]))
            || self.can_any_layer_change()
    }

    fn can_any_layer_change(&self) -> bool {
        let has_parallax = self.state.values().is_enabled(SceneSetting::Parallax);
        let mut moves = vec![false; self.scene.layers.len()];
        for &layer_index in &self.scene.parents_first {
            let layer = &self.scene.layers[layer_index];
            let is_animated = |field| self.is_animated[layer.slot(field)];
            moves[layer_index] = [LayerField::Origin, LayerField::Angles, LayerField::Scale, LayerField::Size]
                .into_iter()
                .any(is_animated)
                || (has_parallax && is_animated(LayerField::ParallaxDepth))
                || layer.parent.is_some_and(|parent| moves[parent]);
            if self.can_layer_change(layer_index, moves[layer_index]) {
                return true;
            }
        }
        false
    }

    /// `moves` tells whether a timeline moves or resizes the layer or one of its ancestors.
    fn can_layer_change(&self, layer_index: usize, moves: bool) -> bool {
        let state = self.state;
        let layer = &self.scene.layers[layer_index];
        let Some(drawable) = &layer.drawable else { return false };
        if !state.layers[layer_index].is_drawn() {
            return false;
        }

        let content_changes = match &drawable.kind {
            DrawableKind::Particles(particles) => {
                return state.particles.can_change(layer_index, particles, state.values(), state.spectrum())
                    || self.has_animated_particle_overrides(layer);
            }
            &DrawableKind::Texture(texture) => {
                state.texture_clocks.can_change(self.scene, texture) && state.sprite_override(layer_index).is_moving()
            }
            &DrawableKind::Shader(shader) => self.scene.shaders[shader].usage.time,
            DrawableKind::Text(text) => self.is_any_animated(text.first_slot..self.scene.nodes[layer.node].slots.end),
            DrawableKind::Solid | DrawableKind::Framebuffer => false,
        };
        let effects_change = layer.chain.is_some_and(|chain| self.can_chain_change(&self.scene.chains[chain]));
        let alpha_changes =
            self.is_animated[layer.slot(LayerField::Alpha)] || self.is_any_animated(drawable.material_alpha);
        let color_changes = self.is_any_animated([layer.slot(LayerField::Color), layer.slot(LayerField::Brightness)])
            || self.is_any_animated(drawable.material_brightness);
        if !(moves || content_changes || effects_change || alpha_changes || color_changes) {
            return false;
        }

        // A change is seen only if the layer is on screen or can move there, and is not transparent or can fade in.
        let Some(item) = self.builder.layer_item(0, layer_index) else { return false };
        (alpha_changes || item.is_visible()) && (moves || self.builder.affects_output(layer_index, &item))
    }

    fn has_animated_particle_overrides(&self, layer: &Layer) -> bool {
        let mut nodes = self.scene.child_nodes(layer.node, NodeKind::ParticleOverrides);
        nodes.any(|node| self.is_any_animated(self.scene.nodes[node].slots.clone()))
    }

    fn can_chain_change(&self, chain: &EffectChain) -> bool {
        let state = self.state;
        let uniform_changes = |source: &UniformSource| match *source {
            UniformSource::Slot(slot) => self.is_animated[slot],
            UniformSource::Pointer { is_previous: true } => state.pointer_history.can_change(state.cursor()),
            other => other.uses_time(),
        };
        let input_changes = |input: &PassInput| match *input {
            PassInput::Texture(texture) => state.texture_clocks.can_change(self.scene, texture),
            _ => false,
        };
        let mut passes = chain.active_passes(state.slots());
        let mut effects = chain.active_effects(state.slots());
        passes.any(|pass| pass.uniform_sources.iter().any(uniform_changes) || pass.inputs.iter().any(input_changes))
            || (state.feedback.is_settling() && effects.any(|(_, effect)| effect.has_feedback()))
    }

    fn is_any_animated(&self, slots: impl IntoIterator<Item = SlotId>) -> bool {
        slots.into_iter().any(|slot| self.is_animated[slot])
    }
}
