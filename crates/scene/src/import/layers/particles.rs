//! Imports a particle layer: its overrides, its particle file, and that file's children and material.

use glam::Vec3;
use walld_base::limits;
use walld_format::bound::BoundValue;
use walld_format::json::JsonExt;
use walld_format::material::{MATERIAL_SHAPE, MaterialPass};
use walld_format::scene::{Member, Object};
use walld_format::shape::Shape;
use walld_format::{Error, InFile, json};

use crate::import::Importer;
use crate::import::material::{blend_of, enabled_combos, is_combo_on, texture_name};
use crate::particles::{Definition, EmissionMask, ParticleMaterial};
use crate::render_state::Blend;
use crate::scene::{DrawableKind, NodeId, NodeKind, ParticleLayer, override_fields};

pub(super) const PARTICLE_SHADERS: &str = "genericparticle genericropeparticle";
/// The stock shader reads the first five. The textures and the renderer already say what the others would.
const KNOWN_COMBOS: &str = "refract cutout fog lighting doublesidedlighting normalmap spritesheet spritesheetblend \
    thickformat trailrenderer version";
/// The keys of a particle material's constants may have this prefix.
pub(super) const CONSTANT_PREFIX: &str = "ui_editor_properties_";

impl Importer {
    /// Adds the node for a layer's `instanceoverride`.
    pub(super) fn add_particle_overrides(&mut self, layer_node: NodeId, fields: &[(String, BoundValue)]) -> NodeId {
        let node = self.add_child_node(layer_node, NodeKind::ParticleOverrides, "instanceoverride", "");
        self.add_fields(node, &override_fields(), fields);

        node
    }

    /// Returns `None`, with a gap, if the particle file is missing.
    pub(super) fn read_particles(
        &mut self,
        path: &str,
        layer_node: NodeId,
        object: &Object,
    ) -> Result<Option<DrawableKind>, Error> {
        // Scripts can set overrides even if the file has none, so the node must always exist.
        let authored_overrides = self.scene.child_nodes(layer_node, NodeKind::ParticleOverrides).next();
        let overrides = authored_overrides.unwrap_or_else(|| self.add_particle_overrides(layer_node, &[]));
        let Some(definition) = self.particle_definition(path, 0)? else { return Ok(None) };
        let mut particles = ParticleLayer::new(definition, &self.scene, overrides, |key| has_override(object, key));
        let layers_for = |purpose| dependency_ids(object, purpose).filter_map(|id| self.layers_by_id.get(&id).copied());
        particles.image_layer = layers_for("emitterimage").next();
        particles.collision_layers = layers_for("collisionmodel").collect();
        if !particles.collision_layers.is_empty() {
            self.approximations.add("particles collide with a capsule around each bone of a model");
        }
        Ok(Some(DrawableKind::Particles(particles.into())))
    }

    /// Makes the masks for `layerimage` emitters. Every layer must have its texture by now.
    pub fn add_emission_masks(&mut self) -> Result<(), Error> {
        let image_layers: Vec<_> =
            self.scene.particle_layers().filter_map(|(_, particles)| particles.image_layer).collect();
        for layer in image_layers {
            let texture_index = self.scene.layers[layer].texture();
            let Some(texture_index) = texture_index.filter(|&texture| !self.scene.textures[texture].is_external())
            else {
                self.gaps.add("particles that start from a layer with no picture");
                continue;
            };
            if !self.scene.emission_masks.contains_key(&texture_index) {
                let texture = &self.scene.textures[texture_index];
                self.charge(EmissionMask::max_bytes(texture), texture.blob.name())?;
                let mask = EmissionMask::from_texture(texture).in_file(texture.blob.name())?;
                self.scene.emission_masks.insert(texture_index, mask.into());
            }
        }
        Ok(())
    }

    /// Imports a particle file with its children, and returns the index of its definition.
    fn particle_definition(&mut self, path: &str, depth: usize) -> Result<Option<usize>, Error> {
        let key = path.to_ascii_lowercase();
        if let Some(&cached) = self.cache.particle_definitions.get(&key) {
            return Ok(cached);
        }
        if depth >= limits::PARTICLE_DEPTH {
            self.gaps.add(format!("the depth of particle children is over the limit of {}", limits::PARTICLE_DEPTH));
            return Ok(None);
        }
        // The file counts as missing while it is being read, which ends any cycle of children.
        self.cache.particle_definitions.insert(key.clone(), None);
        let Some(json) = self.read_json(path, &Shape::any())? else { return Ok(None) };
        let mut child_error = None;
        let (mut definition, gaps) = Definition::read(&json, self.scene.is_3d, |child_path| {
            self.particle_definition(child_path, depth + 1).unwrap_or_else(|error| {
                child_error = Some(error);
                None
            })
        });
        if let Some(error) = child_error {
            return Err(error);
        }
        for gap in gaps {
            self.gaps.add(gap);
        }
        let material_json =
            json.text("material").map(|path| self.read_json(path, &MATERIAL_SHAPE)).transpose()?.flatten();
        if let Some(material) = material_json.map(|json| MaterialPass::read_material(&json))
            && let Some(converted) = self.convert_particle_material(&material)?
        {
            definition.set_material(converted);
            self.cache.particle_materials.insert(self.scene.particle_definitions.len(), material.into());
        }
        definition.inherit_spectrum_use(&self.scene.particle_definitions);
        self.scene.dependencies.uses_pointer |= definition.uses_pointer();
        self.scene.dependencies.has_trails |= definition.has_trails();

        let definition_index = self.scene.particle_definitions.len();
        self.scene.particle_definitions.push(definition.into());
        self.cache.particle_definitions.insert(key, Some(definition_index));
        Ok(Some(definition_index))
    }

    fn convert_particle_material(&mut self, material: &MaterialPass) -> Result<Option<ParticleMaterial>, Error> {
        // A package's own shader may give a meaning to any combo.
        if material.shader.as_ref().is_none_or(|shader| json::is_listed(shader, PARTICLE_SHADERS)) {
            self.gaps.add_unread_keys(
                "particle combo",
                enabled_combos(material).filter(|name| !json::is_listed(name, KNOWN_COMBOS)),
            );
        }
        let refracts = is_combo_on(material, "REFRACT");
        let has_cutout = is_combo_on(material, "CUTOUT");

        let texture = match self.user_texture(material, 0)? {
            Some(texture) => Some(texture),
            None => self.material_texture(texture_name(material, 0).unwrap_or("util/white"))?,
        };

        let normal_map = match texture_name(material, 1) {
            Some(name) if refracts => self.straight_texture(name)?,
            _ => None,
        };

        for texture in texture.into_iter().chain(normal_map) {
            self.report_if_substituted(texture);
        }
        let constant = |key, default| read_constant(material, key).unwrap_or(default);
        Ok(texture.map(|texture| ParticleMaterial {
            texture,
            sampling: self.scene.textures[texture].sampling,
            blend: blend_of(material, Blend::Translucent),
            overbright: constant("overbright", 1.0),
            refraction: refracts.then(|| (normal_map, constant("refract_amount", 0.05))),
            cutout: has_cutout.then(|| {
                Vec3::new(constant("cutout_start", 0.1), constant("cutout_end", 0.2), constant("cutout_opacity", 1.0))
            }),
        }))
    }
}

fn has_override(object: &Object, wanted_key: &str) -> bool {
    object.members.iter().any(|member| match member {
        Member::ParticleOverrides(fields) => fields.iter().any(|(key, _)| key.eq_ignore_ascii_case(wanted_key)),
        _ => false,
    })
}

/// Returns the ids of the layers that an object depends on for one purpose.
fn dependency_ids(object: &Object, purpose: &str) -> impl Iterator<Item = i64> {
    let dependencies = object.field("dependencies").and_then(|bound| bound.value.as_array()).into_iter().flatten();
    dependencies
        .filter(move |dependency| dependency.text("type") == Some(purpose))
        .filter_map(|dependency| Some(dependency.number("id")? as i64))
}

fn read_constant(material: &MaterialPass, wanted_key: &str) -> Option<f32> {
    let is_wanted = |key: &str| key.trim_start_matches(CONSTANT_PREFIX).eq_ignore_ascii_case(wanted_key);
    let (_, bound) = material.constants.iter().find(|(key, _)| is_wanted(key))?;
    Some(bound.value.to_number()? as f32)
}
