//! Imports an effect file as an [`Effect`].

use walld_base::limits;
use walld_format::bound::BoundValue;
use walld_format::effect::{self, BufferDefinition, BufferFormat, EffectFile, PassAction};
use walld_format::material::{MATERIAL_SHAPE, MaterialPass};
use walld_format::{Error, ErrorKind, InFile};
use walld_shader::effect::Combos;

use super::inputs::PassScope;
use crate::import::Importer;
use crate::scene::{EFFECT_FIELDS, Effect, EffectPass, EffectStep, NodeId, NodeKind, Scene, SceneNode};

/// One use of an effect file by a layer.
#[derive(Clone, Copy)]
pub(super) struct EffectInstance<'a> {
    /// The effect's node, which gets a child node for each material.
    node: NodeId,
    /// What the scene file lays over each of the effect's materials, in their order.
    overrides: &'a [MaterialPass],
    /// Whether the effect draws on a shape, which has no image for it to read.
    draws_directly: bool,
}

impl Importer {
    /// Imports the entry at `position` of a layer's `effects`. Returns `None`, with a gap, if it cannot be drawn.
    ///
    /// Even then the effect gets its nodes and slots, so that its timelines and scripts run.
    pub fn add_effect(
        &mut self,
        layer_node: NodeId,
        position: usize,
        entry: &walld_format::scene::ObjectEffect,
        draws_directly: bool,
    ) -> Result<Option<Effect>, Error> {
        let node = self.add_child_node(layer_node, NodeKind::Effect, &format!("effects/{position}"), &entry.name);
        self.add_fields(node, &EFFECT_FIELDS, &entry.fields);
        let instance = EffectInstance { node, overrides: &entry.passes, draws_directly };
        let effect = self.read_effect(&entry.file, Some(instance))?;

        // The effect file may be missing, or have fewer materials than the scene file has overrides.
        let material_count = self.scene.nodes[node].children.len();
        for overrides in entry.passes.iter().skip(material_count) {
            let material_node = self.add_material_node(node);
            self.add_constants(material_node, &[], overrides);
        }
        let visible_slot = self.scene.nodes[node].slots.start;
        Ok(effect.map(|effect| Effect { visible: Some(visible_slot), ..effect }))
    }

    fn add_material_node(&mut self, effect_node: NodeId) -> NodeId {
        let position = self.scene.nodes[effect_node].children.len();
        self.add_child_node(effect_node, NodeKind::Material, &format!("passes/{position}"), "")
    }

    /// Returns `None`, with a gap, if any of the effect's passes cannot be drawn.
    ///
    /// Without an `instance`, the effect adds no nodes and takes its constants from the scene's settings.
    pub(super) fn read_effect(
        &mut self,
        path: &str,
        instance: Option<EffectInstance>,
    ) -> Result<Option<Effect>, Error> {
        let Some(mut file) = self.read_json(path, &effect::SHAPE)?.map(|value| EffectFile::read(&value)) else {
            return Ok(None);
        };
        self.gaps.add_unread_keys("effect", &file.unknown_commands);
        if file.buffers.len() > limits::EFFECT_BUFFERS {
            return Err(ErrorKind::limit("its count of fbos", limits::EFFECT_BUFFERS)).in_file(path);
        }
        let layer = instance.and_then(|instance| self.scene.nodes[instance.node].layer);
        let overrides = instance.map_or(&[][..], |instance| instance.overrides);
        let combos: Combos = overrides.iter().flat_map(|material| material.combos.iter().cloned()).collect();
        let combo_value = |name: &str| combos.get(name).copied().unwrap_or(0);

        for buffer in file.buffers.iter_mut().filter(|buffer| buffer.follows_frame && self.scene.lighting.is_hdr) {
            buffer.format = BufferFormat::Rgba16Float;
        }
        let mut steps = Vec::new();
        let mut is_complete = true;
        for file_step in &file.passes {
            let target = file_step.target.as_deref().and_then(|name| find_buffer(&file.buffers, name));
            let to_step = |pass: EffectPass| EffectStep::Draw(EffectPass { target, ..pass }.into());
            let scope = |binds| PassScope { layer, buffers: &file.buffers, binds, ..PassScope::default() };
            // A step is imported even if its conditions leave it out, so that the later materials keep their positions.
            let step = match &file_step.action {
                PassAction::Draw(material_path, binds) => {
                    let active_binds = binds.iter().filter(|bind| bind.conditions.are_met(combo_value));
                    let binds = active_binds.map(|bind| (bind.slot, bind.name.as_str())).collect();
                    self.read_effect_pass(material_path, instance, &scope(binds))?.map(to_step)
                }
                PassAction::Copy(source) => {
                    self.stock_pass("passthrough", &[], &scope(vec![(0, source.as_str())]))?.map(to_step)
                }
                PassAction::Swap(source) => match (find_buffer(&file.buffers, source), target) {
                    (Some(source), Some(target)) => Some(EffectStep::Swap(source, target)),
                    _ => {
                        self.gaps.add(format!("{path} swaps a buffer that it does not have"));
                        None
                    }
                },
            };
            if file_step.conditions.are_met(combo_value) {
                is_complete &= step.is_some();
                steps.extend(step);
            }
        }
        if !is_complete || steps.is_empty() {
            return Ok(None);
        }
        let mut effect = Effect { steps, buffers: file.buffers, ..Effect::default() };
        if let Some(instance) = instance {
            self.add_functions(&mut effect, instance.node, &file.functions);
        }
        if effect.passes().any(|pass| pass.state.keeps_alpha && pass.target.is_none()) {
            self.approximations.add(format!("{path} writes alpha although alphawriting is disabled"));
        }
        self.scene.dependencies.has_feedback |= effect.has_feedback();
        Ok(Some(effect))
    }

    /// Gives each function a slot, and steps that clear its buffers whenever a script changes that slot.
    fn add_functions(&mut self, effect: &mut Effect, effect_node: NodeId, functions: &[(String, Vec<String>)]) {
        if functions.is_empty() {
            return;
        }
        let SceneNode { layer, path, .. } = &self.scene.nodes[effect_node];
        let node = self.add_node(NodeKind::Material, *layer, format!("{path}/functions"), "");
        let no_value = BoundValue::default();
        let slots = self.add_slots(node, &[], functions.iter().map(|(name, _)| (name.as_str(), &no_value)));
        for ((name, buffer_names), slot) in functions.iter().zip(slots) {
            let buffers = buffer_names.iter().filter_map(|name| find_buffer(&effect.buffers, name));
            effect.steps.splice(..0, buffers.map(|buffer| EffectStep::Clear { buffer, trigger: Some(slot) }));
            effect.functions.push((name.clone(), slot));
        }
    }

    fn read_effect_pass(
        &mut self,
        material_path: &str,
        instance: Option<EffectInstance>,
        scope: &PassScope,
    ) -> Result<Option<EffectPass>, Error> {
        let json = self.read_json(material_path, &MATERIAL_SHAPE)?;
        let mut material = json.map(|json| MaterialPass::read_material(&json)).unwrap_or_default();
        let Some(instance) = instance else {
            return self.pass_without_slots(&material, Some(Scene::ROOT), scope);
        };
        let position = self.scene.nodes[instance.node].children.len();
        if let Some(overrides) = instance.overrides.get(position) {
            material.apply_overrides(overrides);
        }
        if instance.draws_directly {
            material.combos.push(("DIRECTDRAW".into(), 1));
        }

        let node = self.add_material_node(instance.node);
        self.add_pass(node, &material, scope)
    }
}

fn find_buffer(buffers: &[BufferDefinition], name: &str) -> Option<usize> {
    buffers.iter().position(|buffer| buffer.name.eq_ignore_ascii_case(name))
}
