//! Builds the draw item of one layer.

use std::sync::Arc;

use glam::{Affine2, Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use walld_format::effect::round_target_size;

use super::DrawListBuilder;
use super::effects::EffectInput;
use crate::draw_list::{DrawItem, Fill, Geometry, ItemId, ScreenAnchor, bounds_of};
use crate::particles::SpriteContext;
use crate::render_state::{Blend, RenderState};
use crate::scene::{Drawable, DrawableKind, Layer, LayerField, SlotId};
use crate::transform::{LocalRect, to_affine2};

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
            DrawableKind::Particles(_) if layer_state.is_visible => return self.particle_item(id, layer_index),
            DrawableKind::Particles(_) => return None,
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

        let quad_to_scene = layer.chain.map(|_| self.state.layers.quad_to_scene(layer_index, self.values));
        let geometry = self.geometry(layer_index, drawable, rect, anchor, quad_to_scene);
        let effects = layer.chain.zip(quad_to_scene).and_then(|(chain, quad_to_scene)| {
            let input = EffectInput {
                image_size: round_target_size(image_size),
                quad_size: rect.size,
                is_shown: layer_state.is_visible,
                is_projected: geometry.projection().is_some(),
                tint,
                quad_to_scene,
            };
            self.effect_draw(chain, &input)
        });
        // Without effects, such a layer would only copy the framebuffer onto itself.
        if matches!(fill, Fill::Framebuffer) && effects.is_none() {
            return None;
        }
        Some(DrawItem { id, geometry, fill, tint, state: RenderState { blend: drawable.blend }, effects })
    }

    /// Returns whether an item can reach the screen, by itself or through a layer that samples it.
    pub fn affects_output(&self, layer: usize, item: &DrawItem) -> bool {
        let footprint = item.geometry.footprint();
        let (min, max) = bounds_of(footprint);
        let has_area = footprint.is_finite() && footprint.matrix2.determinant() != 0.0;
        let is_in_view = item.is_unbounded() || (max.cmpgt(Vec2::ZERO).all() && min.cmplt(self.scene.extent()).all());
        (has_area && is_in_view) || (self.state.layers[layer].is_sampled && footprint.is_finite())
    }

    fn tint(&self, layer: &Layer, drawable: &Drawable, color: Vec3) -> Vec4 {
        let product = |field, material_constant: Option<SlotId>| {
            self.values.number(layer.slot(field)) * material_constant.map_or(1.0, |slot| self.values.number(slot))
        };
        let alpha = if drawable.starts_transparent {
            0.0
        } else if drawable.blend == Blend::Opaque && layer.chain.is_none() {
            1.0
        } else {
            product(LayerField::Alpha, drawable.material_alpha)
        };
        (color * product(LayerField::Brightness, drawable.material_brightness)).extend(alpha).max(Vec4::ZERO)
    }

    /// `quad_to_scene` is given for a layer with an effect chain, since only such a layer can be drawn in perspective.
    fn geometry(
        &self,
        layer: usize,
        drawable: &Drawable,
        rect: LocalRect,
        anchor: ScreenAnchor,
        quad_to_scene: Option<Mat4>,
    ) -> Geometry {
        if drawable.fullscreen {
            let copies_framebuffer = matches!(drawable.kind, DrawableKind::Framebuffer);
            let anchor = if copies_framebuffer { ScreenAnchor::Screen } else { ScreenAnchor::Scene };
            // What lies in the framebuffer has been mirrored already.
            let extent = self.scene.extent();
            let size = if copies_framebuffer { extent } else { extent * self.scene.mirror() };
            return Geometry::Quad {
                transform: Affine2::from_scale_angle_translation(size, 0.0, (extent - size) / 2.0),
                anchor,
            };
        }
        let flat = self.scene_to_list * to_affine2(self.state.layers[layer].to_scene) * rect.transform();
        // Perspective makes no difference to a quad that lies in the plane z = 0.
        let leaves_plane = |transform: Mat4| transform.row(2).with_z(0.0) != Vec4::ZERO;
        match quad_to_scene {
            Some(quad_to_scene) if drawable.is_perspective && leaves_plane(quad_to_scene) => {
                let transform = self.state.camera_view().projection(true) * quad_to_scene;
                Geometry::Projected { transform: Box::new(transform), flat }
            }
            _ => Geometry::Quad { transform: flat, anchor },
        }
    }

    fn particle_item(&self, id: ItemId, layer: usize) -> Option<DrawItem> {
        let system = self.state.particles.system(layer)?;
        let view = self.state.camera_view();
        let batches = system.sprite_batches(&SpriteContext {
            definitions: &self.scene.particle_definitions,
            textures: &self.scene.textures,
            orthographic: view.projection(false),
            perspective: view.projection(true),
            scene_size: self.scene.extent(),
            max_sprites_per_particle: self.state.particles.max_sprites_per_particle(),
        });
        if batches.is_empty() {
            return None;
        }

        let corners = batches.iter().flat_map(|batch| &batch.sprites).flat_map(|sprite| sprite.corners);
        let (min, max) = corners.fold((Vec2::MAX, Vec2::MIN), |(min, max), corner| (min.min(corner), max.max(corner)));
        let min = min.max(Vec2::ZERO);
        let max = max.min(self.scene.extent());
        let bounds = Affine2::from_scale_angle_translation(max - min, 0.0, min);
        Some(DrawItem {
            id,
            geometry: Geometry::Sprites { bounds, batches: Arc::new(batches) },
            tint: Vec4::ONE,
            fill: Fill::Materials,
            ..DrawItem::default()
        })
    }
}
