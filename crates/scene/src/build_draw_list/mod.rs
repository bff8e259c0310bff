//! Builds a draw list from the state of a scene.

mod effects;
mod layers;
mod shaders;
mod textures;
mod uniforms;

use glam::{Affine2, Vec3, Vec4Swizzles};
use walld_base::anim::spectrum::BANDS;
use walld_base::limits;

use crate::draw_list::{DrawList, SceneVersion};
use crate::scene::{Scene, SceneSetting, SceneValues};
use crate::state::SceneState;

impl SceneState {
    /// Replaces the contents of `list` with the current frame, reusing the list's allocations.
    pub fn build_draw_list(&mut self, list: &mut DrawList) {
        self.update_layers();
        list.scene_version = SceneVersion(Some(self.scene.clone()));
        DrawListBuilder::new(self).build(list);
    }
}

/// Read-only access to a state whose layers are up to date.
pub(crate) struct DrawListBuilder<'a> {
    state: &'a SceneState,
    scene: &'a Scene,
    values: SceneValues<'a>,
    /// The camera's transform from the scene to the draw list.
    scene_to_list: Affine2,
}

impl<'a> DrawListBuilder<'a> {
    pub fn new(state: &'a SceneState) -> Self {
        Self { state, scene: &state.scene, values: state.values(), scene_to_list: state.camera_view().transform() }
    }

    fn build(&self, list: &mut DrawList) {
        list.size = self.scene.size;
        list.clear_color = self.values.vector(SceneSetting::ClearColor.slot()).xyz().clamp(Vec3::ZERO, Vec3::ONE);
        list.album_art.clone_from(self.state.media.album_art());

        list.items.clear();
        for (id, &layer) in self.scene.draw_order.iter().enumerate() {
            if let Some(item) = self.layer_item(id, layer)
                && item.is_visible()
                && self.affects_output(layer, &item)
            {
                list.items.push(item);
            }
        }
        list.items.extend(self.bloom_item());

        list.spectrum.clear();
        if self.state.media.is_spectrum_drawn && self.scene.shaders.iter().any(|shader| shader.usage.spectrum) {
            list.spectrum.extend((0..BANDS).map(|band| self.stereo_band(band)));
        }

        list.properties.clear();
        if !self.scene.shaders.is_empty() {
            let count = self.state.properties().len().min(limits::SHADER_PROPERTIES);
            list.properties.extend((0..count).map(|property| self.property_vector(property)));
        }
    }
}
