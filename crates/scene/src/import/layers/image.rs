//! Imports the content of an image object. Its model file names a material, and the material names a texture.

use glam::Vec2;
use walld_format::json::JsonExt;
use walld_format::material::{MATERIAL_SHAPE, MODEL_SHAPE, MaterialPass, ModelFile};
use walld_format::scene::Object;
use walld_format::wallpaper::Entry;
use walld_format::{Error, json};

use super::LayerContent;
use crate::import::Importer;
use crate::import::effects::PassScope;
use crate::import::material::{blend_of, enabled_combos, is_image_shader, is_render_target, texture_name};
use crate::render_state::Blend;
use crate::scene::{BuiltInField, DrawableKind, Effect, NodeId, NodeKind};

/// These combos change nothing in an unlit image.
const IGNORED_COMBOS: &str = "version spritesheet fog";
/// These constants go into the layer's tint, or are read only by lighting.
const IGNORED_CONSTANTS: &str = "brightness bright alpha roughness metallic reflectivity reflectivitydistance \
    speculartint emissivecolor emissivebrightness";
/// The stock image shader implements these combos and constants, but a plain quad does not.
const SHADER_ONLY_KEYS: [&str; 6] = ["multi", "power", "scroll 1 x", "scroll 1 y", "scroll 2 x", "scroll 2 y"];
/// The constants that multiply the tint of a plain quad.
const TINT_CONSTANTS: [BuiltInField; 2] = [BuiltInField::number("brightness", 1.0), BuiltInField::number("alpha", 1.0)];

/// Each of the `read` methods returns `None` if there is nothing to draw.
impl Importer {
    /// `path` names a model file, or directly an image or a video.
    pub(super) fn read_image_content(&mut self, path: &str, object: &Object) -> Result<Option<LayerContent>, Error> {
        let mut content = match Entry::from_file_name(path) {
            Some(Entry::Image(_) | Entry::Video(_)) => self.file_texture(path)?.map(|texture| self.textured(texture)),
            Some(Entry::Unsupported(kind)) => {
                self.gaps.add(format!("{kind} layers"));
                None
            }
            _ => self.read_model(path, object)?,
        };
        if let Some(content) = &mut content {
            content.drawable.sampling.nearest |= object.flag("nointerpolation");
            content.drawable.sampling.clamp |= object.flag("clampuvs");
        }
        Ok(content)
    }

    fn read_model(&mut self, path: &str, object: &Object) -> Result<Option<LayerContent>, Error> {
        let Some(model) = self.read_json(path, &MODEL_SHAPE)?.map(|value| ModelFile::read(&value)) else {
            return Ok(None);
        };

        if model.puppet {
            self.gaps.add("puppets");
        }
        let mut content = if model.passthrough {
            let mut content = LayerContent::new(DrawableKind::Framebuffer, None);
            content.drawable.starts_transparent =
                object.field("copybackground").is_some() && !object.flag("copybackground");
            content
        } else if let Some(material_path) = &model.material {
            let Some(content) = self.read_material(material_path, object)? else { return Ok(None) };
            content
        } else if model.solid {
            LayerContent::new(DrawableKind::Solid, None)
        } else {
            self.gaps.add(format!("{path} names no material"));
            return Ok(None);
        };
        content.drawable.uncropped = model.no_padding;
        content.drawable.fullscreen = model.fullscreen;
        content.default_size = model.size.map(Vec2::from).or(content.default_size);
        Ok(Some(content))
    }

    fn read_material(&mut self, path: &str, object: &Object) -> Result<Option<LayerContent>, Error> {
        let Some(json) = self.read_json(path, &MATERIAL_SHAPE)? else { return Ok(None) };
        let mut material = MaterialPass::read_material(&json);
        if let Some(overrides) = &object.instance {
            material.apply_overrides(overrides);
        }
        self.report_unread_material_keys(&material);

        let solid = || LayerContent::new(DrawableKind::Solid, None);
        let mut content = match (self.user_texture(&material, 0)?, texture_name(&material, 0)) {
            (Some(texture), _) => self.textured(texture),
            (None, Some(name)) if name.eq_ignore_ascii_case("util/white") || is_render_target(name) => solid(),
            (None, Some(name)) => match self.material_texture(name)? {
                Some(texture) => self.textured(texture),
                None => return Ok(None),
            },
            (None, None) if needs_shader(&material) => solid(),
            (None, None) => return Ok(None),
        };
        content.drawable.blend = blend_of(&material, Blend::Opaque);
        content.material = material;
        Ok(Some(content))
    }

    fn report_unread_material_keys(&mut self, material: &MaterialPass) {
        // A package's own shader may give a meaning to any combo or constant.
        if material.shader.as_deref().is_some_and(|shader| !is_image_shader(shader)) {
            return;
        }
        let is_unread = |key: &str, ignored| !json::is_listed(key, ignored) && !is_shader_only(key);
        self.gaps.add_unread_keys("combo", enabled_combos(material).filter(|name| is_unread(name, IGNORED_COMBOS)));
        let constants = material.constants.iter().map(|(key, _)| key);
        self.gaps.add_unread_keys("constant", constants.filter(|key| is_unread(key, IGNORED_CONSTANTS)));
    }

    fn textured(&self, texture: usize) -> LayerContent {
        let mut content = LayerContent::new(DrawableKind::Texture(texture), Some(self.scene.textures[texture].size));
        content.drawable.sampling = self.scene.textures[texture].sampling;
        content
    }

    /// Gives the constants of a layer's own material their slots. Returns an effect if the material needs a shader.
    pub(super) fn add_layer_material(
        &mut self,
        layer_node: NodeId,
        content: &mut LayerContent,
    ) -> Result<Option<Effect>, Error> {
        let LayerContent { drawable, material, .. } = content;
        if needs_shader(material) {
            let node = self.add_child_node(layer_node, NodeKind::Material, "material", "");
            let scope = PassScope { layer: self.scene.nodes[layer_node].layer, ..PassScope::default() };
            let pass = self.add_pass(node, material, &scope)?;
            // If the shader failed and there is no texture to show instead, a solid quad would hide the scene.
            if pass.is_none() && matches!(drawable.kind, DrawableKind::Solid) {
                drawable.starts_transparent = true;
                drawable.blend = Blend::Translucent;
            }
            return Ok(pass.map(|pass| Effect { is_material: true, ..Effect::from_pass(pass) }));
        }
        if !material.constants.is_empty() || !material.user_constants.is_empty() {
            let node = self.add_child_node(layer_node, NodeKind::Material, "material", "");
            self.add_constants(node, &TINT_CONSTANTS, material);
            drawable.material_brightness =
                self.scene.find_slot(node, "bright").or(self.scene.find_slot(node, "brightness"));
            drawable.material_alpha = self.scene.find_slot(node, "alpha");
        }
        Ok(None)
    }
}

fn is_shader_only(key: &str) -> bool {
    SHADER_ONLY_KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// Returns whether a material is more than a tinted texture.
fn needs_shader(material: &MaterialPass) -> bool {
    let neutral_value = |key: &str| if key.eq_ignore_ascii_case("power") { 1.0 } else { 0.0 };
    let has_shader_only_constant = material.constants.iter().any(|(key, bound)| {
        is_shader_only(key) && (bound.is_dynamic() || bound.value.to_number() != Some(neutral_value(key)))
    });
    material.shader.as_deref().is_some_and(|shader| !is_image_shader(shader))
        || texture_name(material, 0).is_some_and(is_render_target)
        || enabled_combos(material).any(is_shader_only)
        || has_shader_only_constant
}
