//! Gives a particle layer effect passes for its sprites, if the built-in particle shader cannot draw them.

use std::sync::Arc;

use walld_format::effect::{BufferDefinition, BufferFormat};
use walld_format::material::MaterialPass;
use walld_format::{Error, json};

use super::particles::{CONSTANT_PREFIX, PARTICLE_SHADERS};
use crate::import::Importer;
use crate::import::effects::{Composite, PassScope};
use crate::import::material::{is_combo_on, state_of, texture_name};
use crate::particles::Definition;
use crate::render_state::{Blend, Cull, Depth, RenderState};
use crate::scene::{Drawable, Effect, EffectPass, EffectStep, Layer, NodeKind, PassShape};

impl Importer {
    /// `root` is the definition of the layer's root system. Returns `None` if the layer needs no chain.
    pub(super) fn add_particle_chain(
        &mut self,
        layer: &Layer,
        root: usize,
        drawable: &mut Drawable,
        mut effects: Vec<Effect>,
        blend_mode: Option<i32>,
    ) -> Result<Option<usize>, Error> {
        let with_material =
            |definition| Some((definition, Arc::clone(self.cache.particle_materials.get(&definition)?)));
        let materials: Vec<_> =
            Definition::family(&self.scene.particle_definitions, root).into_iter().filter_map(with_material).collect();
        let is_direct = effects.is_empty() && blend_mode.is_none() && drawable.state.blend != Blend::Additive;
        if is_direct && !materials.iter().any(|(definition, material)| self.needs_pass(*definition, material)) {
            return Ok(None);
        }
        let mut passes = Vec::new();
        for (position, (definition, material)) in materials.iter().enumerate() {
            passes.extend(self.add_sprite_pass(layer, position, *definition, material)?);
        }
        if is_direct {
            drawable.state.depth = passes.iter().map(|pass| pass.state.depth).max().unwrap_or_default();
            return Ok(self.add_direct_chain(drawable, passes));
        }
        if !passes.is_empty() && passes.iter().all(|pass| pass.state.blend == Blend::Additive) {
            drawable.state.blend = Blend::Additive;
        }
        let Some(image) = self.sprites_to_image(passes)? else { return Ok(None) };
        effects.insert(0, image);
        self.add_chain(drawable, effects, Composite { blend_mode, ..Composite::default() })
    }

    fn needs_pass(&self, definition: usize, material: &MaterialPass) -> bool {
        let texture = self.scene.particle_definitions[definition].material.map(|material| material.texture);
        self.scene.is_3d
            || (self.has_models && material.tests_depth == Some(true))
            || (self.scene.lighting.has_fog() && material.combo("FOG") != Some(0))
            || is_combo_on(material, "LIGHTING")
            || !has_stock_shader(material)
            || texture.is_some_and(|texture| self.scene.textures[texture].is_external())
            || material.constants.iter().any(|(_, bound)| bound.is_dynamic())
            || !material.user_constants.is_empty()
    }

    fn add_sprite_pass(
        &mut self,
        layer: &Layer,
        position: usize,
        definition: usize,
        material: &MaterialPass,
    ) -> Result<Option<EffectPass>, Error> {
        let Some(converted) = self.scene.particle_definitions[definition].material else { return Ok(None) };
        let mut material = material.clone();
        if has_stock_shader(&material) {
            material.shader = Some("walld/particle".into());
            let keys = material
                .constants
                .iter_mut()
                .map(|(key, _)| key)
                .chain(material.user_constants.iter_mut().map(|(_, key)| key));
            for key in keys.filter(|key| !key.starts_with(CONSTANT_PREFIX)) {
                key.insert_str(0, CONSTANT_PREFIX);
            }
        }
        if texture_name(&material, 0).is_none() {
            material.apply_overrides(&MaterialPass {
                textures: vec![Some("util/white".into())],
                ..MaterialPass::default()
            });
        }
        if self.scene.textures[converted.texture].is_animated() {
            material.combos.extend(["SPRITESHEET", "SPRITESHEETBLEND", "THICKFORMAT"].map(|name| (name.into(), 1)));
        }
        let state =
            RenderState { cull: Cull::None, ..state_of(&material, Blend::Translucent, self.scene.is_3d, &self.scene) };
        let state =
            RenderState { depth: if self.scene.is_3d || self.has_models { state.depth } else { Depth::Off }, ..state };
        let node = self.add_child_node(layer.node, NodeKind::Material, &format!("materials/{position}"), "");
        let scope = PassScope::of_material(self.scene.nodes[node].layer, PassShape::Sprites { definition });
        let pass = self.add_pass(node, &material, &scope)?;
        Ok(pass.map(|pass| EffectPass { state, sampling: Some(converted.sampling), ..pass }))
    }

    /// Returns an effect that gathers the sprites in a buffer, and makes an image of that for other effects.
    fn sprites_to_image(&mut self, passes: Vec<EffectPass>) -> Result<Option<Effect>, Error> {
        let buffers = vec![BufferDefinition::new("sprites".into(), 1.0, BufferFormat::Rgba16Float)];
        let scope = PassScope { buffers: &buffers, binds: vec![(0, "sprites")], ..PassScope::default() };
        let Some(to_image) = self.stock_pass("walld/unpremultiply", &[], &scope)? else { return Ok(None) };
        let mut steps = vec![EffectStep::Clear { buffer: 0, trigger: None }];
        steps.extend(passes.into_iter().map(|pass| EffectPass { target: Some(0), ..pass }.into()));
        steps.push(to_image.into());
        Ok(Some(Effect { is_material: true, buffers, steps, ..Effect::default() }))
    }
}

fn has_stock_shader(material: &MaterialPass) -> bool {
    material.shader.as_ref().is_none_or(|shader| json::is_listed(shader, PARTICLE_SHADERS))
}
