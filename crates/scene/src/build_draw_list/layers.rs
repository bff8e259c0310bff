//! Builds the draw item of one layer.

use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use walld_format::effect::round_target_size;

use super::DrawListBuilder;
use super::effects::EffectInput;
use crate::draw_list::{DrawItem, Fill, ItemId, ScreenAnchor, bounds_of};
use crate::render_state::Blend;
use crate::scene::{Drawable, DrawableKind, Layer, LayerField, SlotId};
use crate::texture::FrameRegion;

impl DrawListBuilder<'_> {
    /// Returns `None` if the layer is not drawn. The item may still be transparent or off screen.
    pub fn layer_item(&self, id: ItemId, layer_index: usize) -> Option<DrawItem> {
        let layer = &self.scene.layers[layer_index];
        let layer_state = &self.state.layers[layer_index];
        let drawable = layer.drawable.as_ref()?;
        if !layer_state.is_drawn() {
            return None;
        }

        let rect = self.state.layers.quad_rect(layer_index, self.values);
        let mut anchor = ScreenAnchor::Scene;
        let mut color = self.values.vector(layer.slot(LayerField::Color)).xyz();
        let mut image_size = rect.size;
        let fill = match &drawable.kind {
            DrawableKind::Particles(_) if layer_state.is_visible => {
                return self.particle_item(id, layer_index, drawable);
            }
            DrawableKind::Particles(_) => return None,
            &DrawableKind::LightVolume(light) => return self.light_volume_item(id, self.scene.lights[light], drawable),
            DrawableKind::Model => Fill::Materials,
            DrawableKind::Solid => Fill::Solid,
            DrawableKind::Framebuffer => Fill::Framebuffer,
            &DrawableKind::Shader(shader) => Fill::Shader(self.shader_inputs(shader, drawable.fullscreen)),
            &DrawableKind::Texture(texture) => {
                image_size = self.scene.textures[texture].size;
                self.texture_fill(layer_index, texture, drawable)
            }
            DrawableKind::Text(text) => {
                let text_image = layer_state.text_image.clone()?;
                image_size = UVec2::from(text_image.image.dimensions()).as_vec2();
                anchor = ScreenAnchor::Edge(text.anchor(self.values) * self.scene.mirror());
                if text_image.baked_color.is_some() {
                    color = Vec3::ONE;
                }
                Fill::Text(text_image)
            }
        };
        let tint = self.tint(layer, drawable, color);

        let geometry = self.geometry(layer_index, drawable, rect, anchor)?;
        let effects = layer.chain.and_then(|chain| {
            let input = EffectInput {
                image_size: round_target_size(image_size),
                quad_size: rect.size,
                is_shown: layer_state.is_visible,
                is_projected: geometry.projection().is_some(),
                is_perspective: drawable.is_perspective,
                tint,
                to_scene: layer_state.to_scene,
                quad_to_scene: self.state.layers.quad_to_scene(layer_index, self.values),
                own_frame: match fill {
                    Fill::Texture { texture, page, uv, .. } => Some((texture, FrameRegion { page, uv })),
                    _ => None,
                },
                rig: self.state.rigs.get(layer_index),
                ..EffectInput::default()
            };
            self.effect_draw(chain, &input)
        });
        // Without effects, such a layer would only copy the framebuffer onto itself.
        if matches!(fill, Fill::Framebuffer) && effects.is_none() {
            return None;
        }
        Some(DrawItem { id, geometry, fill, tint, state: self.frame_state(drawable), effects })
    }

    /// Returns whether an item can reach the screen, by itself or through a layer that samples it.
    pub fn affects_output(&self, layer: usize, item: &DrawItem) -> bool {
        let outline = item.geometry.outline();
        let (min, max) = bounds_of(outline);
        let has_area = outline.is_finite() && outline.matrix2.determinant() != 0.0;
        let is_in_view = max.cmpgt(Vec2::ZERO).all() && min.cmplt(self.scene.extent()).all();
        // What is projected has no area while it is out of view, from where a vertex shader may bring it back.
        let may_move_into_view = item.is_unbounded() && (has_area || item.geometry.projection().is_some());
        (has_area && is_in_view) || may_move_into_view || (self.state.layers[layer].is_sampled && outline.is_finite())
    }

    fn tint(&self, layer: &Layer, drawable: &Drawable, color: Vec3) -> Vec4 {
        let constant = |slot: Option<SlotId>| slot.map_or(1.0, |slot| self.values.number(slot));
        if matches!(drawable.kind, DrawableKind::Model) {
            return Vec4::ONE;
        }
        let alpha = if drawable.starts_transparent {
            0.0
        } else if drawable.state.blend == Blend::Opaque && layer.chain.is_none() {
            1.0
        } else {
            self.values.number(layer.slot(LayerField::Alpha)) * constant(drawable.material_alpha)
        };
        let brightness = constant(self.scene.lighting.is_hdr.then(|| layer.slot(LayerField::Brightness)));
        (color * brightness * constant(drawable.material_brightness)).extend(alpha).max(Vec4::ZERO)
    }
}
