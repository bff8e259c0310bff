//! What an image object shows: from its model, through its material, to a texture.

use glam::Vec2;

use super::Importer;
use crate::format::Error;
use crate::format::bound::UserBinding;
use crate::format::json::{self, Lenient};
use crate::format::material::{ModelFile, Pass};
use crate::format::scene::Object;
use crate::format::wallpaper::Entry;
use crate::scene::{Blend, Kind, OwnerId, OwnerKind, Surface};

const IMAGE_SHADERS: &str = "genericimage genericimage2 genericimage3 genericimage4";
/// Combos that change nothing in an unlit image, and constants that only lighting reads.
const QUIET_COMBOS: &str = "version spritesheet fog";
const QUIET_CONSTANTS: &str = "brightness bright alpha roughness metallic reflectivity reflectivitydistance \
    speculartint emissivecolor emissivebrightness";
const ADD_BLEND_MODE: f64 = 31.0;

pub struct Image {
    pub surface: Surface,
    /// `None` when nothing gives it one.
    pub size: Option<Vec2>,
    pub pass: Pass,
}

impl Importer<'_> {
    /// `None` when there is nothing to draw.
    pub(super) fn read_image(&mut self, path: &str, object: &Object) -> Result<Option<Image>, Error> {
        let image = match Entry::of(path) {
            Some(Entry::Picture(_)) => self.picture(path)?.map(|texture| self.textured(Some(texture), Pass::default())),
            Some(Entry::Unsupported(kind)) => {
                self.gaps.add(format!("{kind} layers"));
                None
            }
            _ => self.read_model(path, object)?,
        };
        let Some(mut image) = image else { return Ok(None) };
        image.surface.sampling.nearest |= object.flag("nointerpolation");
        image.surface.sampling.clamp |= object.flag("clampuvs");
        self.read_blend_mode(object, &mut image.surface);
        Ok(Some(image))
    }

    pub(super) fn read_blend_mode(&mut self, object: &Object, surface: &mut Surface) {
        match object.field("colorblendmode").and_then(|mode| mode.value.to_number()) {
            None | Some(0.0) => {}
            Some(ADD_BLEND_MODE) => surface.blend = Blend::Additive,
            Some(mode) => self.gaps.add(format!("colour blend mode {mode}")),
        }
    }

    fn read_model(&mut self, path: &str, object: &Object) -> Result<Option<Image>, Error> {
        let Some(model) = self.read_json(path)?.map(|value| ModelFile::read(&value)) else { return Ok(None) };
        self.gaps.add_keys("model", &model.unread);
        if model.puppet {
            self.gaps.add("puppets");
        }
        let image = match &model.material {
            // It shows what lies behind it, and so differs from nothing only by its effects.
            _ if model.passthrough => None,
            Some(material) => self.read_material(material, object)?,
            None if model.solid => Some(self.textured(None, Pass::default())),
            None => {
                self.gaps.add(format!("{path} names no material"));
                None
            }
        };
        Ok(image.map(|image| Image {
            surface: Surface { uncropped: model.no_padding, fullscreen: model.fullscreen, ..image.surface },
            size: model.size.map(Vec2::from).or(image.size),
            pass: image.pass,
        }))
    }

    fn read_material(&mut self, path: &str, object: &Object) -> Result<Option<Image>, Error> {
        let Some(mut pass) = self.read_json(path)?.map(|value| Pass::read_material(&value)) else { return Ok(None) };
        if let Some(overrides) = &object.instance {
            pass.overlay(overrides);
        }
        self.gaps.add_keys("material", &pass.unread);
        if let Some(shader) = pass.shader.as_ref().filter(|shader| !json::is_listed(shader, IMAGE_SHADERS)) {
            self.gaps.add(format!("material shader: {shader}"));
        } else {
            let combos = pass.combos.iter().filter(|(name, value)| *value != 0 && !json::is_listed(name, QUIET_COMBOS));
            self.gaps.add_keys("combo", combos.map(|(name, _)| name));
            let constants = pass.constants.iter().map(|(key, _)| key);
            self.gaps.add_keys("constant", constants.filter(|key| !json::is_listed(key, QUIET_CONSTANTS)));
        }

        let texture = match (self.user_texture(&pass)?, pass.textures.first().and_then(Option::as_deref)) {
            (Some(chosen), _) => Some(chosen),
            (None, Some(name)) if name.eq_ignore_ascii_case("util/white") => None,
            (None, Some(name)) => match self.named_texture(name)? {
                None => return Ok(None),
                found => found,
            },
            (None, None) => return Ok(None),
        };
        let blend = match pass.blending.as_deref() {
            Some("translucent" | "alphatocoverage") => Blend::Translucent,
            Some("additive") => Blend::Additive,
            _ => Blend::Opaque,
        };
        let mut image = self.textured(texture, pass);
        image.surface.blend = blend;
        Ok(Some(image))
    }

    fn textured(&self, index: Option<usize>, pass: Pass) -> Image {
        let texture = index.map(|index| &self.model.textures[index]);
        let sampling = texture.map(|texture| texture.sampling).unwrap_or_default();
        let surface = Surface { texture: index, sampling, ..Surface::default() };
        Image { surface, size: texture.map(|texture| texture.size), pass }
    }

    /// Gives the constants of a layer's own material their slots.
    pub(super) fn add_material(&mut self, layer: OwnerId, pass: &Pass, surface: &mut Surface) {
        if pass.constants.is_empty() && pass.user_constants.is_empty() {
            return;
        }
        let owner = self.add_part(layer, OwnerKind::Material, "material", "");
        let factors = [("brightness", Kind::Numbers(1), 1.0), ("alpha", Kind::Numbers(1), 1.0)];
        self.add_fields(owner, &factors, &pass.constants);
        for (property, constant) in &pass.user_constants {
            let binding = UserBinding { key: property.clone(), condition: None };
            self.model.bindings.extend(self.model.find_slot(owner, constant).map(|slot| (slot, binding)));
        }
        // Another shader may mean anything by these names.
        if pass.shader.as_ref().is_none_or(|shader| json::is_listed(shader, IMAGE_SHADERS)) {
            surface.brightness = self.model.find_slot(owner, "bright").or(self.model.find_slot(owner, "brightness"));
            surface.alpha = self.model.find_slot(owner, "alpha");
        }
    }
}
