//! Imports one object of the scene file as a layer. Each submodule imports one kind of content.

mod font;
mod image;
mod image_chain;
mod light;
mod model;
mod particle_chain;
mod particles;
mod shader;
mod sound;

use glam::Vec2;
use walld_format::Error;
use walld_format::json::{JsonExt, Value};
use walld_format::material::MaterialPass;
use walld_format::scene::{Content, Member, Object};

use super::Importer;
use crate::render_state::{Blend, Depth, RenderState, Sampling};
use crate::scene::{
    CAMERA_FIELDS, Drawable, DrawableKind, Effect, LAYER_FIELDS, LIGHT_FIELDS, Layer, LayerField, LightKind, NodeKind,
    SOUND_FIELDS, SlotId, SlotValue, TEXT_FIELDS, TextLayer,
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
            Content::Light(_) => &LIGHT_FIELDS,
            Content::Camera => &CAMERA_FIELDS,
            _ => &[],
        };
        let built_in = [&LAYER_FIELDS, content_fields].concat();
        let field_slots = self.add_slots(node, &built_in, object.fields());
        let mut layer = Layer::new(id, node, self.scene.nodes[node].slots.start);

        // The size must be authored before timelines are bound, since a timeline may be relative to it.
        let states_size = object.field("size").is_some_and(|size| size.value.to_vector().is_some());
        let mut content = self.read_content(object, &mut layer, states_size)?;
        if !states_size && let Some(size) = content.as_ref().and_then(|content| content.default_size) {
            self.scene.authored.set(layer.slot(LayerField::Size), SlotValue::from_vec2(size));
        }

        let effects = self.add_members(&mut layer, object, field_slots)?;
        if let Content::Particles(path) = &object.content {
            content = self.read_particles(path, node, object)?.map(|kind| LayerContent::new(kind, Some(Vec2::ZERO)));
        }

        let has_size = states_size || content.as_ref().is_none_or(|content| content.default_size.is_some());
        if let Some(content) = content {
            self.attach_content(&mut layer, content, effects, object)?;
        }
        layer.is_reflected = object.field("reflected").is_none() || object.flag("reflected");
        self.report_about_object(layer_index, object);
        self.scene.layers.push(layer);
        self.charge_growth()?;
        Ok(has_size)
    }

    /// Returns `None` if there is nothing to draw. Particles are read later, since they need their overrides.
    fn read_content(
        &mut self,
        object: &Object,
        layer: &mut Layer,
        states_size: bool,
    ) -> Result<Option<LayerContent>, Error> {
        Ok(match &object.content {
            Content::Group | Content::Particles(_) => None,
            Content::Image(path) => self.read_image_content(path, layer, object)?,
            Content::Shader(_) if self.scene.is_3d && states_size => {
                self.gaps.add("a shader layer with a size in a 3D scene");
                None
            }
            Content::Shader(path) => self.shader(path)?.map(|shader| {
                let drawable =
                    Drawable { kind: DrawableKind::Shader(shader), fullscreen: !states_size, ..Drawable::default() };
                LayerContent { drawable, default_size: None, material: MaterialPass::default() }
            }),
            Content::Text => {
                let tests_depth = self.scene.is_3d
                    && !object.text("depthtest").is_some_and(|word| word.eq_ignore_ascii_case("disabled"));
                self.font(object.text("font").unwrap_or_default())?.map(|font| {
                    let text = TextLayer { font, first_slot: layer.first_content_slot(), is_padded: false };
                    let mut content = LayerContent::new(DrawableKind::Text(text.into()), Some(Vec2::ZERO));
                    content.drawable.state.depth = if tests_depth { Depth::Test } else { Depth::Off };
                    content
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
                content.drawable.state.blend = Blend::Additive;
                content.drawable.starts_transparent = true;
                Some(content)
            }
            Content::Model(Some(path)) => {
                self.add_model(layer, path, false)?;
                layer.model.is_some().then(|| LayerContent::new(DrawableKind::Model, Some(Vec2::ZERO)))
            }
            Content::Model(None) => {
                self.gaps.add("models that a script makes (createModelData)");
                None
            }
            Content::Light(kind) => self.add_light(kind, layer, object),
            Content::Camera => {
                self.add_camera_object(layer, object)?;
                None
            }
        })
    }

    /// Binds the object's fields and imports what its other members hold. Returns the effects that can be drawn.
    ///
    /// This goes in the order of the file, because that is the order in which timelines and scripts run.
    fn add_members(
        &mut self,
        layer: &mut Layer,
        object: &Object,
        field_slots: Vec<SlotId>,
    ) -> Result<Vec<Effect>, Error> {
        let node = layer.node;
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
                Member::AnimationLayers(entries) => self.add_animation_layers(layer, entries),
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
        effects: Vec<Effect>,
        object: &Object,
    ) -> Result<(), Error> {
        let drawable = &mut content.drawable;
        drawable.is_perspective = self.value_at_load(object, "perspective").to_flag() == Some(true);
        let blend_mode = match self
            .value_at_load(object, "colorBlendMode")
            .to_number()
            .map_or(NORMAL_BLEND_MODE, |mode| mode as i32)
        {
            NORMAL_BLEND_MODE => None,
            ADD_BLEND_MODE => {
                drawable.state = RenderState {
                    blend: Blend::Additive,
                    depth: drawable.state.depth.min(Depth::Test),
                    ..drawable.state
                };
                None
            }
            other => Some(other),
        };
        // In Wallpaper Engine the last effect is what draws the layer, so its material decides about the back.
        if let Some(last_pass) = effects.last().and_then(|effect| effect.passes().next_back()) {
            drawable.state.cull = last_pass.state.cull;
        }
        layer.chain = match drawable.kind {
            DrawableKind::Model => self.add_model_chain(layer, drawable, object)?,
            DrawableKind::LightVolume(light) => self.add_light_volume_chain(drawable, light)?,
            DrawableKind::Particles(ref particles) => {
                self.add_particle_chain(layer, particles.definition, drawable, effects, blend_mode)?
            }
            DrawableKind::Shader(_) => {
                if !effects.is_empty() || blend_mode.is_some() {
                    self.gaps.add("effects and blend modes on a shader layer");
                }
                None
            }
            _ => self.add_image_chain(layer, &mut content, effects, blend_mode)?,
        };
        let needs_chain = layer.model.is_some() || matches!(content.drawable.kind, DrawableKind::LightVolume(_));
        layer.drawable = Some(content.drawable).filter(|_| layer.chain.is_some() || !needs_chain);
        Ok(())
    }

    /// Returns the value of a field that decides how a layer is imported. A property that sets it causes a new import.
    fn value_at_load(&mut self, object: &Object, key: &str) -> Value {
        let Some(bound) = object.field(key) else { return Value::Null };
        if bound.animation.is_some() || bound.script.is_some() || bound.lua.is_some() {
            self.gaps.add(format!("a timeline or a script on {key}"));
        }
        let from_property = bound.user.as_ref().and_then(|binding| {
            self.add_structural_property(&binding.key);
            self.scene.properties.bound_value(binding, &self.property_values)
        });
        from_property.unwrap_or_else(|| bound.value.clone())
    }

    fn report_about_object(&mut self, layer: usize, object: &Object) {
        if object.flag("msdf") {
            self.approximations.add("text is drawn from its outlines, and not from distance fields (msdf)");
        }
        let lacks_budget = matches!(&object.content, Content::Light(name) if LightKind::named(name).and_then(|kind| self.scene.lighting.budget.get(kind as usize)) == Some(&0));
        if lacks_budget && !object.may_be_on("castvolumetrics") && self.scene.file_version == 0.0 {
            self.hints.add_about_layer(
                layer,
                "light",
                r#"it cannot shine; count it in general.lightconfig, such as {"point": 1}"#.into(),
            );
        }
        // The editor saves a brightness in any scene, so only a file without its version has one by mistake.
        let brightness = object.field("brightness").and_then(|bound| bound.value.to_number());
        if brightness.is_some_and(|brightness| brightness != 1.0)
            && !self.scene.lighting.is_hdr
            && self.scene.file_version == 0.0
        {
            self.hints.add_about_layer(
                layer,
                "brightness",
                "brightness counts only in a scene with hdr and bloom; multiply the color instead".into(),
            );
        }
    }
}
