//! An object of the file becomes a layer, with its effects and overrides as parts.

use glam::Vec2;
use walld_format::json::JsonExt;
use walld_format::scene::{Content, Member, Object};
use walld_format::{Error, json};

use super::Importer;
use super::fields::{LAYER_FIELDS, Standard, is_standard};
use super::surface::Image;
use crate::sound::SOUND_FIELDS;
use crate::text::{TEXT_FIELDS, TextLayer};
use crate::{Blend, Drawable, DrawableKind, Field, Layer, NodeId, NodeKind, SlotValue};

/// Keys that the surface reads, that only the editor uses, or that serve a feature with a gap of its own.
const QUIET_KEYS: &str = "colorblendmode clampuvs nointerpolation perspective copybackground \
    locktransforms depth particlesrc ledsource dependencies castshadow animationlayers depthtest msdf \
    muteineditor spatialization attenuation mindistance";
const ADD_BLEND_MODE: i32 = 31;

impl Importer {
    /// Returns false if the layer is to take the size of the scene, once that is known.
    pub(super) fn add_layer(&mut self, index: usize, object: &Object) -> Result<bool, Error> {
        // An object without an id still needs a name for its sites, and no authored id is negative.
        let id = object.id.unwrap_or(-1 - index as i64);
        let owner = self.add_owner(NodeKind::Layer, Some(index), format!("objects/{id}"), &object.name);
        let own_fields: &[_] = match object.content {
            Content::Text => &TEXT_FIELDS,
            Content::Sound(_) => &SOUND_FIELDS,
            _ => &[],
        };
        let standard = [&LAYER_FIELDS, own_fields].concat();
        let mut slots = self.add_slots(owner, &standard, object.fields()).into_iter();
        let mut layer = Layer::new(id, owner, self.scene.owners[owner].slots.start);
        self.note_layer_gaps(object, &standard);

        let states_size = object.field("size").is_some_and(|size| size.value.to_vector().is_some());
        let blend_mode = object.field("colorblendmode").and_then(|mode| mode.value.to_number()).unwrap_or(0.0) as i32;
        let mut image = self.read_content(object, &layer, states_size)?;
        if let Some(size) = image.as_ref().and_then(|image| image.size).filter(|_| !states_size) {
            self.scene.authored.set(layer.slot(Field::Size), SlotValue::Numbers([size.x, size.y, 0.0, 0.0]));
        }

        let (mut links, mut effects) = (Vec::new(), Vec::new());
        for member in &object.members {
            match member {
                Member::Field(_, bound) => links.extend(slots.next().and_then(|slot| self.bind(slot, bound))),
                Member::ParticleOverrides(fields) => drop(self.add_particle_overrides(owner, fields)),
                Member::Effects(listed) => {
                    for (position, effect) in listed.iter().enumerate() {
                        effects.extend(self.add_effect(owner, position, effect, object.content == Content::Shape)?);
                    }
                }
            }
        }
        self.link_tracks(owner, links);
        if let Content::Particles(path) = &object.content {
            image = self.read_particles(path, owner, object)?.map(Image::of);
        }

        let is_sized = states_size || image.as_ref().is_none_or(|image| image.size.is_some());
        if let Some(mut image) = image {
            effects.splice(..0, self.add_material(owner, &mut image)?);
            let surface = layer.surface.insert(image.surface);
            surface.is_perspective = object.flag("perspective");
            if blend_mode == ADD_BLEND_MODE {
                surface.blend = Blend::Additive;
            }
            let blend_mode = Some(blend_mode).filter(|mode| ![0, ADD_BLEND_MODE].contains(mode));
            let is_worked_on = !effects.is_empty() || blend_mode.is_some();
            if let DrawableKind::Text(text) = &mut surface.face {
                text.is_padded = is_worked_on;
            }
            if is_worked_on || surface.is_perspective {
                layer.chain = self.add_chain(surface, effects, blend_mode)?;
            }
        }
        self.scene.layers.push(layer);
        Ok(is_sized)
    }

    /// `None` when there is nothing to draw. Particles come later, since they need their overrides.
    fn read_content(&mut self, object: &Object, layer: &Layer, states_size: bool) -> Result<Option<Image>, Error> {
        Ok(match &object.content {
            Content::Group | Content::Particles(_) => None,
            Content::Image(path) => self.read_image(path, object)?,
            Content::Shader(path) => self.shader(path)?.map(|shader| {
                let surface =
                    Drawable { face: DrawableKind::Shader(shader), fullscreen: !states_size, ..Drawable::default() };
                Image { surface, size: None, pass: Default::default() }
            }),
            Content::Text => {
                let path = object.field("font").and_then(|font| font.value.as_str()).unwrap_or_default();
                let first_slot = layer.first_slot + LAYER_FIELDS.len();
                self.font(path)?
                    .map(|font| Image::of(DrawableKind::Text(TextLayer { font, first_slot, is_padded: false }.into())))
            }
            Content::Sound(paths) => {
                self.add_sound(paths, layer, object)?;
                None
            }
            Content::Shape => {
                let surface =
                    Drawable { blend: Blend::Additive, starts_clear: true, ..Image::of(DrawableKind::Flat).surface };
                Some(Image { surface, size: self.scene.size.map(|size| Vec2::splat(size.y)), pass: Default::default() })
            }
            Content::Other(kind) => {
                self.gaps.add(gap_for(kind));
                None
            }
        })
    }

    pub(super) fn add_part(&mut self, whole: NodeId, kind: NodeKind, path: &str, name: &str) -> NodeId {
        let (layer, path) = (self.scene.owners[whole].layer, format!("{}/{path}", self.scene.owners[whole].path));
        let part = self.add_owner(kind, layer, path, name);
        self.scene.owners[whole].parts.push(part);
        part
    }

    fn note_layer_gaps(&mut self, object: &Object, standard: &[Standard]) {
        let is_read = |key: &str| json::is_listed(key, QUIET_KEYS) || is_standard(standard, key);
        if !matches!(object.content, Content::Other(_)) {
            self.gaps.add_keys("object", object.fields().map(|(key, _)| key).filter(|key| !is_read(key)));
        }
    }
}

fn gap_for(content_key: &str) -> &str {
    match content_key {
        "model" => "3D models",
        "light" => "lights",
        "camera" => "camera objects",
        other => other,
    }
}
