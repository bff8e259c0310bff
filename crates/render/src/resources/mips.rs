//! Finds the mip levels that no pixel reads, such as the largest of a 4K image on a 1080p output.

use glam::{Mat2, Vec4Swizzles};
use walld_scene::{Channel, DrawItem, DrawList, Fill, PassInput, Scene};

use crate::viewport::Viewport;

/// In mip levels. It keeps rounding from costing a level when an image is shown at exactly half its size.
const TOLERANCE: f32 = 0.002;

/// For each texture, the number of its largest mip levels that can stay off the GPU.
pub struct SkippedMips(Vec<u32>);

impl SkippedMips {
    pub fn new(scene: &Scene, list: &DrawList, viewport: &Viewport) -> Self {
        let mut counts = vec![None; scene.textures.len()];
        for (texture, unknown_keys) in list.items.iter().filter_map(|item| unread_levels(item, scene, viewport)) {
            counts[texture] = Some(counts[texture].map_or(unknown_keys, |by_others: u32| by_others.min(unknown_keys)));
        }
        let mut skipped = Self(counts.into_iter().map(Option::unwrap_or_default).collect());
        skipped.exempt_shader_inputs(scene);
        skipped
    }

    pub fn count(&self, texture: usize) -> u32 {
        self.0.get(texture).copied().unwrap_or(0)
    }

    /// Gives all levels to a texture that is shown larger than before, so that a zoom reads its file only once more.
    pub fn update(&mut self, scene: &Scene, list: &DrawList, viewport: &Viewport) {
        for item in &list.items {
            if let Fill::Texture { texture, .. } = item.fill
                && self.count(texture) > 0
                && unread_levels(item, scene, viewport)
                    .is_some_and(|(_, unknown_keys)| unknown_keys < self.count(texture))
            {
                self.0[texture] = 0;
            }
        }
    }

    /// Gives all their levels to the textures of effects, shader layers and particles, which may sample any level.
    pub fn exempt_shader_inputs(&mut self, scene: &Scene) {
        let passes = scene.chains.iter().flat_map(|chain| chain.effects.iter()).flat_map(|effect| effect.passes());
        for input in passes.flat_map(|pass| pass.inputs) {
            if let PassInput::Texture(texture) = input {
                self.exempt(texture);
            }
        }
        for (channel, _) in scene.shaders.iter().flat_map(|shader| &shader.passes).flat_map(|pass| pass.channels) {
            if let Channel::Texture(texture) = channel {
                self.exempt(texture);
            }
        }
        for material in scene.particle_definitions.iter().filter_map(|system| system.material) {
            self.exempt(material.texture);
            if let Some((Some(normal_map), _)) = material.refraction {
                self.exempt(normal_map);
            }
        }
    }

    fn exempt(&mut self, texture: usize) {
        if let Some(count) = self.0.get_mut(texture) {
            *count = 0;
        }
    }
}

/// Returns an item's texture, with the number of its largest levels that this item does not read.
fn unread_levels(item: &DrawItem, scene: &Scene, viewport: &Viewport) -> Option<(usize, u32)> {
    let Fill::Texture { texture, uv, .. } = item.fill else { return None };
    let uv_to_texels = Mat2::from_diagonal(scene.textures[texture].resolution().xy());
    let texels_per_pixel = uv_to_texels * uv.matrix2 * viewport.item_to_pixels(item).matrix2.inverse();
    // This is the smallest footprint that a driver may assume for a pixel.
    let footprint = texels_per_pixel.x_axis.abs().max(texels_per_pixel.y_axis.abs()).max_element();
    let is_known = item.effects.is_none() && footprint.is_finite();
    Some((texture, if is_known { (footprint.log2() + TOLERANCE) as u32 } else { 0 }))
}
