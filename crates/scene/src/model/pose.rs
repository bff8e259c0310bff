//! Blends animation layers into a value for each bone, blend shape and texture channel.

use glam::{Quat, Vec4};
use walld_format::mdl::BoneSample;

use super::Model;
use super::animation_layer::AnimationLayer;

/// The lists keep their lengths, so blending allocates nothing.
#[derive(Debug, Clone)]
pub(super) struct Pose {
    pub bones: Vec<BoneSample>,
    /// Indexed by bone.
    pub opacities: Vec<f32>,
    /// What the clips add to the depth of each bone.
    pub depths: Vec<f32>,
    /// Whether any of the layers has tracks for `depths`.
    pub has_depths: bool,
    pub shape_weights: Vec<f32>,
    pub channel_weights: Vec<f32>,
}

impl Pose {
    pub fn at_rest(model: &Model) -> Self {
        Self {
            bones: model.bones.iter().map(|bone| bone.rest).collect(),
            opacities: vec![1.0; model.bones.len()],
            depths: vec![0.0; model.bones.len()],
            has_depths: false,
            shape_weights: vec![0.0; model.first_shapes[model.meshes.len()]],
            channel_weights: vec![0.0; model.channel_count],
        }
    }

    /// Starts from the rest pose, and lays each visible layer over what the earlier ones have made.
    pub fn blend(&mut self, model: &Model, layers: &[AnimationLayer]) {
        for (sample, bone) in self.bones.iter_mut().zip(&model.bones) {
            *sample = bone.rest;
        }
        self.opacities.fill(1.0);
        self.depths.fill(0.0);
        self.has_depths = false;
        self.shape_weights.fill(0.0);
        self.channel_weights.fill(0.0);
        for layer in layers.iter().filter(|layer| layer.controls.is_visible) {
            self.add_layer(model, layer);
        }
    }

    fn add_layer(&mut self, model: &Model, layer: &AnimationLayer) {
        let clip = &model.clips[layer.clip];
        let recording = &model.recordings[clip.recording];
        let position = clip.position_at(layer.playhead.time);
        let weight = layer.weight(clip);
        let is_additive = layer.options.is_additive;

        for ((sample, track), bone) in self.bones.iter_mut().zip(&recording.bones).zip(&model.bones) {
            match position.mixed(track, mix_bones) {
                Some(value) if is_additive => *sample = add_to_bone(*sample, value, bone.rest, weight),
                Some(value) if weight == 1.0 => *sample = value,
                Some(value) => *sample = mix_bones(*sample, value, weight),
                None => {}
            }
        }

        let blend_number = |number: &mut f32, track: &[f32], rest: f32| match position.mixed(track, mix) {
            Some(value) if is_additive => {
                let target = mix(rest, value, weight);
                *number = (*number + target - rest).max(number.min(target)).min(number.max(target));
            }
            Some(value) => *number = mix(*number, value, weight),
            None => {}
        };
        for (opacity, track) in self.opacities.iter_mut().zip(&recording.opacities) {
            blend_number(opacity, track, 1.0);
        }
        for (channel_weight, track) in self.channel_weights.iter_mut().zip(&recording.channel_weights) {
            blend_number(channel_weight, track, 0.0);
        }
        for (mesh, shape, track) in &recording.shape_weights {
            if let Some(shape_weight) = self.shape_weights[model.shapes_of(*mesh)].get_mut(*shape) {
                blend_number(shape_weight, track, 0.0);
                if !model.is_puppet {
                    *shape_weight = shape_weight.clamp(0.0, 1.0);
                }
            }
        }
        for (depth, track) in self.depths.iter_mut().zip(&recording.depths) {
            if let Some(value) = position.held(track) {
                *depth = if is_additive { *depth + weight * value } else { mix(*depth, value, weight) };
                self.has_depths = true;
            }
        }
    }
}

/// Unlike the usual form, this one is exact between equal values. So a clip that holds still draws nothing.
fn mix(from: f32, to: f32, fraction: f32) -> f32 {
    from + (to - from) * fraction
}

#[inline]
fn mix_bones(from: BoneSample, to: BoneSample, fraction: f32) -> BoneSample {
    BoneSample {
        translation: from.translation + (to.translation - from.translation) * fraction,
        rotation: nlerp(from.rotation, to.rotation, fraction),
        scale: from.scale + (to.scale - from.scale) * fraction,
    }
}

#[inline]
fn add_to_bone(base: BoneSample, value: BoneSample, rest: BoneSample, weight: f32) -> BoneSample {
    BoneSample {
        translation: base.translation + (value.translation - rest.translation) * weight,
        rotation: base.rotation * nlerp(Quat::IDENTITY, rest.rotation.conjugate() * value.rotation, weight),
        scale: base.scale + (value.scale - rest.scale) * weight,
    }
}

/// Mixes two rotations linearly, the short way round.
#[inline]
fn nlerp(from: Quat, to: Quat, fraction: f32) -> Quat {
    let from = Vec4::from(from);
    let to = Vec4::from(to);
    let to = to * from.dot(to).signum();
    Quat::from_vec4((from + (to - from) * fraction).normalize_or(Vec4::W))
}
