//! Holds an import to the scene's memory budget, and stops it once it is cancelled.
//!
//! Files are counted before they are read. What the importer builds from them is counted in two ways. Each use of a
//! JSON file counts the file's parsed size once more, which covers all that is copied out of it, however many layers
//! share the file. Layers, nodes and slots, which exist whatever the file says, are counted as the scene grows.

use glam::{UVec2, Vec2};
use walld_base::limits;
use walld_format::effect::{BufferFormat, round_target_size};
use walld_format::{Error, InFile};

use super::Importer;
use crate::scene::{DrawableKind, Layer, LayerField, Scene};
use crate::text::BYTES_PER_TEXT_PIXEL;

/// The passes of a chain alternate between at most this many images.
const MAX_IMAGES_PER_CHAIN: u64 = 2;
/// A layer, with its state and its items in the draw lists.
const LAYER_BYTES: u64 = 1024;
const NODE_BYTES: u64 = 256;
/// A slot's description, its authored value, and its value in the state and in the copy that plays ahead.
const SLOT_BYTES: u64 = 112;
/// Draw lists keep older versions of a scene that scripts edit, so what scripts add exists this many times.
pub(super) const SCENE_VERSIONS: u64 = 3;
/// The name in errors that are about no one file.
pub(super) const WHOLE_SCENE: &str = "the scene";

impl Importer {
    /// Counts memory that the scene keeps. `file` is named in the error.
    ///
    /// Every step of an import counts something, so this is also where a cancelled import ends.
    pub fn charge(&self, bytes: u64, file: &str) -> Result<(), Error> {
        self.scene.check_cancelled().in_file(file)?;
        self.scene.memory.charge(bytes).in_file(file)
    }

    /// Counts the layers, nodes and slots that have been added since the last call, and the `uncharged_bytes`.
    pub fn charge_growth(&mut self) -> Result<(), Error> {
        let scene = &self.scene;
        let bytes = LAYER_BYTES * scene.layers.len() as u64
            + NODE_BYTES * scene.nodes.len() as u64
            + SLOT_BYTES * scene.slot_infos.len() as u64;
        let versions = if scene.revision > 0 { SCENE_VERSIONS } else { 1 };
        let growth = bytes - std::mem::replace(&mut self.charged_structure_bytes, bytes);
        let uncharged_bytes = std::mem::take(&mut self.uncharged_bytes);
        self.charge(growth * versions + uncharged_bytes, WHOLE_SCENE)
    }

    /// Sets aside the memory for the effects of the layers from `first_layer` on, whose sizes must be known by now.
    pub fn charge_effect_buffers(&mut self, first_layer: usize) -> Result<(), Error> {
        let bytes = self.scene.layers[first_layer..].iter().map(|layer| effect_bytes(&self.scene, layer)).sum();
        self.charge(bytes, "the buffers of its effects")?;
        self.scene.effect_bytes += bytes;
        Ok(())
    }

    /// Divides half of the memory that is left among the texts, so that the first ones do not take it all.
    pub fn share_text_memory(&mut self) {
        let is_text = |layer: &&Layer| matches!(layer.drawable_kind(), Some(DrawableKind::Text(_)));
        let text_count = self.scene.layers.iter().filter(is_text).count() as u64;
        let pixels_per_text = self.scene.memory.available() / 2 / BYTES_PER_TEXT_PIXEL / text_count.max(1);
        self.scene.max_text_pixels = pixels_per_text.clamp(1, limits::TEXT_PIXELS) as f32;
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
        None if matches!(layer.drawable_kind(), Some(DrawableKind::Particles(_))) => scene.extent(),
        None => Vec2::from_slice(&scene.authored.numbers(layer.slot(LayerField::Size))),
    });
    let pixels = |size: UVec2| size.as_u64vec2().element_product();
    let effects = || scene.chains[chain].active_effects(&scene.authored).map(|(_, effect)| effect);

    // The composite pass draws into the frame, and so needs no image.
    let image_count = (effects().count() as u64 - 1).min(MAX_IMAGES_PER_CHAIN);
    let buffers = effects().flat_map(|effect| &effect.buffers);
    let buffer_bytes: u64 = buffers.map(|buffer| buffer.format.texel_bytes() * pixels(buffer.size_for(size))).sum();
    let image_format = if scene.lighting.is_hdr { BufferFormat::Rgba16Float } else { BufferFormat::Rgba8 };
    image_format.texel_bytes() * image_count * pixels(size) + buffer_bytes
}
