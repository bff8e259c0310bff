//! Holds a scene to the memory budget.

use glam::{UVec2, Vec2};
use walld_base::limits::{self, MIB};
use walld_format::effect::round_target_size;
use walld_format::{Error, ErrorKind, InFile};

use super::Importer;
use crate::scene::{DrawableKind, Layer, LayerField, Scene};

/// Each pixel of a text is stored once on the CPU, and once with its mip levels on the GPU.
const BYTES_PER_TEXT_PIXEL: u64 = 10;
const BYTES_PER_IMAGE_PIXEL: u64 = 4;
/// The passes of a chain alternate between at most this many images.
const MAX_IMAGES_PER_CHAIN: u64 = 2;

impl Importer {
    /// Fails if the textures and effects exceed the budget, and otherwise records what is left for texts and buffers.
    pub fn distribute_memory_budget(&mut self) -> Result<(), Error> {
        let budget = self.options.memory_budget;
        let effect_bytes: u64 = self.scene.layers.iter().map(|layer| effect_bytes(&self.scene, layer)).sum();
        let used_bytes = self.texture_bytes + effect_bytes;
        self.check_budget("the memory for its textures and effects", used_bytes).in_file("the scene")?;

        let is_text = |layer: &&Layer| matches!(layer.drawable_kind(), Some(DrawableKind::Text(_)));
        let text_count = self.scene.layers.iter().filter(is_text).count() as u64;
        let pixels_per_text = (budget - used_bytes) / BYTES_PER_TEXT_PIXEL / text_count.max(1);
        self.scene.max_text_pixels = pixels_per_text.clamp(1, limits::TEXT_PIXELS) as f32;
        self.scene.spare_memory = budget - self.texture_bytes;
        Ok(())
    }

    /// `what` describes `bytes` in the error message.
    pub fn check_budget(&self, what: &str, bytes: u64) -> Result<(), ErrorKind> {
        if bytes > self.options.memory_budget {
            let limit = format!("{} MiB (memory_budget in the config)", self.options.memory_budget / MIB);
            return Err(ErrorKind::limit(format!("{what}, {} MiB,", bytes.div_ceil(MIB)), limit));
        }
        Ok(())
    }
}

/// Returns the memory that a layer's effect chain takes on one output, with the visibility that the file gives.
fn effect_bytes(scene: &Scene, layer: &Layer) -> u64 {
    let Some(chain) = layer.chain else { return 0 };
    if !scene.authored.flag(layer.slot(LayerField::Visible)) {
        return 0;
    }
    let size = round_target_size(match layer.texture() {
        Some(texture) => scene.textures[texture].size,
        None => Vec2::from_slice(&scene.authored.numbers(layer.slot(LayerField::Size))),
    });
    let pixels = |size: UVec2| size.as_u64vec2().element_product();
    let effects = || scene.chains[chain].active_effects(&scene.authored).map(|(_, effect)| effect);

    // The composite pass draws into the frame, and so needs no image.
    let image_count = (effects().count() as u64 - 1).min(MAX_IMAGES_PER_CHAIN);
    let buffers = effects().flat_map(|effect| &effect.buffers);
    let buffer_bytes: u64 = buffers.map(|buffer| buffer.format.texel_bytes() * pixels(buffer.size_for(size))).sum();
    BYTES_PER_IMAGE_PIXEL * image_count * pixels(size) + buffer_bytes
}
