//! Keeps a state in step with the edits that scripts make to its scene.

use std::ops::Range;
use std::sync::Arc;

use super::SceneState;
use crate::scene::{NodeId, Scene, SceneValues, SlotId};

impl SceneState {
    /// Returns the scene for editing. It is copied first if anything else refers to it, so older draw lists stay valid.
    pub(crate) fn edit_scene(&mut self) -> &mut Scene {
        self.revision += 1;
        self.layers.invalidate_visibility();
        let scene = Arc::make_mut(&mut self.scene);
        scene.revision += 1;
        scene
    }

    /// Adds state for the slots, tracks, textures and layers that have been appended to the scene.
    pub(crate) fn grow_to_scene(&mut self) {
        let scene = &*self.scene;
        self.slots.copy_from(&scene.authored, self.slots.count()..scene.slot_infos.len());
        self.timelines.grow(&scene.tracks);
        self.texture_clocks.grow(scene);
        self.sounds.grow(scene.layers.len());
        self.layers.grow(scene.layers.len());
        self.particles.grow(scene.layers.len());
        self.camera_paths.grow(scene);
    }

    /// Starts a created layer from its authored values. `slots` and `tracks` are those that belong to the layer.
    pub(crate) fn start_layer(&mut self, layer: usize, slots: Range<SlotId>, tracks: Range<usize>) {
        self.reset_layer(layer);
        self.slots.copy_from(&self.scene.authored, slots.clone());
        self.timelines.restart(&self.scene.tracks, tracks);
        self.apply_property_bindings(|slot, _| slots.contains(&slot));
        self.rigs.start_layer(layer, SceneValues::new(&self.scene, &self.slots));
        for sound in self.scene.sounds.iter().filter(|sound| sound.layer == layer) {
            self.sounds.autoplay(sound, &self.slots);
        }
    }

    /// Takes a layer out of the scene and stops its timelines. The layer keeps its index and its slots.
    pub(crate) fn destroy_layer(&mut self, layer: usize) {
        let scene = self.edit_scene();
        scene.layers[layer].is_destroyed = true;
        scene.layers[layer].parent = None;
        scene.draw_order.retain(|&other| other != layer);
        self.reset_layer(layer);
        self.timelines.stop_layer(&self.scene, layer);
    }

    fn reset_layer(&mut self, layer: usize) {
        self.texture_clocks.reset_layer(layer);
        self.sounds.reset_layer(layer);
        self.layers.reset_layer(layer);
        self.particles.reset_layer(layer);
        self.rigs.remove_layer(layer);
    }

    /// Moves a layer from one position in the draw order to another. A position past the end means the last one.
    pub fn sort_layer(&mut self, from: usize, to: usize) {
        let to = to.min(self.scene.draw_order.len() - 1);
        if from != to {
            let order = &mut self.edit_scene().draw_order;
            let layer = order.remove(from);
            order.insert(to, layer);
        }
    }

    pub fn rename_node(&mut self, node: NodeId, name: String) {
        if self.scene.nodes[node].name != name {
            self.edit_scene().nodes[node].name = name;
        }
    }
}
