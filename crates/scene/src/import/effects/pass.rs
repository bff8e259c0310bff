//! A material becomes a pass: its shader with its combos, what is in each slot, and what feeds each uniform.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec4;
use walld_base::limits;
use walld_format::bound::{BoundValue, UserBinding};
use walld_format::effect::Buffer;
use walld_format::json::JsonExt;
use walld_format::{Error, ErrorKind, InFile, json, material};
use walld_shader::effect::{Combos, Notes, SLOTS, Sources};
use walld_shader::{Source, effect};

use super::Importer;
use super::fields::Standard;
use super::surface::{IMAGE_SHADERS, blend_of};
use crate::{Blend, Input, NodeId, Pass, TextureData, UniformSource};

const STOCK_VERTEX_STAGE: &str = "shaders/walld/quad.vert";
const LAYER_TARGET: &str = "_rt_imagelayercomposite_";

/// What the names in a pass's slots can mean.
#[derive(Default)]
pub struct PassScope<'a> {
    pub layer: Option<usize>,
    pub buffers: &'a [Buffer],
    /// A slot, and the name that wins there.
    pub binds: &'a [(usize, &'a str)],
}

/// Each shader is read once, and compiled once for each set of combos. `None` is one that failed.
#[derive(Default)]
pub struct Programs {
    sources: HashMap<String, Option<Arc<(Sources, Notes)>>>,
    compiled: HashMap<(String, Combos), Option<usize>>,
    pass_count: usize,
}

pub fn is_render_target(name: &str) -> bool {
    name.starts_with("_rt_") || name.starts_with("_alias_")
}

impl Importer {
    /// Gives `owner` the material's constants, whether or not it can be drawn.
    pub(super) fn add_pass(
        &mut self,
        owner: NodeId,
        material: &material::Pass,
        around: &PassScope,
    ) -> Result<Option<Pass>, Error> {
        let (mut pass, mut material) = (self.compile_pass(material, around)?, material.clone());
        for uniform in pass.iter().flat_map(|pass| &self.scene.programs[pass.program].uniforms) {
            let is_new = |key: &&String| !material.constants.iter().any(|(known, _)| known.eq_ignore_ascii_case(key));
            if let Some(key) = uniform.constant.as_ref().filter(is_new) {
                material
                    .constants
                    .push((key.clone(), BoundValue { value: uniform.default.clone(), ..BoundValue::default() }));
            }
        }
        self.add_constants(owner, &[], &material);
        if let Some(pass) = &mut pass {
            self.supply(pass, Some(owner));
            for (uniform, supply) in self.scene.programs[pass.program].uniforms.iter().zip(&pass.supplies) {
                if let UniformSource::Slot(slot) = *supply {
                    self.scene.sites[slot].is_angle |= uniform.is_angle;
                }
            }
        }
        Ok(pass)
    }

    pub(super) fn add_constants(&mut self, owner: NodeId, standard: &[Standard], material: &material::Pass) {
        self.add_fields(owner, standard, &material.constants);
        for (property, constant) in &material.user_constants {
            let binding = UserBinding { key: property.clone(), condition: None };
            self.scene.bindings.extend(self.scene.find_slot(owner, constant).map(|slot| (slot, binding)));
        }
    }

    /// Finds what feeds each uniform. Constants are among the slots of `owner`.
    pub(super) fn supply(&mut self, pass: &mut Pass, owner: Option<NodeId>) {
        let scene = &self.scene;
        let supplies = scene.programs[pass.program].uniforms.iter().map(|uniform| {
            let slot = uniform.constant.as_ref().zip(owner).and_then(|(key, owner)| {
                scene.owners[owner]
                    .slots
                    .clone()
                    .find(|&slot| scene.sites[slot].key == *key)
                    .or(scene.find_slot(owner, key))
            });
            let default =
                || UniformSource::Fixed(uniform.default.to_vector().map_or(Vec4::ZERO, |(numbers, _)| numbers.into()));
            slot.map(UniformSource::Slot)
                .or_else(|| UniformSource::built_in(&uniform.name, &pass.inputs, scene))
                .unwrap_or_else(default)
        });
        pass.supplies = supplies.collect();
        self.scene.traits.follows_time |= pass.supplies.iter().any(|supply| supply.follows_time());
        self.scene.traits.follows_pointer |= pass.supplies.iter().any(|supply| supply.follows_pointer());
    }

    /// Its uniforms are still to be supplied. `None`, with a gap, if it cannot be drawn.
    pub(super) fn compile_pass(
        &mut self,
        material: &material::Pass,
        around: &PassScope,
    ) -> Result<Option<Pass>, Error> {
        let Some(name) = material.shader.as_deref() else { return Ok(None) };
        let name = if json::is_listed(name, IMAGE_SHADERS) { "genericimage" } else { name };
        self.programs.pass_count += 1;
        for (what, count, limit) in [
            ("with it the count of effect passes", self.programs.pass_count, limits::PASSES),
            ("with it the count of values in the scene", self.scene.sites.len(), limits::VALUES),
            (
                "its count of constants and combos",
                material.constants.len() + material.combos.len(),
                limits::SHADER_PROPERTIES,
            ),
        ] {
            if count > limit {
                return Err(ErrorKind::limit(what, limit)).in_file(name);
            }
        }
        let Some(found) = self.shader_sources(name) else { return Ok(None) };
        let (sources, notes) = &*found;

        let (mut inputs, mut combos) = ([Input::Nothing; SLOTS], notes.combos.clone());
        for (slot, note) in notes.slots.iter().enumerate() {
            let bound = around.binds.iter().rfind(|bind| bind.0 == slot).map(|bind| bind.1);
            let listed = material.textures.get(slot).and_then(Option::as_deref).filter(|name| !name.is_empty());
            let chosen = match (bound, self.user_texture(material, slot)?) {
                (None, Some(texture)) => Some(Input::Texture(texture)),
                _ => bound.or(listed).map(|name| self.input(name, around)).transpose()?.flatten(),
            };
            if let Some(combo) = note
                .combo
                .clone()
                .filter(|_| chosen.is_some() && (bound.is_some() || listed != note.default.as_deref()))
            {
                combos.insert(combo, 1);
            }
            inputs[slot] = match (chosen, note.default.as_deref()) {
                (Some(chosen), _) => chosen,
                (None, _) if slot == 0 => Input::Current,
                (None, default) => {
                    default.map(|name| self.input(name, around)).transpose()?.flatten().unwrap_or_default()
                }
            };
            if let Input::Texture(texture) = inputs[slot]
                && let TextureData::Tex { tex, .. } = &self.scene.textures[texture].data
                && notes.reads_formats
            {
                combos.insert(format!("TEX{slot}FORMAT"), tex.format_number as i32);
            }
        }
        combos.extend(material.combos.iter().cloned());
        if material.constants.iter().any(|(key, _)| key.to_ascii_lowercase().starts_with("scroll ")) {
            combos.insert("WALLD_SCROLLS".into(), 1);
        }
        if combos.get_mut("LIGHTING").is_some_and(|lighting| std::mem::take(lighting) != 0) {
            self.gaps.add("lights");
        }

        let Some(program) = self.program(name, sources, combos) else { return Ok(None) };
        let sampled = &self.scene.programs[program].slots;
        // What is named and never sampled must not cost a copy of the scene, or keep another layer running.
        for (_, input) in inputs.iter_mut().enumerate().filter(|(slot, _)| !sampled.contains(slot)) {
            *input = if matches!(input, Input::Scene | Input::Layer(_)) { Input::Nothing } else { *input };
        }
        Ok(Some(Pass { program, inputs, supplies: Vec::new(), target: None, blend: blend_of(material, Blend::Opaque) }))
    }

    fn input(&mut self, name: &str, around: &PassScope) -> Result<Option<Input>, Error> {
        let lower = name.to_ascii_lowercase();
        // Old scenes add the ids of the object and the effect to the name of a buffer.
        let is_numbered = |buffer: &Buffer| {
            is_render_target(name) && lower.starts_with(&format!("{}_", buffer.name.to_ascii_lowercase()))
        };
        let buffer = around.buffers.iter().position(|buffer| buffer.name.eq_ignore_ascii_case(name));
        let layer = lower
            .strip_prefix(LAYER_TARGET)
            .and_then(|rest| self.layer_ids.get(&rest.split('_').next()?.parse().ok()?))
            .copied();
        Ok(match (buffer.or(around.buffers.iter().position(is_numbered)), layer, lower.as_str()) {
            (Some(buffer), ..) => Some(Input::Buffer(buffer)),
            (_, Some(layer), _) if Some(layer) != around.layer => Some(Input::Layer(layer)),
            (_, Some(_), _) | (.., "previous") => Some(Input::Previous),
            (.., "_rt_fullframebuffer" | "_rt_mipmappedframebuffer") => Some(Input::Scene),
            // The editor leaves the id of the original in a copy of a layer.
            _ if lower.starts_with(LAYER_TARGET) => Some(Input::Previous),
            // These belong to lighting and 3D.
            _ if is_render_target(name) => None,
            _ => self.straight_texture(name)?.map(Input::Texture),
        })
    }

    fn shader_sources(&mut self, name: &str) -> Option<Arc<(Sources, Notes)>> {
        if !self.programs.sources.contains_key(name) {
            let gathered = self.gather(name).map_err(|error| self.gaps.add(format!("shader: {error}")));
            let noted = gathered.ok().map(|sources| {
                let notes = sources.notes();
                Arc::new((sources, notes))
            });
            self.programs.sources.insert(name.into(), noted);
        }
        self.programs.sources[name].clone()
    }

    fn gather(&self, name: &str) -> Result<Sources, Error> {
        let find = |path: &str| self.package.find(path)?.map(Source::read).transpose();
        let need = |path: &str| find(path)?.ok_or(ErrorKind::broken("it is missing")).in_file(path);
        let (vertex, fragment) = (format!("shaders/{name}.vert"), format!("shaders/{name}.frag"));
        let is_stock = super::STOCK.contains(&fragment) && find(&vertex)?.is_none();
        let stages = [need(if is_stock { STOCK_VERTEX_STAGE } else { &vertex })?, need(&fragment)?];
        Sources::gather(stages, |header| find(&format!("shaders/{header}")))
    }

    fn program(&mut self, name: &str, sources: &Sources, combos: Combos) -> Option<usize> {
        let key = (name.to_owned(), combos);
        if let Some(&known) = self.programs.compiled.get(&key) {
            return known;
        }
        if self.programs.compiled.len() >= limits::PROGRAMS {
            self.gaps.add(format!("the count of effect shaders is over the limit of {}", limits::PROGRAMS));
            return None;
        }
        let compiled = effect::compile(sources, &key.1, self.options.shader_cache.as_deref());
        let index = compiled.map_err(|error| self.gaps.add(format!("shader: {error}"))).ok().map(|program| {
            self.scene.programs.push(program.into());
            self.scene.programs.len() - 1
        });
        *self.programs.compiled.entry(key).or_insert(index)
    }
}
