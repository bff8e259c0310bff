//! Runs the rig of each puppet and 3D model.

use std::collections::BTreeMap;

use super::layers::Layers;
use crate::model::{AnimationLayer, AnimationLayerId, AnimationOptions, Rig};
use crate::scene::{Scene, SceneValues};

/// Ids wrap at this count, so that each fits in the handle that a script holds.
const ID_COUNT: AnimationLayerId = 1 << 24;

/// An event of a clip that an animation layer has passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FiredClipEvent {
    /// The puppet or the model.
    pub layer: usize,
    pub clip: usize,
    /// The position of the event in the clip's timing.
    pub event: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Rigs {
    /// Keyed by layer.
    rigs: BTreeMap<usize, Rig>,
    last_id: AnimationLayerId,
}

impl Rigs {
    /// Gives a layer that has a model a new rig, with the animation layers of the file.
    pub fn start_layer(&mut self, layer: usize, values: SceneValues) {
        let Some(model_layer) = &values.scene.layers[layer].model else { return };
        self.rigs.insert(layer, Rig::new(values.scene.models[model_layer.model].clone()));
        for &(node, clip) in &model_layer.animation_layers {
            if let Some(added) = self.add_animation_layer(layer, clip, values.animation_options(node), false) {
                added.node = Some(node);
            }
        }
        if let Some(rig) = self.rigs.get_mut(&layer) {
            rig.read_controls(|node| values.animation_controls(node));
            rig.update_pose(Default::default(), 0.0);
        }
    }

    pub fn remove_layer(&mut self, layer: usize) {
        self.rigs.remove(&layer);
    }

    /// Returns `None` if the layer has no rig, or too many animation layers.
    pub fn add_animation_layer(
        &mut self,
        layer: usize,
        clip: usize,
        options: AnimationOptions,
        precedes_additive: bool,
    ) -> Option<&mut AnimationLayer> {
        self.last_id = (self.last_id + 1) % ID_COUNT;
        self.rigs.get_mut(&layer)?.add_layer(self.last_id, clip, options, precedes_additive)
    }

    /// Copies the playhead of each old animation layer that has the same place in the file, and the same clip.
    pub fn continue_from(&mut self, scene: &Scene, old: &Self, old_scene: &Scene) {
        let old_rigs: BTreeMap<_, _> = old.iter().map(|(layer, rig)| (old_scene.layers[layer].id, rig)).collect();
        for (&layer, rig) in &mut self.rigs {
            let Some(old_rig) = old_rigs.get(&scene.layers[layer].id) else { continue };
            let model = rig.model().clone();
            for (new, old) in rig.layers_mut().iter_mut().zip(old_rig.layers()) {
                if model.clips[new.clip].id == old_rig.model().clips[old.clip].id {
                    new.playhead = old.playhead;
                }
            }
        }
    }

    /// Returns whether the rigs need to know where their layers are.
    pub fn have_physics(&self) -> bool {
        self.rigs.values().any(Rig::has_physics)
    }

    /// Advances and poses the rigs, and returns whether a pose may have changed.
    ///
    /// `ended` gets the animation layers at whose end a script is called.
    pub fn step(
        &mut self,
        values: SceneValues,
        layers: &Layers,
        delta: f32,
        fired: &mut Vec<FiredClipEvent>,
        ended: &mut Vec<AnimationLayerId>,
    ) -> bool {
        let mut changed = false;
        for (&layer, rig) in &mut self.rigs {
            if !is_playing(rig, layers, layer) {
                continue;
            }
            rig.read_controls(|node| values.animation_controls(node));
            if delta > 0.0 {
                rig.advance(
                    delta,
                    |animation, event| fired.push(FiredClipEvent { layer, clip: animation.clip, event }),
                    |animation| ended.extend(animation.has_end_listener.then_some(animation.id)),
                );
            }
            changed |= rig.update_pose(layers[layer].without_parallax(), delta);
        }
        changed
    }

    pub fn skip(&mut self, layers: &Layers, seconds: f64) {
        for (_, rig) in self.rigs.iter_mut().filter(|(layer, rig)| is_playing(rig, layers, **layer)) {
            rig.skip(seconds);
        }
    }

    #[inline]
    pub fn get(&self, layer: usize) -> Option<&Rig> {
        self.rigs.get(&layer)
    }

    pub fn get_mut(&mut self, layer: usize) -> Option<&mut Rig> {
        self.rigs.get_mut(&layer)
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Rig)> {
        self.rigs.iter().map(|(&layer, rig)| (layer, rig))
    }

    /// Returns the rigs for which time passes.
    pub fn playing(&self, layers: &Layers) -> impl Iterator<Item = (usize, &Rig)> {
        self.iter().filter(|&(layer, rig)| is_playing(rig, layers, layer))
    }
}

/// As in Wallpaper Engine, a hidden model stands still and a hidden puppet plays on.
fn is_playing(rig: &Rig, layers: &Layers, layer: usize) -> bool {
    rig.model().is_puppet || layers[layer].is_visible
}
