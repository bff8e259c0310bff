//! Effects, and the chains that they make up.

use glam::{UVec2, Vec2};
use walld_base::limits;
use walld_format::effect::{Action, EffectFile, whole_pixels};
use walld_format::{Error, ErrorKind, InFile, effect as file, material, scene};
use walld_shader::effect::Combos;

use super::Importer;
use super::fields::EFFECT_FIELDS;
use super::pass::PassScope;
use crate::{
    Blend, Drawable, DrawableKind, Effect, EffectChain, Field, Input, NodeId, NodeKind, Pass, Sampling, Scene, Step,
};

const BLOOM: &str = "effects/walld/bloom.json";
/// In pixels: six taps that lie 8 apart, and the filtering on the way down and up.
const BLOOM_REACH: u32 = 80;

/// Where an effect's materials get their constants.
#[derive(Clone, Copy)]
enum Constants<'a> {
    /// Each gets a part of this owner, with the overrides and the combos that the scene lays over it.
    Own(NodeId, &'a [material::Pass], &'a Combos),
    OfScene,
}

impl Importer {
    /// Its values run for timelines and scripts even if it cannot be drawn.
    pub(super) fn add_effect(
        &mut self,
        layer: NodeId,
        position: usize,
        effect: &scene::Effect,
        draws_directly: bool,
    ) -> Result<Option<Effect>, Error> {
        let owner = self.add_part(layer, NodeKind::Effect, &format!("effects/{position}"), &effect.name);
        self.add_fields(owner, &EFFECT_FIELDS, &effect.fields);
        let combos = draws_directly.then(|| ("DIRECTDRAW".into(), 1)).into_iter().collect();
        let drawn = self.read_effect(&effect.file, Constants::Own(owner, &effect.passes, &combos))?;
        for overrides in effect.passes.iter().skip(self.scene.owners[owner].parts.len()) {
            let part = self.add_pass_part(owner);
            self.add_constants(part, &[], overrides);
        }
        Ok(drawn.map(|drawn| Effect { visible: Some(self.scene.owners[owner].slots.start), ..drawn }))
    }

    fn add_pass_part(&mut self, effect: NodeId) -> NodeId {
        self.add_part(effect, NodeKind::Material, &format!("passes/{}", self.scene.owners[effect].parts.len()), "")
    }

    /// `None`, with a gap, if any of its passes cannot be drawn.
    fn read_effect(&mut self, path: &str, constants: Constants) -> Result<Option<Effect>, Error> {
        let Some(file) = self.read_json(path)?.map(|value| EffectFile::read(&value)) else { return Ok(None) };
        self.gaps.add_keys("effect", &file.unread);
        if file.buffers.len() > limits::EFFECT_BUFFERS {
            return Err(ErrorKind::limit("its count of fbos", limits::EFFECT_BUFFERS)).in_file(path);
        }
        let (layer, overrides) = match constants {
            Constants::Own(owner, overrides, _) => (self.scene.owners[owner].layer, overrides),
            Constants::OfScene => (None, &[][..]),
        };
        let combos: Combos = overrides.iter().flat_map(|pass| pass.combos.iter().cloned()).collect();
        let combo = |name: &str| combos.get(name).copied().unwrap_or(0);
        let buffer = |name: &str| file.buffers.iter().position(|buffer| buffer.name.eq_ignore_ascii_case(name));

        let mut steps = Vec::new();
        for file::Step { action, target, conditions } in &file.steps {
            let around = PassScope { layer, buffers: &file.buffers, binds: &[] };
            let target = target.as_deref().and_then(buffer);
            let draw = |pass: Pass| Step::Draw(Pass { target, ..pass }.into());
            let step = match action {
                Action::Draw(material, binds) => {
                    let binds = binds.iter().filter(|bind| bind.conditions.hold(combo));
                    let binds: Vec<_> = binds.map(|bind| (bind.slot, bind.name.as_str())).collect();
                    self.read_effect_pass(material, constants, &PassScope { binds: &binds, ..around })?.map(draw)
                }
                Action::Copy(source) => {
                    self.stock_pass("passthrough", &[], &PassScope { binds: &[(0, source)], ..around })?.map(draw)
                }
                Action::Swap(source) => {
                    buffer(source).zip(target).map(|(source, target)| Step::Swap(source, target)).or_else(|| {
                        self.gaps.add(format!("{path} swaps a buffer that it does not have"));
                        None
                    })
                }
            };
            steps.extend(conditions.hold(combo).then_some(step));
        }
        let effect = steps.into_iter().collect::<Option<_>>().map(|steps| Effect {
            steps,
            buffers: file.buffers,
            ..Effect::default()
        });
        self.scene.traits.has_feedback |= effect.as_ref().is_some_and(Effect::has_feedback);
        Ok(effect.filter(|effect| !effect.steps.is_empty()))
    }

    fn read_effect_pass(
        &mut self,
        path: &str,
        constants: Constants,
        around: &PassScope,
    ) -> Result<Option<Pass>, Error> {
        let mut material = self.read_json(path)?.map(|value| material::Pass::read_material(&value)).unwrap_or_default();
        let Constants::Own(effect, overrides, combos) = constants else {
            return self.supplied_pass(&material, Some(Scene::SCENE), around);
        };
        overrides
            .get(self.scene.owners[effect].parts.len())
            .into_iter()
            .for_each(|overrides| material.overlay(overrides));
        material.combos.extend(combos.clone());
        self.gaps.add_keys("material", &material.unread);
        let owner = self.add_pass_part(effect);
        self.add_pass(owner, &material, around)
    }

    fn stock_pass(
        &mut self,
        shader: &str,
        combos: &[(String, i32)],
        around: &PassScope,
    ) -> Result<Option<Pass>, Error> {
        let material = material::Pass { shader: Some(shader.into()), combos: combos.into(), ..Default::default() };
        self.supplied_pass(&material, None, around)
    }

    /// A pass that adds no slots: its constants are `owner`'s, or else its defaults.
    fn supplied_pass(
        &mut self,
        material: &material::Pass,
        owner: Option<NodeId>,
        around: &PassScope,
    ) -> Result<Option<Pass>, Error> {
        let mut pass = self.compile_pass(material, around)?;
        pass.iter_mut().for_each(|pass| self.supply(pass, owner));
        Ok(pass)
    }

    pub(super) fn add_chain(
        &mut self,
        surface: &Drawable,
        mut effects: Vec<Effect>,
        blend_mode: Option<i32>,
    ) -> Result<Option<usize>, Error> {
        if matches!(surface.face, DrawableKind::Shader(_) | DrawableKind::Particles(_)) {
            if !effects.is_empty() || blend_mode.is_some() {
                self.gaps.add("effects and blend modes on a shader or particle layer");
            }
            return Ok(None);
        }
        let closing = match blend_mode {
            Some(mode) => self.stock_pass("walld/blend", &[("BLENDMODE".into(), mode)], &PassScope::default())?,
            None => self.stock_pass("passthrough", &[], &PassScope::default())?,
        };
        let Some(closing) = closing else { return Ok(None) };
        effects.push(Effect::of(closing));
        let blend = if blend_mode.is_some() { Blend::Opaque } else { surface.blend };
        let passes = || effects.iter().flat_map(Effect::passes);
        let any_says = |word| passes().any(|pass| self.scene.programs[pass.program].wgsl[1].contains(word));
        let reads_far = passes().rev().skip(1).any(|pass| pass.inputs.contains(&Input::Scene));
        self.scene.chains.push(EffectChain {
            can_shrink: !surface.sampling.nearest
                && !effects.iter().any(Effect::has_feedback)
                && passes().all(|pass| !self.scene.programs[pass.program].reads_pixel_position),
            is_read: false,
            overwrites: blend == Blend::Opaque && !any_says("discard"),
            // A blend mode reads only the pixel that it writes.
            reach: (!reads_far && !matches!(surface.face, DrawableKind::Behind)).then_some(1),
            effects: effects.into(),
            always_closes: blend_mode.is_some(),
            blend,
            sampling: surface.sampling,
        });
        Ok(Some(self.scene.chains.len() - 1))
    }

    pub(super) fn add_bloom(&mut self) -> Result<(), Error> {
        let surface = Drawable { blend: Blend::Opaque, sampling: Sampling::SMOOTH, ..Drawable::default() };
        if let Some(effect) = self.read_effect(BLOOM, Constants::OfScene)? {
            self.scene.bloom = self.add_chain(&surface, vec![effect], None)?;
            self.scene.bloom.into_iter().for_each(|chain| self.scene.chains[chain].reach = Some(BLOOM_REACH));
        }
        Ok(())
    }

    /// Gives each layer that another reads a chain that keeps its image, and puts those in order.
    pub(super) fn link_layers(&mut self) -> Result<(), Error> {
        let sources = |layer: &crate::Layer| {
            let effects = layer.chain.iter().flat_map(|&chain| &*self.scene.chains[chain].effects);
            let inputs = effects.flat_map(Effect::passes).flat_map(|pass| pass.inputs);
            inputs.filter_map(|input| if let Input::Layer(source) = input { Some(source) } else { None }).collect()
        };
        let sources: Vec<Vec<_>> = self.scene.layers.iter().map(sources).collect();
        self.scene.read_layers.clear();
        // A layer comes off the stack a second time once all that it reads is in the list.
        let mut stack: Vec<_> = sources.iter().flatten().map(|&layer| (layer, false)).collect();
        let mut is_seen = vec![false; sources.len()];
        while let Some((layer, is_ready)) = stack.pop() {
            if is_ready {
                self.keep_image(layer)?;
            } else if !std::mem::replace(&mut is_seen[layer], true) {
                stack.push((layer, true));
                stack.extend(sources[layer].iter().map(|&source| (source, false)));
            }
        }
        Ok(())
    }

    fn keep_image(&mut self, index: usize) -> Result<(), Error> {
        let layer = &self.scene.layers[index];
        if let (None, Some(surface)) = (layer.chain, layer.surface.clone()) {
            self.scene.layers[index].chain = self.add_chain(&surface, Vec::new(), None)?;
        }
        match self.scene.layers[index].chain {
            Some(chain) => {
                (self.scene.chains[chain].always_closes, self.scene.chains[chain].is_read) = (true, true);
                self.scene.read_layers.push(index);
            }
            None => {
                self.gaps.add(format!("an effect reads objects/{}, which has no image", self.scene.layers[index].id))
            }
        }
        Ok(())
    }

    /// What the chains take on one output, with every layer and effect as the file has it.
    pub(super) fn buffer_bytes(&self) -> u64 {
        let scene = &self.scene;
        let of_layer = |layer: &crate::Layer| {
            let chain = &scene.chains[layer.chain.filter(|_| scene.authored.flag(layer.slot(Field::Visible)))?];
            let stated = Vec2::from_slice(&scene.authored.numbers(layer.slot(Field::Size)));
            let size = whole_pixels(layer.texture().map_or(stated, |texture| scene.textures[texture].size));
            let pixels = |size: UVec2| size.as_u64vec2().element_product();
            let effects =
                chain.effects.iter().filter(|effect| effect.visible.is_none_or(|slot| scene.authored.flag(slot)));
            let buffers = effects.clone().flat_map(|effect| &effect.buffers);
            let images = (effects.count() as u64 - 1).min(2);
            Some(
                4 * images * pixels(size)
                    + buffers.map(|buffer| buffer.format.texel_bytes() * pixels(buffer.size_for(size))).sum::<u64>(),
            )
        };
        scene.layers.iter().filter_map(of_layer).sum()
    }
}
