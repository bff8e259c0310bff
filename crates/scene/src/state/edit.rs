//! How a world follows the changes that scripts make to its model.

use std::ops::Range;
use std::sync::Arc;

use super::world::{LayerState, TrackState};
use super::{Scene, SceneState, SlotId};

impl SceneState {
    /// Whoever still holds the model keeps it as it was.
    pub(super) fn edit_scene(&mut self) -> &mut Scene {
        self.revision += 1;
        self.visibility_is_stale = true;
        let scene = Arc::make_mut(&mut self.scene);
        scene.edition += 1;
        scene
    }

    /// Makes room for what has been added to the model.
    pub(super) fn grow(&mut self) {
        let scene = &self.scene;
        self.slots.copy_from(&scene.authored, self.slots.count()..scene.sites.len());
        self.tracks.extend(scene.tracks[self.tracks.len()..].iter().map(TrackState::new));
        self.texture_clocks.resize(scene.textures.len(), Default::default());
        self.layers.resize(scene.layers.len(), LayerState::default());
    }

    /// Starts a layer afresh, with the slots and tracks that are its own.
    pub(super) fn start_layer(&mut self, index: usize, slots: Range<SlotId>, tracks: Range<usize>) {
        self.layers[index] = LayerState::default();
        self.slots.copy_from(&self.scene.authored, slots.clone());
        tracks.for_each(|track| self.tracks[track] = TrackState::new(&self.scene.tracks[track]));
        self.apply_bindings(|slot, _| slots.contains(&slot));
        self.start_sounds(|layer| layer == index);
    }

    pub(super) fn end_layer(&mut self, index: usize) {
        let scene = self.edit_scene();
        (scene.layers[index].is_destroyed, scene.layers[index].parent) = (true, None);
        scene.draw_order.retain(|&layer| layer != index);
        self.layers[index] = LayerState::default();
        for (track, state) in self.scene.tracks.iter().zip(&mut self.tracks) {
            if self.scene.owner_of(track.slot).layer == Some(index) {
                state.playhead.stop();
            }
        }
    }

    /// A position that is too large means last.
    pub fn sort_layer(&mut self, from: usize, to: usize) {
        let to = to.min(self.scene.draw_order.len() - 1);
        if from != to {
            let order = &mut self.edit_scene().draw_order;
            let layer = order.remove(from);
            order.insert(to, layer);
        }
    }

    pub fn rename(&mut self, owner: usize, name: String) {
        if self.scene.owners[owner].name != name {
            self.edit_scene().owners[owner].name = name;
        }
    }
}
