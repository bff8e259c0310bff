//! One running instance of a model: its animation layers, and the pose that they and the physics give its bones.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use walld_base::limits;

use super::Model;
use super::animation_layer::{AnimationControls, AnimationLayer, AnimationLayerId, AnimationOptions};
use super::physics::BoneMotion;
use super::pose::Pose;

#[derive(Debug, Clone)]
pub struct Rig {
    pub(super) model: Arc<Model>,
    layers: Vec<AnimationLayer>,
    pub(super) pose: Pose,
    /// The transform from each bone to its parent, without the physics.
    local: Vec<Affine3A>,
    /// The transform from each bone to the model.
    pub(super) placed: Vec<Affine3A>,
    /// Indexed by bone. It is empty if no bone is simulated.
    motions: Vec<BoneMotion>,
    /// The parts of the first mesh, from back to front.
    pub(super) part_order: Vec<usize>,
    /// The transform from the model to the scene that the physics last saw.
    to_scene: Affine3A,
    /// Whether the layers must be blended again, because they have changed or a script has overruled them.
    is_stale: bool,
}

/// Playback.
impl Rig {
    pub(crate) fn new(model: Arc<Model>) -> Self {
        let bone_count = model.bones.len();
        Self {
            layers: Vec::new(),
            pose: Pose::at_rest(&model),
            local: vec![Affine3A::IDENTITY; bone_count],
            placed: vec![Affine3A::IDENTITY; bone_count],
            motions: vec![BoneMotion::default(); if model.has_physics() { bone_count } else { 0 }],
            part_order: (0..model.meshes.first().map_or(0, |mesh| mesh.parts.len())).collect(),
            to_scene: Affine3A::IDENTITY,
            is_stale: true,
            model,
        }
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub(crate) fn has_physics(&self) -> bool {
        !self.motions.is_empty()
    }

    /// Gives each layer that has a node the values of that node's slots.
    pub(crate) fn read_controls(&mut self, controls_of: impl Fn(usize) -> AnimationControls) {
        for layer in &mut self.layers {
            if let Some(controls) = layer.node.map(&controls_of) {
                self.is_stale |= std::mem::replace(&mut layer.controls, controls) != controls;
            }
        }
    }

    /// Advances the layers. `on_event` gets a layer and one of its clip's events, and `on_end` a layer at its end.
    pub(crate) fn advance(
        &mut self,
        delta: f32,
        mut on_event: impl FnMut(&AnimationLayer, usize),
        mut on_end: impl FnMut(&AnimationLayer),
    ) {
        self.layers.retain_mut(|layer| {
            let clip = &self.model.clips[layer.clip];
            let before = layer.clone();
            let has_ended = layer.advance(clip, delta, |event| on_event(&before, event));
            if has_ended {
                on_end(layer);
            }
            let is_removed = has_ended && layer.options.is_removed_at_end;
            self.is_stale |=
                is_removed || (layer.playhead.time != before.playhead.time && before.depends_on_time(clip));
            !is_removed
        });
    }

    /// Passes many seconds in one step, without firing events.
    pub(crate) fn skip(&mut self, seconds: f64) {
        for layer in self.layers.iter_mut().filter(|layer| layer.controls.is_visible && layer.controls.rate != 0.0) {
            let rate = layer.playhead.rate;
            layer.playhead.rate *= layer.controls.rate;
            layer.playhead.skip(&self.model.clips[layer.clip].timing, seconds);
            layer.playhead.rate = rate;
        }
        self.is_stale = true;
    }

    /// Brings the pose up to the layers, and runs the physics for `delta`. Returns whether the pose may have changed.
    pub(crate) fn update_pose(&mut self, to_scene: Affine3A, delta: f32) -> bool {
        let was_stale = std::mem::take(&mut self.is_stale);
        if was_stale {
            self.pose.blend(&self.model, &self.layers);
            for (local, bone) in self.local.iter_mut().zip(&self.pose.bones) {
                *local = Affine3A::from_scale_rotation_translation(
                    bone.scale.into(),
                    bone.rotation,
                    bone.translation.into(),
                );
            }
            self.sort_parts();
        }
        let is_simulating = self.has_physics() && delta > 0.0 && (self.to_scene != to_scene || self.is_swinging());
        if was_stale || is_simulating {
            self.to_scene = to_scene;
            // The physics starts with the first tick, since until then the layer may not be in its place.
            self.place_bones((delta > 0.0).then_some(delta));
        }
        was_stale || is_simulating
    }

    /// Without `delta`, the simulated bones keep the displacement that they have.
    fn place_bones(&mut self, delta: Option<f32>) {
        let axes = self.to_scene.matrix3;
        let scale = (axes.x_axis.length() + axes.y_axis.length() + axes.z_axis.length()) / 3.0;
        for (index, bone) in self.model.bones.iter().enumerate() {
            let mut placed = bone.parent.map_or(self.local[index], |parent| self.placed[parent] * self.local[index]);
            if let Some(physics) = &bone.physics {
                if let Some(delta) = delta {
                    physics.step(&mut self.motions[index], self.to_scene * placed, scale, delta);
                }
                placed *= self.motions[index].displacement;
            }
            // A number that is not finite would make every draw list differ from the last.
            self.placed[index] = if placed.is_finite() { placed } else { Affine3A::ZERO };
        }
    }

    fn is_swinging(&self) -> bool {
        self.motions.iter().zip(&self.model.bones).any(|(motion, bone)| bone.physics.is_some() && motion.is_awake())
    }

    /// Returns whether time alone can change the pose, while the layer stays at `to_scene`.
    pub(crate) fn can_change(&self, to_scene: Affine3A) -> bool {
        let can_layer_change = |layer: &AnimationLayer| {
            let clip = &self.model.clips[layer.clip];
            layer.is_running(clip) && (layer.depends_on_time(clip) || layer.options.is_removed_at_end)
        };
        let is_pushed = self.has_physics() && self.to_scene != to_scene;
        self.is_stale || is_pushed || self.is_swinging() || self.layers.iter().any(can_layer_change)
    }

    /// Returns whether a running layer has events to pass, or an end that a script waits for.
    pub(crate) fn can_fire(&self) -> bool {
        self.running_layers()
            .any(|layer| layer.has_end_listener || !self.model.clips[layer.clip].timing.events.is_empty())
    }

    pub(crate) fn running_layers(&self) -> impl Iterator<Item = &AnimationLayer> {
        self.layers.iter().filter(|layer| layer.is_running(&self.model.clips[layer.clip]))
    }
}

/// The animation layers.
impl Rig {
    pub fn layers(&self) -> &[AnimationLayer] {
        &self.layers
    }

    /// A change shows in the next tick.
    pub fn layers_mut(&mut self) -> &mut [AnimationLayer] {
        self.is_stale = true;
        &mut self.layers
    }

    /// With `precedes_additive`, the layer goes before the additive ones at the end. Returns `None` at the limit.
    pub(crate) fn add_layer(
        &mut self,
        id: AnimationLayerId,
        clip: usize,
        options: AnimationOptions,
        precedes_additive: bool,
    ) -> Option<&mut AnimationLayer> {
        if self.layers.len() >= limits::ANIMATION_LAYERS {
            return None;
        }
        let passed =
            self.layers.iter().rev().take_while(|layer| precedes_additive && layer.options.is_additive).count();
        let position = self.layers.len() - passed;
        self.layers.insert(position, AnimationLayer::new(id, clip, &self.model.clips[clip], options));
        Some(&mut self.layers_mut()[position])
    }

    pub fn remove_layer(&mut self, id: AnimationLayerId) {
        self.layers.retain(|layer| layer.id != id);
        self.is_stale = true;
    }
}

/// The bones. What is set here lasts until the next tick.
impl Rig {
    /// Returns the transform from a bone to the model.
    pub fn bone(&self, bone: usize) -> Affine3A {
        self.placed[bone]
    }

    /// Puts a bone at a place in the scene, where the model is at `to_scene`. Its children stay where they are.
    pub fn set_bone(&mut self, bone: usize, place: Affine3A, to_scene: Affine3A) {
        let placed = to_scene.inverse() * place;
        if placed.is_finite() {
            self.placed[bone] = placed;
            self.is_stale = true;
            if let Some(motion) = self.motions.get_mut(bone) {
                motion.drag_to(place);
            }
        }
    }

    /// Returns the transform from a bone to its parent.
    pub fn local_bone(&self, bone: usize) -> Affine3A {
        self.local[bone]
    }

    /// Moves a bone together with its descendants.
    pub fn set_local_bone(&mut self, bone: usize, local: Affine3A) {
        if local.is_finite() {
            self.local[bone] = local;
            self.is_stale = true;
            self.place_bones(None);
        }
    }

    /// Returns the transform from an attachment to the model.
    pub fn attachment(&self, attachment: usize) -> Affine3A {
        let attachment = &self.model.attachments[attachment];
        self.placed[attachment.bone] * attachment.transform
    }

    /// Adds to the velocity of a simulated bone in the scene, and to its angular velocity in radians.
    pub fn push_bone(&mut self, bone: usize, velocity: Vec3, angular_velocity: f32) {
        if let Some(motion) = self.motions.get_mut(bone) {
            motion.push(velocity, angular_velocity);
        }
    }

    pub fn reset_physics(&mut self, bone: usize) {
        if let Some(motion) = self.motions.get_mut(bone) {
            *motion = BoneMotion::default();
            self.is_stale = true;
        }
    }

    pub fn shape_weight(&self, shape: usize) -> f32 {
        self.pose.shape_weights[shape]
    }

    pub fn set_shape_weight(&mut self, shape: usize, weight: f32) {
        self.pose.shape_weights[shape] = weight;
        self.is_stale = true;
    }

    /// Returns the transform of the stored vertices, and the opacity, of each bone or channel that a mesh can name.
    pub(crate) fn skin(&self, mesh: usize) -> impl Iterator<Item = (Affine3A, f32)> {
        let is_channel_mesh = self.model.is_channel_mesh(mesh);
        let has_opacity = self.model.meshes[mesh].has_bone_opacity();
        (0..self.model.bone_count_of(mesh)).map(move |bone| {
            if is_channel_mesh {
                return (Affine3A::IDENTITY, self.pose.channel_weights[bone]);
            }
            (self.skin_of(bone), if has_opacity { self.pose.opacities[bone] } else { 1.0 })
        })
    }

    pub(super) fn skin_of(&self, bone: usize) -> Affine3A {
        self.placed[bone] * self.model.bones[bone].inverse_bind
    }
}
