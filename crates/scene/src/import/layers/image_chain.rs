//! Decides which passes draw an image, a text or a puppet, if a plain quad cannot.

use walld_format::Error;
use walld_format::effect::{BufferDefinition, BufferFormat};
use walld_format::json::{self, JsonExt};
use walld_format::material::{MATERIAL_SHAPE, MaterialPass};

use super::LayerContent;
use crate::import::Importer;
use crate::import::effects::{Composite, PassScope};
use crate::import::material::{enabled_combos, is_combo_on, is_image_shader, is_render_target, texture_name};
use crate::render_state::{Blend, Depth};
use crate::scene::{BuiltInField, DrawableKind, Effect, EffectPass, Layer, NodeKind, Parts, PassShape};
use crate::texture::TextureData;

/// The stock image shader implements these combos and constants, but a plain quad does not.
const SHADER_ONLY_KEYS: [&str; 6] = ["multi", "power", "scroll 1 x", "scroll 1 y", "scroll 2 x", "scroll 2 y"];
/// The constants that multiply the tint of a plain quad.
const TINT_CONSTANTS: [BuiltInField; 2] = [BuiltInField::number("brightness", 1.0), BuiltInField::number("alpha", 1.0)];
/// The image shaders that can be lit. Their last letter is their version.
const LIT_SHADERS: &str = "genericimage2 genericimage3 genericimage4";

impl Importer {
    /// Also gives the constants of the layer's material their slots. Returns `None` if the layer needs no chain.
    pub(super) fn add_image_chain(
        &mut self,
        layer: &Layer,
        content: &mut LayerContent,
        mut effects: Vec<Effect>,
        blend_mode: Option<i32>,
    ) -> Result<Option<usize>, Error> {
        let puppet = layer.model.as_ref().map(|model_layer| model_layer.model);
        if let Some(model) = puppet {
            effects.splice(..0, self.texture_channel_effects(model)?);
        }
        let LayerContent { drawable, material, .. } = &*content;
        let has_masks = puppet.is_some_and(|model| !self.scene.models[model].meshes[0].masks.is_empty());
        let is_direct = effects.is_empty() && blend_mode.is_none() && !has_masks;
        let is_projected = puppet.is_some() || (self.scene.is_3d && !drawable.fullscreen);
        let has_fog = self.has_fog(material) && !drawable.fullscreen;
        // Without its material, a layer that is no flat quad would be drawn twice: into an image, and from there.
        let draws_material =
            needs_shader(material) || (is_direct && (is_projected || has_fog) && self.can_draw_material(content));
        let mut composite = Composite { blend_mode, has_fog, cuts_out: material.cuts_out(), puppet };
        if !draws_material {
            self.add_tint_constants(layer, content);
        } else if let Some(pass) = self.add_material_pass(layer, content, is_direct)? {
            if is_direct && puppet.is_some() {
                return Ok(self
                    .add_direct_chain(&content.drawable, vec![EffectPass { state: content.drawable.state, ..pass }]));
            }
            if is_direct {
                composite = Composite::default();
            }
            effects.insert(0, Effect { is_material: true, ..Effect::from_pass(pass) });
        }
        let drawable = &mut content.drawable;
        if let DrawableKind::Text(text) = &mut drawable.kind {
            text.is_padded = !is_direct;
        }
        let is_plain = effects.is_empty() && composite == Composite::default();
        if is_plain && !is_projected && !drawable.is_perspective && drawable.state.depth == Depth::Off {
            return Ok(None);
        }
        self.add_chain(drawable, effects, composite)
    }

    fn has_fog(&self, material: &MaterialPass) -> bool {
        let default = material.shader.as_deref() == Some("genericimage4");
        self.scene.lighting.has_fog() && material.combo("FOG").map_or(default, |value| value != 0)
    }

    /// Returns whether the stock shader would show the same as a quad, which also takes premultiplied textures.
    fn can_draw_material(&self, LayerContent { drawable, material, .. }: &LayerContent) -> bool {
        let DrawableKind::Texture(texture) = drawable.kind else { return false };
        let is_straight =
            matches!(self.scene.textures[texture].data, TextureData::Tex { .. } | TextureData::StraightImage { .. });
        material.shader.is_some() && is_straight && !drawable.uncropped
    }

    fn add_tint_constants(&mut self, layer: &Layer, LayerContent { drawable, material, .. }: &mut LayerContent) {
        if !material.constants.is_empty() || !material.user_constants.is_empty() {
            let node = self.add_child_node(layer.node, NodeKind::Material, "material", "");
            self.add_constants(node, &TINT_CONSTANTS, material);
            drawable.material_brightness =
                self.scene.find_slot(node, "bright").or(self.scene.find_slot(node, "brightness"));
            drawable.material_alpha = self.scene.find_slot(node, "alpha");
        }
    }

    /// A pass that `is_direct` draws into the frame. Any other makes the image that the effects start from.
    fn add_material_pass(
        &mut self,
        layer: &Layer,
        content: &mut LayerContent,
        is_direct: bool,
    ) -> Result<Option<EffectPass>, Error> {
        let mut material = content.material.clone();
        let is_lit_stock_shader = is_lit(&material);
        let puppet =
            layer.model.as_ref().map(|model_layer| model_layer.model).filter(|_| is_direct || is_lit_stock_shader);
        let shape = puppet.map_or(PassShape::Quad, |model| PassShape::Mesh {
            model,
            mesh: 0,
            parts: if is_direct { Parts::Unclipped } else { Parts::All },
        });
        let mut combos = Vec::new();
        if is_lit_stock_shader && let Some(name) = material.shader.replace("walld/lit_image".into()) {
            combos.push(("WALLD_VERSION", name.trim_start_matches("genericimage").parse().unwrap_or_default()));
        }
        if self.scene.lighting.has_fog() && (!is_direct || self.has_fog(&content.material)) {
            combos.push(("FOG", is_direct.into()));
        }
        if !is_direct && (is_lit_stock_shader || is_combo_on(&material, "LIGHTING")) {
            combos.push(("PRELIGHTING", 1));
        }
        if puppet.is_some() {
            combos.push(("WALLD_MESH", 1));
        }
        material.combos.extend(combos.into_iter().map(|(name, value)| (name.into(), value)));

        let node = self.add_child_node(layer.node, NodeKind::Material, "material", "");
        let pass = self.add_pass(node, &material, &PassScope::of_material(self.scene.nodes[node].layer, shape))?;
        let drawable = &mut content.drawable;
        // If the shader failed and there is no texture to show instead, a solid quad would hide the scene.
        if pass.is_none() && matches!(drawable.kind, DrawableKind::Solid) {
            drawable.starts_transparent = true;
            drawable.state.blend = Blend::Translucent;
        }
        let sampling = matches!(drawable.kind, DrawableKind::Texture(_)).then_some(drawable.sampling);
        Ok(pass.map(|pass| EffectPass { sampling, ..pass }))
    }

    /// Returns an effect for each mesh that paints other pictures over a puppet's image.
    fn texture_channel_effects(&mut self, model: usize) -> Result<Vec<Effect>, Error> {
        let stored = self.scene.models[model].clone();
        let format = if self.scene.lighting.is_hdr { BufferFormat::Rgba16Float } else { BufferFormat::Rgba8 };
        let buffers = vec![BufferDefinition::new("painted".into(), 1.0, format)];
        let scope = |shape, binds| PassScope { buffers: &buffers, binds, shape, ..PassScope::default() };
        let mut effects = Vec::new();
        for mesh in (1..stored.meshes.len()).filter(|&mesh| stored.is_channel_mesh(mesh)) {
            let Some(path) = stored.meshes[mesh].materials.first() else { continue };
            let Some(json) = self.read_json(path, &MATERIAL_SHAPE)? else { continue };
            let material = MaterialPass {
                shader: Some("walld/texture_channels".into()),
                textures: MaterialPass::read_material(&json).textures,
                blending: Some("translucent".into()),
                ..MaterialPass::default()
            };
            let shape = PassShape::Mesh { model, mesh, parts: Parts::All };
            let into_buffer = |pass| EffectPass { target: Some(0), ..pass };
            let passes = [
                self.stock_pass("passthrough", &[], &PassScope::default())?.map(into_buffer),
                self.pass_without_slots(&material, None, &scope(shape, vec![(1, "previous")]))?.map(into_buffer),
                self.stock_pass("passthrough", &[], &scope(PassShape::Quad, vec![(0, "painted")]))?,
            ];
            let passes = passes.into_iter().collect::<Option<Vec<_>>>();
            effects.extend(passes.map(|passes| Effect { buffers: buffers.clone(), ..Effect::from_passes(passes) }));
        }
        Ok(effects)
    }
}

pub(super) fn is_shader_only(key: &str) -> bool {
    SHADER_ONLY_KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// Returns whether a material has a stock shader that takes light or reflects. That needs a normal map.
fn is_lit(material: &MaterialPass) -> bool {
    let reflects =
        is_combo_on(material, "REFLECTION") && texture_name(material, 1).is_some_and(|name| !name.is_empty());
    material.shader.as_deref().is_some_and(|shader| json::is_listed(shader, LIT_SHADERS))
        && (is_combo_on(material, "LIGHTING") || reflects)
}

/// Returns whether a material is more than a tinted texture.
pub(super) fn needs_shader(material: &MaterialPass) -> bool {
    let neutral_value = |key: &str| if key.eq_ignore_ascii_case("power") { 1.0 } else { 0.0 };
    let has_shader_only_constant = material.constants.iter().any(|(key, bound)| {
        is_shader_only(key) && (bound.is_dynamic() || bound.value.to_number() != Some(neutral_value(key)))
    });
    material.shader.as_deref().is_some_and(|shader| !is_image_shader(shader))
        || texture_name(material, 0).is_some_and(is_render_target)
        || enabled_combos(material).any(is_shader_only)
        || has_shader_only_constant
        || is_lit(material)
}
