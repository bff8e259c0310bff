//! Decides whether time alone can still change a scene, so that a still scene need not be ticked at all.
//!
//! Each part of the state knows whether it can change. This module works out whether such a change would be seen. Any
//! new feature that moves must be accounted for here, or a scene that uses it will stop too early.

use crate::build_draw_list::DrawListBuilder;
use crate::scene::{
    DrawableKind, EffectChain, Layer, LayerField, LightLayer, NodeKind, PassInput, Scene, SceneSetting, SlotId,
    UniformSource,
};
use crate::state::SceneState;

impl SceneState {
    /// Returns false if time alone can never again change the draw list or fire an event.
    pub fn can_change(&mut self) -> bool {
        self.update_layers();
        self.timelines.can_fire(&self.scene.tracks)
            || self.rigs.playing(&self.layers).any(|(_, rig)| rig.can_fire())
            || Activity::new(self).can_draw_list_change()
    }
}

struct Activity<'a> {
    state: &'a SceneState,
    scene: &'a Scene,
    builder: DrawListBuilder<'a>,
    /// Whether a running timeline can change each slot. Indexed by slot.
    is_animated: Vec<bool>,
    /// Whether a timeline or a bone moves or resizes each layer, or one of its ancestors. Indexed by layer.
    moves: Vec<bool>,
    /// Whether any light of each kind can change.
    lights_change: [bool; 5],
}

impl<'a> Activity<'a> {
    fn new(state: &'a SceneState) -> Self {
        let scene = &*state.scene;
        let mut is_animated = vec![false; scene.slot_infos.len()];
        for track in &scene.tracks {
            is_animated[track.slot] |= state.timelines.can_change(&scene.tracks, track);
        }
        let mut activity = Self {
            state,
            scene,
            builder: DrawListBuilder::new(state),
            is_animated,
            moves: vec![false; scene.layers.len()],
            lights_change: [false; 5],
        };
        for &layer in &scene.parents_first {
            activity.moves[layer] = activity.can_move(layer);
        }
        for light in &scene.lights {
            activity.lights_change[light.kind as usize] |= activity.can_light_change(light);
        }
        activity
    }

    fn can_draw_list_change(&self) -> bool {
        let state = self.state;
        let bloom_chain = state.values().active_bloom_chain();
        self.is_animated[SceneSetting::ClearColor.slot()]
            || self.can_camera_change()
            || bloom_chain.is_some_and(|chain| self.can_chain_change(&self.scene.chains[chain]))
            || (0..self.scene.layers.len()).any(|layer| self.can_layer_change(layer))
    }

    fn can_camera_change(&self) -> bool {
        let state = self.state;
        let can_viewpoint_change = match state.active_camera() {
            Some(camera) => {
                !camera.paths.is_empty() || self.moves[camera.layer] || self.is_any_animated([camera.fov, camera.zoom])
            }
            None => !self.scene.camera_paths.is_empty(),
        };
        can_viewpoint_change || state.camera.can_change(state.camera_view(), state.cursor(), &self.is_animated)
    }

    /// The answer for the layer's parent must be in `moves` already.
    fn can_move(&self, layer_index: usize) -> bool {
        let layer = &self.scene.layers[layer_index];
        let is_animated = |field| self.is_animated[layer.slot(field)];
        let is_carried = |parent| self.moves[parent] || (layer.attachment.is_some() && self.can_pose_change(parent));
        [LayerField::Origin, LayerField::Angles, LayerField::Scale, LayerField::Size].into_iter().any(is_animated)
            || (self.state.values().has_parallax() && is_animated(LayerField::ParallaxDepth))
            || layer.parent.is_some_and(is_carried)
    }

    fn can_pose_change(&self, layer: usize) -> bool {
        let Some(rig) = self.state.rigs.get(layer) else { return false };
        rig.can_change(self.state.layers[layer].without_parallax())
            || self.has_animated_children(&self.scene.layers[layer], NodeKind::AnimationLayer)
    }

    fn can_light_change(&self, light: &LightLayer) -> bool {
        let slots = self.scene.nodes[self.scene.layers[light.layer].node].slots.clone();
        self.state.layers[light.layer].is_visible && (self.moves[light.layer] || self.is_any_animated(slots))
    }

    fn can_layer_change(&self, layer_index: usize) -> bool {
        let state = self.state;
        let layer = &self.scene.layers[layer_index];
        let Some(drawable) = &layer.drawable else { return false };
        if !state.layers[layer_index].is_drawn() {
            return false;
        }

        let content_changes = match &drawable.kind {
            DrawableKind::Particles(particles) => {
                return state.particles.can_change(layer_index, particles, state.values(), state.spectrum())
                    || self.has_animated_children(layer, NodeKind::ParticleOverrides);
            }
            &DrawableKind::Texture(texture) => {
                state.texture_clocks.can_change(self.scene, texture) && state.sprite_override(layer_index).is_moving()
            }
            &DrawableKind::Shader(shader) => self.scene.shaders[shader].usage.time,
            DrawableKind::Text(text) => self.is_any_animated(text.first_slot..self.scene.nodes[layer.node].slots.end),
            &DrawableKind::LightVolume(light) => return self.can_light_change(&self.scene.lights[light]),
            DrawableKind::Solid | DrawableKind::Framebuffer | DrawableKind::Model => false,
        };
        let moves = self.moves[layer_index] || self.can_pose_change(layer_index);
        let effects_change = layer.chain.is_some_and(|chain| self.can_chain_change(&self.scene.chains[chain]));
        let alpha_changes =
            self.is_animated[layer.slot(LayerField::Alpha)] || self.is_any_animated(drawable.material_alpha);
        let color_changes = self.is_animated[layer.slot(LayerField::Color)]
            || (self.scene.lighting.is_hdr && self.is_animated[layer.slot(LayerField::Brightness)])
            || self.is_any_animated(drawable.material_brightness);
        if !(moves || content_changes || effects_change || alpha_changes || color_changes) {
            return false;
        }

        // A change is seen only if the layer is on screen or can move there, and is not transparent or can fade in.
        let Some(item) = self.builder.layer_item(0, layer_index) else { return false };
        let may_be_in_view = moves || self.scene.dependencies.has_planar_reflection;
        (alpha_changes || item.is_visible()) && (may_be_in_view || self.builder.affects_output(layer_index, &item))
    }

    fn has_animated_children(&self, layer: &Layer, kind: NodeKind) -> bool {
        let mut nodes = self.scene.child_nodes(layer.node, kind);
        nodes.any(|node| self.is_any_animated(self.scene.nodes[node].slots.clone()))
    }

    fn can_chain_change(&self, chain: &EffectChain) -> bool {
        let state = self.state;
        let uniform_changes = |source: &UniformSource| match *source {
            UniformSource::Slot(slot) => self.is_animated[slot],
            UniformSource::Pointer { is_previous: true } => state.pointer_history.can_change(state.cursor()),
            UniformSource::Fog(first_slot) => self.is_any_animated(first_slot..first_slot + 4),
            UniformSource::Lights(array) => self.lights_change[array.kind() as usize],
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
