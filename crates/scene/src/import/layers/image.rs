//! Imports the content of an image object. Its model file names a material, and the material names a texture.

use glam::Vec2;
use walld_format::material::{MATERIAL_SHAPE, MODEL_SHAPE, MaterialPass, ModelFile};
use walld_format::scene::Object;
use walld_format::wallpaper::Entry;
use walld_format::{Error, json};

use super::LayerContent;
use super::image_chain::{is_shader_only, needs_shader};
use crate::import::Importer;
use crate::import::material::{enabled_combos, is_image_shader, is_render_target, state_of, texture_name};
use crate::render_state::{Blend, Depth};
use crate::scene::{DrawableKind, Layer};

/// The stock shaders read these combos, or they follow from the textures.
const KNOWN_COMBOS: &str = "version spritesheet fog lighting reflection doublesidedlighting normalmap pbrmasks \
    metallic_map roughness_map reflection_map emissive_map skinning skinning_alpha bonecount morphing";
/// These constants go into the layer's tint, or are read by lighting.
const KNOWN_CONSTANTS: &str = "brightness bright alpha roughness metallic reflectivity reflectivitydistance \
    speculartint emissivecolor emissivebrightness";

/// Each of the `read` methods returns `None` if there is nothing to draw.
impl Importer {
    /// `path` names a model file, or directly an image or a video.
    pub(super) fn read_image_content(
        &mut self,
        path: &str,
        layer: &mut Layer,
        object: &Object,
    ) -> Result<Option<LayerContent>, Error> {
        let mut content = match Entry::from_file_name(path) {
            Some(Entry::Image(_) | Entry::Video(_)) => self.file_texture(path)?.map(|texture| self.textured(texture)),
            Some(entry @ (Entry::Page(_) | Entry::Unsupported(_))) => {
                self.gaps.add(format!("{} layers", entry.type_name()));
                None
            }
            _ => self.read_model(path, layer, object)?,
        };
        if let Some(content) = &mut content {
            content.drawable.sampling.nearest |= object.flag("nointerpolation");
            content.drawable.sampling.clamp |= object.flag("clampuvs");
        }
        Ok(content)
    }

    fn read_model(&mut self, path: &str, layer: &mut Layer, object: &Object) -> Result<Option<LayerContent>, Error> {
        let Some(model) = self.read_json(path, &MODEL_SHAPE)?.map(|value| ModelFile::read(&value)) else {
            return Ok(None);
        };

        if let Some(puppet_path) = &model.puppet {
            self.add_model(layer, puppet_path, true)?;
        }
        let starts_transparent = object.field("copybackground").is_some() && !object.flag("copybackground");
        let mut content = if model.passthrough && self.scene.is_3d && !model.fullscreen {
            // Only a shader can find what lies behind a layer in perspective.
            let combos = vec![("CLEARALPHA".into(), starts_transparent.into())];
            let material = MaterialPass { shader: Some("composelayer".into()), combos, ..MaterialPass::default() };
            LayerContent { material, ..LayerContent::new(DrawableKind::Solid, None) }
        } else if model.passthrough {
            let mut content = LayerContent::new(DrawableKind::Framebuffer, None);
            content.drawable.starts_transparent = starts_transparent;
            content
        } else if let Some(material_path) = &model.material {
            let Some(content) = self.read_material(material_path, layer, object)? else { return Ok(None) };
            content
        } else if model.solid {
            LayerContent::new(DrawableKind::Solid, None)
        } else {
            self.gaps.add(format!("{path} names no material"));
            return Ok(None);
        };
        content.drawable.uncropped = model.no_padding;
        content.drawable.fullscreen = model.fullscreen;
        if model.fullscreen {
            content.drawable.state.depth = Depth::Off;
        } else if model.tests_depth {
            content.drawable.state.depth = Depth::Test;
        }
        content.default_size = model.size.map(Vec2::from).or(content.default_size);
        Ok(Some(content))
    }

    fn read_material(&mut self, path: &str, layer: &Layer, object: &Object) -> Result<Option<LayerContent>, Error> {
        let Some(json) = self.read_json(path, &MATERIAL_SHAPE)? else { return Ok(None) };
        let mut material = MaterialPass::read_material(&json);
        if let Some(overrides) = &object.instance {
            material.apply_overrides(overrides);
        }
        self.report_unread_material_keys(&material);

        let is_drawn_by_pass = needs_shader(&material) || layer.model.is_some() || self.scene.is_3d;
        let import_texture = if is_drawn_by_pass { Self::straight_texture } else { Self::material_texture };
        let solid = || LayerContent::new(DrawableKind::Solid, None);
        let mut content = match (self.user_texture(&material, 0)?, texture_name(&material, 0)) {
            (Some(texture), _) => self.textured(texture),
            (None, Some(name)) if name.eq_ignore_ascii_case("util/white") || is_render_target(name) => solid(),
            (None, Some(name)) => match import_texture(self, name)? {
                Some(texture) => self.textured(texture),
                None => return Ok(None),
            },
            (None, None) if needs_shader(&material) => solid(),
            (None, None) => return Ok(None),
        };
        content.drawable.state = state_of(&material, Blend::Opaque, self.scene.is_3d, &self.scene);
        content.material = material;
        Ok(Some(content))
    }

    fn report_unread_material_keys(&mut self, material: &MaterialPass) {
        // A package's own shader may give a meaning to any combo or constant.
        if material.shader.as_deref().is_some_and(|shader| !is_image_shader(shader)) {
            return;
        }
        let is_unread = |key: &str, ignored| !json::is_listed(key, ignored) && !is_shader_only(key);
        self.gaps.add_unread_keys("combo", enabled_combos(material).filter(|name| is_unread(name, KNOWN_COMBOS)));
        let constants = material.constants.iter().map(|(key, _)| key);
        self.gaps.add_unread_keys("constant", constants.filter(|key| is_unread(key, KNOWN_CONSTANTS)));
    }

    fn textured(&mut self, texture: usize) -> LayerContent {
        self.report_if_substituted(texture);
        let mut content = LayerContent::new(DrawableKind::Texture(texture), Some(self.scene.textures[texture].size));
        content.drawable.sampling = self.scene.textures[texture].sampling;
        content
    }
}
