//! An object of the file becomes a layer, with its effects and overrides as parts.

use super::Importer;
use super::fields::{EFFECT_FIELDS, LAYER_FIELDS};
use crate::format::Error;
use crate::format::json::{self, Lenient};
use crate::format::scene::{Content, Effect, Member, Object};
use crate::scene::{Field, Layer, OwnerId, OwnerKind, SlotValue, Surface};

/// Keys that the surface reads, that only the editor uses, or that serve a feature with a gap of its own.
const QUIET_KEYS: &str = "colorblendmode clampuvs nointerpolation perspective \
    locktransforms depth particlesrc ledsource \
    parallaxdepth copybackground dependencies castshadow animationlayers";

impl Importer<'_> {
    /// Returns false if the layer is to take the size of the scene, once that is known.
    pub(super) fn add_layer(&mut self, index: usize, object: &Object) -> Result<bool, Error> {
        // An object without an id still needs a name for its sites, and no authored id is negative.
        let id = object.id.unwrap_or(-1 - index as i64);
        let owner = self.add_owner(OwnerKind::Layer, Some(index), format!("objects/{id}"), &object.name);
        let mut slots = self.add_slots(owner, &LAYER_FIELDS, object.fields()).into_iter();
        let first_slot = self.model.owners[owner].slots.start;
        let mut layer = Layer { id, owner, parent: None, first_slot, surface: None };

        let states_size = object.field("size").is_some_and(|size| size.value.to_vector().is_some());
        let mut is_sized = true;
        let mut material = None;
        match &object.content {
            Content::Group => self.note_layer_gaps(object),
            Content::Image(path) => {
                self.note_layer_gaps(object);
                if let Some(image) = self.read_image(path, object)? {
                    if !states_size {
                        let size = image.size.unwrap_or_default();
                        self.model
                            .authored
                            .set(layer.slot(Field::Size), SlotValue::Numbers([size.x, size.y, 0.0, 0.0]));
                        is_sized = image.size.is_some();
                    }
                    layer.surface = Some(image.surface);
                    material = Some(image.pass);
                }
            }
            Content::Shader(path) => {
                self.note_layer_gaps(object);
                is_sized = states_size;
                if let Some(shader) = self.shader(path)? {
                    let mut surface = Surface { shader: Some(shader), fullscreen: !is_sized, ..Surface::default() };
                    self.read_blend_mode(object, &mut surface);
                    layer.surface = Some(surface);
                }
            }
            Content::Other(kind) => self.gaps.add(gap_for(kind)),
        }

        let (mut links, mut has_effects) = (Vec::new(), false);
        for member in &object.members {
            match member {
                Member::Field(_, bound) => links.extend(slots.next().and_then(|slot| self.bind(slot, bound))),
                Member::ParticleOverrides(fields) => {
                    let part = self.add_part(owner, OwnerKind::ParticleOverrides, "instanceoverride", "");
                    self.add_fields(part, &[], fields);
                }
                Member::Effects(effects) => {
                    for (position, effect) in effects.iter().enumerate() {
                        has_effects |= self.add_effect(owner, position, effect);
                    }
                }
            }
        }
        self.link_tracks(owner, links);
        if let (Some(surface), Some(pass)) = (&mut layer.surface, material) {
            self.add_material(owner, &pass, surface);
        }
        // A flat layer with effects is only their canvas. Bare, it would be a slab over the scene.
        layer.surface.take_if(|surface| has_effects && surface.texture.is_none() && surface.shader.is_none());
        self.model.layers.push(layer);
        Ok(is_sized)
    }

    pub(super) fn add_part(&mut self, whole: OwnerId, kind: OwnerKind, path: &str, name: &str) -> OwnerId {
        let (layer, path) = (self.model.owners[whole].layer, format!("{}/{path}", self.model.owners[whole].path));
        let part = self.add_owner(kind, layer, path, name);
        self.model.owners[whole].parts.push(part);
        part
    }

    /// An effect is not drawn, but its values run, for timelines and scripts. Returns whether it is switched on.
    fn add_effect(&mut self, layer: OwnerId, position: usize, effect: &Effect) -> bool {
        let owner = self.add_part(layer, OwnerKind::Effect, &format!("effects/{position}"), &effect.name);
        self.add_fields(owner, &EFFECT_FIELDS, &effect.fields);
        for (position, pass) in effect.passes.iter().enumerate() {
            let material = self.add_part(owner, OwnerKind::Material, &format!("passes/{position}"), "");
            self.add_fields(material, &[], &pass.constants);
        }
        let is_live = effect.fields.iter().any(|(_, bound)| bound.is_live());
        let is_on = self.model.authored.flag(self.model.owners[owner].slots.start);
        if is_live || is_on {
            self.gaps.add(format!("effect: {}", effect.file.rsplit('/').nth(1).unwrap_or(&effect.file)));
        }
        is_on
    }

    fn note_layer_gaps(&mut self, object: &Object) {
        if object.flag("perspective") {
            self.gaps.add("perspective layers");
        }
        let is_read = |key: &str| {
            json::is_listed(key, QUIET_KEYS) || LAYER_FIELDS.iter().any(|(name, ..)| name.eq_ignore_ascii_case(key))
        };
        self.gaps.add_keys("object", object.fields().map(|(key, _)| key).filter(|key| !is_read(key)));
    }
}

fn gap_for(content_key: &str) -> &str {
    match content_key {
        "model" => "3D models",
        "particle" => "particles",
        "light" => "lights",
        "camera" => "camera objects",
        "shape" => "shape layers",
        other => other,
    }
}
