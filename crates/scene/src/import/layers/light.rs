//! Imports a light, and the glow in the air around it.

use glam::Vec3;
use walld_format::Error;
use walld_format::scene::Object;

use super::LayerContent;
use crate::import::Importer;
use crate::import::effects::PassScope;
use crate::render_state::Blend;
use crate::scene::{Drawable, DrawableKind, Layer, LayerField, LightField, LightKind, LightLayer, SlotValue};

const DEFAULT_TUBE_END: Vec3 = Vec3::new(2.0, 0.0, 0.0);

impl Importer {
    /// `layer` is about to be appended to the scene. Returns the light's glow, if it may have one.
    pub(super) fn add_light(&mut self, kind_name: &str, layer: &Layer, object: &Object) -> Option<LayerContent> {
        let Some(kind) = LightKind::named(kind_name) else {
            self.gaps.add(format!("light: {kind_name}"));
            return None;
        };
        let light = LightLayer { layer: self.scene.layers.len(), kind, first_slot: layer.first_content_slot() };
        let defaults =
            [(layer.slot(LayerField::Color), Vec3::ZERO), (light.slot(LightField::TubeEnd), DEFAULT_TUBE_END)];
        for (slot, default) in defaults {
            if object.field(&self.scene.slot_infos[slot].key).is_none() {
                self.scene.authored.set(slot, SlotValue::Numbers(default.extend(0.0).into()));
            }
        }
        self.scene.lights.push(light);
        if object.may_be_on("castshadow") && self.has_models {
            self.approximations.add("lights cast no shadows, as with shadows switched off in Wallpaper Engine");
        }
        if !object.may_be_on("castvolumetrics") || matches!(kind, LightKind::Tube | LightKind::Directional) {
            return None;
        }
        if self.has_models {
            self.approximations.add("the glow around a light is not cut short by the models in it");
        }
        let mut content =
            LayerContent::new(DrawableKind::LightVolume(self.scene.lights.len() - 1), Some(Default::default()));
        content.drawable.state = Blend::Additive.into();
        Some(content)
    }

    pub(super) fn add_light_volume_chain(&mut self, drawable: &Drawable, light: usize) -> Result<Option<usize>, Error> {
        let is_spot = self.scene.lights[light].kind == LightKind::Spot;
        let pass = self.stock_pass("walld/light_volume", &[("SPOT".into(), is_spot.into())], &PassScope::default())?;
        Ok(self.add_direct_chain(drawable, Vec::from_iter(pass)))
    }
}
