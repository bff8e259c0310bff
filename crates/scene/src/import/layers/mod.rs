//! Imports one object of the scene file as a layer. Each submodule imports one kind of content.

mod font;
mod image;
mod particles;
mod shader;
mod sound;

use glam::Vec2;
use walld_format::Error;
use walld_format::json::JsonExt;
use walld_format::material::MaterialPass;
use walld_format::scene::{Content, Member, Object};

use super::Importer;
use crate::render_state::{Blend, Sampling};
use crate::scene::{
    Drawable, DrawableKind, Effect, LAYER_FIELDS, Layer, LayerField, NodeId, NodeKind, SOUND_FIELDS, SlotId, SlotValue,
    TEXT_FIELDS, TextLayer,
};

// The values of `colorBlendMode` that need no shader.
const NORMAL_BLEND_MODE: i32 = 0;
const ADD_BLEND_MODE: i32 = 31;

/// What an object draws, before its effects and its blend mode are applied.
struct LayerContent {
    drawable: Drawable,
    /// The size for a layer that does not state one. With `None` it takes the size of the scene.
    default_size: Option<Vec2>,
    material: MaterialPass,
}

impl LayerContent {
    fn new(kind: DrawableKind, default_size: Option<Vec2>) -> Self {
        let drawable = Drawable { kind, sampling: Sampling::LINEAR_CLAMP, ..Drawable::default() };
        Self { drawable, default_size, material: MaterialPass::default() }
    }
}

impl Importer {
    /// Appends a layer, and returns whether it has a size. If not, the caller gives it the size of the scene.
    pub fn add_layer(&mut self, layer_index: usize, object: &Object) -> Result<bool, Error> {
        // An object without an id still needs one for the paths of its slots, and no authored id is negative.
        let id = object.id.unwrap_or(-1 - layer_index as i64);
        let node = self.add_node(NodeKind::Layer, Some(layer_index), format!("objects/{id}"), &object.name);
        let content_fields: &[_] = match object.content {
            Content::Text => &TEXT_FIELDS,
            Content::Sound(_) => &SOUND_FIELDS,
            _ => &[],
        };
        let built_in = [&LAYER_FIELDS, content_fields].concat();
        let field_slots = self.add_slots(node, &built_in, object.fields());
        let mut layer = Layer::new(id, node, self.scene.nodes[node].slots.start);

        // The size must be authored before timelines are bound, since a timeline may be relative to it.
        let states_size = object.field("size").is_some_and(|size| size.value.to_vector().is_some());
        let mut content = self.read_content(object, &layer, states_size)?;
        if !states_size && let Some(size) = content.as_ref().and_then(|content| content.default_size) {
            self.scene.authored.set(layer.slot(LayerField::Size), SlotValue::from_vec2(size));
        }

        let effects = self.add_members(node, object, field_slots)?;
        if let Content::Particles(path) = &object.content {
            content = self.read_particles(path, node, object)?.map(|kind| LayerContent::new(kind, Some(Vec2::ZERO)));
        }

        let has_size = states_size || content.as_ref().is_none_or(|content| content.default_size.is_some());
        if let Some(content) = content {
            self.attach_content(&mut layer, content, effects, object)?;
        }
        self.scene.layers.push(layer);
        self.charge_growth()?;
        Ok(has_size)
    }

    /// Returns `None` if there is nothing to draw. Particles are read later, since they need their overrides.
    fn read_content(
        &mut self,
        object: &Object,
        layer: &Layer,
        states_size: bool,
    ) -> Result<Option<LayerContent>, Error> {
        Ok(match &object.content {
            Content::Group | Content::Particles(_) => None,
            Content::Image(path) => self.read_image_content(path, object)?,
            Content::Shader(path) => self.shader(path)?.map(|shader| {
                let drawable =
                    Drawable { kind: DrawableKind::Shader(shader), fullscreen: !states_size, ..Drawable::default() };
                LayerContent { drawable, default_size: None, material: MaterialPass::default() }
            }),
            Content::Text => {
                let path = object.field("font").and_then(|font| font.value.as_str()).unwrap_or_default();
                self.font(path)?.map(|font| {
                    let text = TextLayer { font, first_slot: layer.first_content_slot(), is_padded: false };
                    LayerContent::new(DrawableKind::Text(text.into()), Some(Vec2::ZERO))
                })
            }
            Content::Sound(paths) => {
                self.add_sound(paths, layer, object)?;
                None
            }
            Content::Shape => {
                // A shape is a transparent square, as high as the scene, for its effects to draw on.
                let mut content =
                    LayerContent::new(DrawableKind::Solid, self.scene.size.map(|size| Vec2::splat(size.y)));
                content.drawable.blend = Blend::Additive;
                content.drawable.starts_transparent = true;
                Some(content)
            }
            Content::Other(key) => {
                self.gaps.add(describe_unsupported_content(key));
                None
            }
        })
    }

    /// Binds the object's fields and imports its effects and particle overrides. Returns the effects that can be drawn.
    ///
    /// This goes in the order of the file, because that is the order in which timelines and scripts run.
    fn add_members(&mut self, node: NodeId, object: &Object, field_slots: Vec<SlotId>) -> Result<Vec<Effect>, Error> {
        let draws_directly = object.content == Content::Shape;
        let mut field_slots = field_slots.into_iter();
        let mut links = Vec::new();
        let mut effects = Vec::new();
        for member in &object.members {
            match member {
                Member::Field(_, bound) => {
                    if let Some(slot) = field_slots.next() {
                        links.extend(self.bind_slot(slot, bound));
                    }
                }
                Member::ParticleOverrides(fields) => {
                    self.add_particle_overrides(node, fields);
                }
                Member::Effects(entries) => {
                    for (position, entry) in entries.iter().enumerate() {
                        effects.extend(self.add_effect(node, position, entry, draws_directly)?);
                    }
                }
            }
        }
        self.link_tracks(node, links);
        Ok(effects)
    }

    /// Gives a layer its drawable, and an effect chain if it cannot be drawn as a plain quad.
    fn attach_content(
        &mut self,
        layer: &mut Layer,
        mut content: LayerContent,
        mut effects: Vec<Effect>,
        object: &Object,
    ) -> Result<(), Error> {
        if let Some(material_effect) = self.add_layer_material(layer.node, &mut content)? {
            effects.insert(0, material_effect);
        }
        let mut drawable = content.drawable;
        drawable.is_perspective = object.flag("perspective");

        let blend_mode = object.field("colorblendmode").and_then(|mode| mode.value.to_number());
        let shader_blend_mode = match blend_mode.map_or(NORMAL_BLEND_MODE, |mode| mode as i32) {
            NORMAL_BLEND_MODE => None,
            ADD_BLEND_MODE => {
                drawable.blend = Blend::Additive;
                None
            }
            other => Some(other),
        };

        let has_passes = !effects.is_empty() || shader_blend_mode.is_some();
        if let DrawableKind::Text(text) = &mut drawable.kind {
            text.is_padded = has_passes;
        }
        if has_passes || drawable.is_perspective {
            layer.chain = self.add_chain(&drawable, effects, shader_blend_mode)?;
        }
        layer.drawable = Some(drawable);
        Ok(())
    }
}

fn describe_unsupported_content(key: &str) -> &str {
    match key {
        "model" => "3D models",
        "light" => "lights",
        "camera" => "camera objects",
        other => other,
    }
}
