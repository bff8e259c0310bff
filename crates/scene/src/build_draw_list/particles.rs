//! Builds the draw item of a particle layer.

use std::sync::Arc;

use glam::{Mat4, Vec3Swizzles, Vec4};
use walld_format::effect::round_target_size;

use super::DrawListBuilder;
use super::effects::EffectInput;
use crate::draw_list::{DrawItem, Fill, Geometry, ItemId};
use crate::particles::{SpriteContext, System};
use crate::scene::Drawable;

impl DrawListBuilder<'_> {
    pub(super) fn particle_item(&self, id: ItemId, layer: usize, drawable: &Drawable) -> Option<DrawItem> {
        let system = self.state.particles.system(layer)?;
        let context = SpriteContext {
            definitions: &self.scene.particle_definitions,
            textures: &self.scene.textures,
            orthographic: self.view.projection(false),
            perspective: self.view.projection(true),
            camera_axes: self.camera_axes(),
            scene_size: self.scene.extent(),
            max_sprites_per_particle: self.state.particles.max_sprites_per_particle(),
        };
        let item = DrawItem { id, tint: Vec4::ONE, fill: Fill::Materials, ..DrawItem::default() };
        if let Some(chain) = self.scene.layers[layer].chain {
            return self.with_passes(DrawItem { state: self.frame_state(drawable), ..item }, chain, system, &context);
        }
        let batches = Some(system.sprite_batches(&context)).filter(|batches| !batches.is_empty())?;
        let bounds =
            self.rect_around(batches.iter().flat_map(|batch| &batch.sprites).flat_map(|sprite| sprite.corners));
        Some(DrawItem { geometry: Geometry::Sprites { bounds, batches: Arc::new(batches) }, ..item })
    }

    /// Completes the item of a layer whose sprites are drawn by the passes of a chain.
    fn with_passes(&self, item: DrawItem, chain: usize, system: &System, context: &SpriteContext) -> Option<DrawItem> {
        let sprites = system.scene_sprites(context);
        let extent = self.scene.extent();
        // Effects work on an image of the whole screen, and may draw on it even while it has no sprites.
        let geometry = if self.scene.chains[chain].effects.len() > 1 {
            self.screen_geometry()
        } else {
            let bounds = self.rect_around(sprites.iter().flat_map(|(&definition, sprites)| {
                let projection = self.view.projection(context.definitions[definition].is_perspective());
                sprites
                    .iter()
                    .flat_map(|sprite| sprite.corners)
                    .map(move |corner| projection.project_point3(corner).xy())
            }));
            Some(self.projected(Mat4::IDENTITY, bounds, bounds)).filter(|_| !sprites.is_empty())?
        };
        let input = EffectInput {
            image_size: round_target_size(extent),
            quad_size: extent,
            is_projected: true,
            sprites: sprites.into_iter().map(|(definition, sprites)| (definition, Arc::new(sprites))).collect(),
            ..EffectInput::default()
        };
        Some(DrawItem { geometry, effects: self.effect_draw(chain, &input), ..item })
    }
}
