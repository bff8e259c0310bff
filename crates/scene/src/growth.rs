//! How a world follows the changes that scripts make to its model.

use std::ops::Range;
use std::sync::Arc;

use super::world::{LayerState, TrackState};
use super::{Scene, SceneState, SlotId};

impl SceneState {
    /// Whoever still holds the model keeps it as it was.
    pub(super) fn edit_model(&mut self) -> &mut Scene {
        self.revision += 1;
        self.visibility_is_stale = true;
        let model = Arc::make_mut(&mut self.model);
        model.edition += 1;
        model
    }

    /// Makes room for what has been added to the model.
    pub(super) fn grow(&mut self) {
        let model = &self.model;
        self.slots.copy_from(&model.authored, self.slots.count()..model.sites.len());
        self.tracks.extend(model.tracks[self.tracks.len()..].iter().map(TrackState::new));
        self.texture_clocks.resize(model.textures.len(), Default::default());
        self.layers.resize(model.layers.len(), LayerState::default());
    }

    /// Starts a layer afresh, with the slots and tracks that are its own.
    pub(super) fn start_layer(&mut self, index: usize, slots: Range<SlotId>, tracks: Range<usize>) {
        self.layers[index] = LayerState::default();
        self.slots.copy_from(&self.model.authored, slots.clone());
        tracks.for_each(|track| self.tracks[track] = TrackState::new(&self.model.tracks[track]));
        self.apply_bindings(|slot, _| slots.contains(&slot));
        self.start_sounds(|layer| layer == index);
    }

    pub(super) fn end_layer(&mut self, index: usize) {
        let model = self.edit_model();
        (model.layers[index].is_destroyed, model.layers[index].parent) = (true, None);
        model.draw_order.retain(|&layer| layer != index);
        self.layers[index] = LayerState::default();
        for (track, state) in self.model.tracks.iter().zip(&mut self.tracks) {
            if self.model.owner_of(track.slot).layer == Some(index) {
                state.playhead.stop();
            }
        }
    }

    /// A position that is too large means last.
    pub fn sort_layer(&mut self, from: usize, to: usize) {
        let to = to.min(self.model.draw_order.len() - 1);
        if from != to {
            let order = &mut self.edit_model().draw_order;
            let layer = order.remove(from);
            order.insert(to, layer);
        }
    }

    pub fn rename(&mut self, owner: usize, name: String) {
        if self.model.owners[owner].name != name {
            self.edit_model().owners[owner].name = name;
        }
    }
}
