//! Builds the items that work on the finished frame: the bloom, and the fade between two camera paths.

use glam::{Vec4, Vec4Swizzles};
use walld_format::effect::round_target_size;

use super::DrawListBuilder;
use super::effects::EffectInput;
use crate::draw_list::{DrawItem, Fill, ItemId};
use crate::render_state::Blend;
use crate::scene::SceneSetting;

/// The camera fades to the colour of this property, times [`FADE_BRIGHTNESS`].
const FADE_PROPERTY: &str = "schemecolor";
const FADE_BRIGHTNESS: f32 = 0.7;

impl DrawListBuilder<'_> {
    pub(super) fn bloom_item(&self, id: ItemId) -> Option<DrawItem> {
        let chain = self.values.active_bloom_chain()?;
        let extent = self.scene.extent();
        let input = EffectInput { image_size: round_target_size(extent), quad_size: extent, ..EffectInput::default() };
        Some(DrawItem {
            id,
            geometry: self.screen_geometry(),
            fill: Fill::Framebuffer,
            tint: input.tint,
            state: Blend::Opaque.into(),
            effects: self.effect_draw(chain, &input),
        })
    }

    pub(super) fn fade_item(&self, id: ItemId) -> Option<DrawItem> {
        let opacity = self.state.camera_paths.fade(self.scene);
        if opacity <= 0.0 || !self.values.is_enabled(SceneSetting::CameraFade) || self.state.active_camera().is_some() {
            return None;
        }
        let color =
            self.scene.properties.index_of(FADE_PROPERTY).map_or(Vec4::ZERO, |index| self.property_vector(index));
        let tint = (color.xyz() * FADE_BRIGHTNESS).extend(opacity);
        Some(DrawItem { id, geometry: self.screen_geometry(), tint, ..DrawItem::default() })
    }
}
