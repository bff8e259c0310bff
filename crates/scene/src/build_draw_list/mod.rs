//! Builds a draw list from the state of a scene.

mod effects;
mod geometry;
mod layers;
mod lights;
mod meshes;
mod order;
mod overlays;
mod particles;
mod shaders;
mod textures;
mod uniforms;

use std::cell::OnceCell;

use glam::{Affine2, Vec3, Vec4Swizzles};
use lights::PlacedLights;
use walld_base::anim::spectrum::BANDS;
use walld_base::limits;

use crate::draw_list::{DrawItem, DrawList, SceneVersion};
use crate::scene::{Scene, SceneSetting, SceneValues};
use crate::state::{CameraView, SceneState};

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
    view: CameraView<'a>,
    /// The camera's transform from the scene to the draw list, if it looks straight at a 2D scene.
    scene_to_list: Option<Affine2>,
    lights: OnceCell<PlacedLights>,
}

impl<'a> DrawListBuilder<'a> {
    pub fn new(state: &'a SceneState) -> Self {
        Self::with_view(state, state.camera_view())
    }

    fn with_view(state: &'a SceneState, view: CameraView<'a>) -> Self {
        let scene_to_list = view.to_scene().is_none().then(|| view.plane_to_list());
        Self { state, scene: &state.scene, values: state.values(), view, scene_to_list, lights: OnceCell::new() }
    }

    fn add_layers(&self, items: &mut Vec<DrawItem>, is_wanted: impl Fn(usize, &DrawItem) -> bool) {
        for (id, &layer) in self.draw_order().iter().enumerate() {
            if let Some(item) = self.layer_item(id, layer)
                && item.is_visible()
                && self.affects_output(layer, &item)
                && is_wanted(layer, &item)
            {
                items.push(item);
            }
        }
    }

    fn build(&self, list: &mut DrawList) {
        list.size = self.scene.size;
        list.clear_color = self.values.vector(SceneSetting::ClearColor.slot()).xyz().clamp(Vec3::ZERO, Vec3::ONE);
        list.album_art.clone_from(self.state.media.album_art());

        list.items.clear();
        self.add_layers(&mut list.items, |_, _| true);
        // The id of a layer's item is its position in the draw order, so this id is above them all.
        list.first_overlay = self.scene.layers.len();
        list.items.extend(self.bloom_item(list.first_overlay));
        list.items.extend(self.fade_item(list.first_overlay + 1));

        list.reflected_items.clear();
        if self.scene.dependencies.has_planar_reflection && list.items.iter().any(DrawItem::reads_planar_reflection) {
            let shows_in_mirror = |layer: usize, item: &DrawItem| {
                self.scene.layers[layer].is_reflected && !item.reads_planar_reflection() && !item.reads_framebuffer()
            };
            Self::with_view(self.state, self.view.reflected()).add_layers(&mut list.reflected_items, shows_in_mirror);
        }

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
