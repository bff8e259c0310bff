//! What an image object shows: from its model, through its material, to a texture.

use glam::Vec2;
use walld_format::json::JsonExt;
use walld_format::material::{ModelFile, Pass};
use walld_format::scene::Object;
use walld_format::wallpaper::Entry;
use walld_format::{Error, json};

use super::Importer;
use super::pass::{PassScope, is_render_target};
use crate::{Blend, Drawable, DrawableKind, Effect, Kind, NodeId, NodeKind, Sampling};

pub const IMAGE_SHADERS: &str = "genericimage genericimage2 genericimage3 genericimage4";
/// Combos that change nothing in an unlit image, and constants that only lighting reads.
const QUIET_COMBOS: &str = "version spritesheet fog";
const QUIET_CONSTANTS: &str = "brightness bright alpha roughness metallic reflectivity reflectivitydistance \
    speculartint emissivecolor emissivebrightness";
/// Combos and constants that the stock shader has, and a plain quad has not.
const SHADER_ONLY: [&str; 6] = ["multi", "power", "scroll 1 x", "scroll 1 y", "scroll 2 x", "scroll 2 y"];

pub struct Image {
    pub surface: Drawable,
    /// `None` when nothing gives it one.
    pub size: Option<Vec2>,
    pub pass: Pass,
}

impl Image {
    pub fn of(face: DrawableKind) -> Self {
        let surface = Drawable { face, sampling: Sampling::SMOOTH, ..Drawable::default() };
        Self { surface, size: Some(Vec2::ZERO), pass: Pass::default() }
    }
}

pub fn blend_of(pass: &Pass, default: Blend) -> Blend {
    match pass.blending.as_deref() {
        Some("translucent" | "alphatocoverage") => Blend::Translucent,
        Some("additive") => Blend::Additive,
        Some(_) => Blend::Opaque,
        None => default,
    }
}

/// Whether a material is more than a tinted texture.
fn needs_shader(pass: &Pass) -> bool {
    let is_special = |key: &str| SHADER_ONLY.iter().any(|known| known.eq_ignore_ascii_case(key));
    let neutral = |key: &str| if key.eq_ignore_ascii_case("power") { 1.0 } else { 0.0 };
    pass.shader.as_ref().is_some_and(|shader| !json::is_listed(shader, IMAGE_SHADERS))
        || pass.textures.first().and_then(Option::as_deref).is_some_and(is_render_target)
        || pass.combos.iter().any(|(name, value)| *value != 0 && is_special(name))
        || pass
            .constants
            .iter()
            .any(|(key, bound)| is_special(key) && (bound.is_live() || bound.value.to_number() != Some(neutral(key))))
}

impl Importer {
    /// `None` when there is nothing to draw.
    pub(super) fn read_image(&mut self, path: &str, object: &Object) -> Result<Option<Image>, Error> {
        let image = match Entry::of(path) {
            Some(Entry::Picture(_) | Entry::Video(_)) => {
                self.picture(path)?.map(|texture| self.textured(Some(texture), Pass::default()))
            }
            Some(Entry::Unsupported(kind)) => {
                self.gaps.add(format!("{kind} layers"));
                None
            }
            _ => self.read_model(path, object)?,
        };
        let Some(mut image) = image else { return Ok(None) };
        image.surface.sampling.nearest |= object.flag("nointerpolation");
        image.surface.sampling.clamp |= object.flag("clampuvs");
        Ok(Some(image))
    }

    fn read_model(&mut self, path: &str, object: &Object) -> Result<Option<Image>, Error> {
        let Some(file) = self.read_json(path)?.map(|value| ModelFile::read(&value)) else { return Ok(None) };
        self.gaps.add_keys("model", &file.unread);
        if file.puppet {
            self.gaps.add("puppets");
        }
        let image = match &file.material {
            _ if file.passthrough => {
                let mut image = Image { size: None, ..Image::of(DrawableKind::Behind) };
                image.surface.starts_clear = object.field("copybackground").is_some() && !object.flag("copybackground");
                Some(image)
            }
            Some(material) => self.read_material(material, object)?,
            None if file.solid => Some(self.textured(None, Pass::default())),
            None => {
                self.gaps.add(format!("{path} names no material"));
                None
            }
        };
        Ok(image.map(|image| Image {
            surface: Drawable { uncropped: file.no_padding, fullscreen: file.fullscreen, ..image.surface },
            size: file.size.map(Vec2::from).or(image.size),
            pass: image.pass,
        }))
    }

    fn read_material(&mut self, path: &str, object: &Object) -> Result<Option<Image>, Error> {
        let Some(mut pass) = self.read_json(path)?.map(|value| Pass::read_material(&value)) else { return Ok(None) };
        if let Some(overrides) = &object.instance {
            pass.overlay(overrides);
        }
        self.gaps.add_keys("material", &pass.unread);
        if pass.shader.as_ref().is_none_or(|shader| json::is_listed(shader, IMAGE_SHADERS)) {
            let is_unread = |key: &&String, quiet| {
                !json::is_listed(key, quiet) && !SHADER_ONLY.contains(&&*key.to_ascii_lowercase())
            };
            let combos = pass.combos.iter().filter(|(_, value)| *value != 0).map(|(name, _)| name);
            self.gaps.add_keys("combo", combos.filter(|name| is_unread(name, QUIET_COMBOS)));
            self.gaps.add_keys(
                "constant",
                pass.constants.iter().map(|(key, _)| key).filter(|key| is_unread(key, QUIET_CONSTANTS)),
            );
        }

        let texture = match (self.user_texture(&pass, 0)?, pass.textures.first().and_then(Option::as_deref)) {
            (Some(chosen), _) => Some(chosen),
            (None, Some(name)) if name.eq_ignore_ascii_case("util/white") || is_render_target(name) => None,
            (None, Some(name)) => match self.named_texture(name)? {
                None => return Ok(None),
                found => found,
            },
            (None, None) if needs_shader(&pass) => None,
            (None, None) => return Ok(None),
        };
        let mut image = self.textured(texture, pass);
        image.surface.blend = blend_of(&image.pass, Blend::Opaque);
        Ok(Some(image))
    }

    fn textured(&self, index: Option<usize>, pass: Pass) -> Image {
        let mut image =
            Image { pass, size: None, ..Image::of(index.map_or(DrawableKind::Flat, DrawableKind::Texture)) };
        if let Some(texture) = index.map(|index| &self.scene.textures[index]) {
            (image.surface.sampling, image.size) = (texture.sampling, Some(texture.size));
        }
        image
    }

    /// Gives the constants of a layer's own material their slots. Returns its pass, if it needs one.
    pub(super) fn add_material(
        &mut self,
        layer: NodeId,
        Image { surface, pass, .. }: &mut Image,
    ) -> Result<Option<Effect>, Error> {
        if needs_shader(pass) {
            let owner = self.add_part(layer, NodeKind::Material, "material", "");
            let drawn = self.add_pass(
                owner,
                pass,
                &PassScope { layer: self.scene.owners[layer].layer, ..PassScope::default() },
            )?;
            // With no texture to fall back on, the bare quad would be a slab over the scene.
            if drawn.is_none() && matches!(surface.face, DrawableKind::Flat) {
                (surface.starts_clear, surface.blend) = (true, Blend::Translucent);
            }
            return Ok(drawn.map(|pass| Effect { is_material: true, ..Effect::of(pass) }));
        }
        if !pass.constants.is_empty() || !pass.user_constants.is_empty() {
            let owner = self.add_part(layer, NodeKind::Material, "material", "");
            let factors = [("brightness", Kind::Numbers(1), 1.0), ("alpha", Kind::Numbers(1), 1.0)];
            self.add_constants(owner, &factors, pass);
            surface.brightness = self.scene.find_slot(owner, "bright").or(self.scene.find_slot(owner, "brightness"));
            surface.alpha = self.scene.find_slot(owner, "alpha");
        }
        Ok(None)
    }
}
