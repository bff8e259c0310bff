//! Particle files, their children and their materials.

use std::collections::hash_map::Entry;

use glam::Vec3;
use walld_base::limits;
use walld_format::bound::BoundValue;
use walld_format::json::{JsonExt, Value};
use walld_format::material::Pass;
use walld_format::scene::{Member, Object};
use walld_format::{Error, InFile, json};

use super::Importer;
use super::surface::blend_of;
use crate::particles::{Definition, Material, OVERRIDES, POINT_OVERRIDES, ParticleLayer, Stencil};
use crate::{Blend, DrawableKind, Kind, NodeId, NodeKind};

/// The sheet and the trail are told by other fields.
const READ_COMBOS: &str = "refract cutout spritesheet spritesheetblend thickformat trailrenderer fog version";
const CONSTANT_PREFIX: &str = "ui_editor_properties_";

impl Importer {
    pub(super) fn add_particle_overrides(&mut self, layer: NodeId, fields: &[(String, BoundValue)]) -> NodeId {
        let part = self.add_part(layer, NodeKind::ParticleOverrides, "instanceoverride", "");
        let standard = OVERRIDES.map(|key| (key, Kind::Numbers(1), 1.0));
        let points = POINT_OVERRIDES.map(|key| (key, Kind::Numbers(3), 0.0));
        self.add_fields(part, &[&standard[..], &[("colorn", Kind::Numbers(3), 1.0)], &points].concat(), fields);
        let is_read = |key: &str| {
            let stem = key.trim_end_matches(|letter: char| letter.is_ascii_digit());
            OVERRIDES.contains(&key) || json::is_listed(stem, "id color colorn controlpoint controlpointangle")
        };
        self.gaps.add_keys(
            "instanceoverride",
            fields.iter().map(|(key, _)| key.to_ascii_lowercase()).filter(|key| !is_read(key)),
        );
        part
    }

    pub(super) fn read_particles(
        &mut self,
        path: &str,
        layer: NodeId,
        object: &Object,
    ) -> Result<Option<DrawableKind>, Error> {
        let stated = self.scene.parts(layer, NodeKind::ParticleOverrides).next();
        let overrides = stated.unwrap_or_else(|| self.add_particle_overrides(layer, &[]));
        let states = |wanted: &str| {
            object.members.iter().any(|member| {
            matches!(member, Member::ParticleOverrides(fields) if fields.iter().any(|(key, _)| key.eq_ignore_ascii_case(wanted)))
        })
        };
        let definition = self.particle_file(path, 0)?;
        let Some(definition) = definition else { return Ok(None) };
        let mut particles = ParticleLayer::new(definition, &self.scene, overrides, states);
        let mut needs = object.field("dependencies").and_then(|needs| needs.value.as_array()).into_iter().flatten();
        let image = needs.find(|need| need.text("type") == Some("emitterimage")).and_then(|need| need.number("id"));
        particles.image_layer = image.and_then(|id| self.layer_ids.get(&(id as i64)).copied());
        Ok(Some(DrawableKind::Particles(particles.into())))
    }

    /// Call once every layer has its texture.
    pub(super) fn cut_stencils(&mut self) -> Result<(), Error> {
        let layers: Vec<_> = self.scene.particle_layers().filter_map(|(_, particles)| particles.image_layer).collect();
        for layer in layers {
            let Some(index) = self.scene.layers[layer].texture().filter(|&index| !self.scene.textures[index].is_live())
            else {
                self.gaps.add("particles that start from a layer with no picture");
                continue;
            };
            if let Entry::Vacant(vacant) = self.scene.stencils.entry(index) {
                let texture = &self.scene.textures[index];
                vacant.insert(Stencil::cut(texture).in_file(texture.blob.name())?.into());
            }
        }
        Ok(())
    }

    fn particle_file(&mut self, path: &str, depth: usize) -> Result<Option<usize>, Error> {
        let key = path.to_ascii_lowercase();
        if let Some(&known) = self.particle_files.get(&key) {
            return Ok(known);
        }
        if depth >= limits::PARTICLE_DEPTH {
            self.gaps.add(format!("the depth of particle children is over the limit of {}", limits::PARTICLE_DEPTH));
            return Ok(None);
        }
        // Until it is read it counts as missing, which ends a cycle.
        self.particle_files.insert(key.clone(), None);
        let Some(value) = self.read_json(path)? else { return Ok(None) };
        let mut failure = Ok(());
        let child =
            |path: &str| self.particle_file(path, depth + 1).map_err(|error| failure = Err(error)).ok().flatten();
        let (mut definition, gaps) = Definition::read(&value, child);
        failure?;
        gaps.into_iter().for_each(|gap| self.gaps.add(gap));
        definition.material = value.text("material").map(|path| self.particle_material(path)).transpose()?.flatten();
        definition.listen_with_children(&self.scene.particles);
        self.scene.traits.follows_pointer |= definition.follows_cursor();
        self.scene.particles.push(definition.into());
        Ok(*self.particle_files.entry(key).insert_entry(Some(self.scene.particles.len() - 1)).get())
    }

    fn particle_material(&mut self, path: &str) -> Result<Option<Material>, Error> {
        let Some(pass) = self.read_json(path)?.map(|value| Pass::read_material(&value)) else { return Ok(None) };
        if let Some(shader) =
            pass.shader.as_ref().filter(|shader| !json::is_listed(shader, "genericparticle genericropeparticle"))
        {
            self.gaps.add(format!("particle shader: {shader}"));
        }
        let combos = || pass.combos.iter().filter(|(_, value)| *value != 0).map(|(name, _)| name);
        self.gaps.add_keys("particle combo", combos().filter(|name| !json::is_listed(name, READ_COMBOS)));
        let constant = |key: &str, default: f32| {
            let found = pass
                .constants
                .iter()
                .find(|(name, _)| name.trim_start_matches(CONSTANT_PREFIX).eq_ignore_ascii_case(key));
            found.map(|(_, bound)| &bound.value).and_then(Value::to_number).map_or(default, |number| number as f32)
        };
        let is_on = |combo: &str| combos().any(|name| name == combo);
        let named = |slot: usize| pass.textures.get(slot).and_then(Option::as_deref);

        let texture = match self.user_texture(&pass, 0)? {
            None => self.named_texture(named(0).unwrap_or("util/white"))?,
            chosen => chosen,
        };
        if texture.is_some_and(|texture| self.scene.textures[texture].is_live()) {
            self.gaps.add("a video or a cover on particles");
        }
        let normals =
            named(1).filter(|_| is_on("REFRACT")).map(|name| self.straight_texture(name)).transpose()?.flatten();
        Ok(texture.map(|texture| Material {
            texture,
            sampling: self.scene.textures[texture].sampling,
            blend: blend_of(&pass, Blend::Translucent),
            overbright: constant("overbright", 1.0),
            refraction: is_on("REFRACT").then(|| (normals, constant("refract_amount", 0.05))),
            cutout: is_on("CUTOUT").then(|| {
                Vec3::new(constant("cutout_start", 0.1), constant("cutout_end", 0.2), constant("cutout_opacity", 1.0))
            }),
        }))
    }
}
