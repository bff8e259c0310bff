//! Imports `.mdl` files, the materials of a 3D model, and the animation layers of a model or a puppet.

use walld_base::limits;
use walld_format::json::{self, JsonExt};
use walld_format::material::{MATERIAL_SHAPE, MaterialPass};
use walld_format::mdl::Mdl;
use walld_format::scene::{AnimationLayerEntry, Object};
use walld_format::{Error, InFile};

use crate::import::Importer;
use crate::import::effects::PassScope;
use crate::import::material::state_of;
use crate::model::Model;
use crate::render_state::Blend;
use crate::scene::{ANIMATION_LAYER_FIELDS, Drawable, EffectPass, Layer, ModelLayer, NodeKind, Parts, PassShape};

/// The stock shaders for models that read their constants by lower-case keys.
const PBR_SHADERS: &str = "generic3 generic4 foliage4 fur4 chroma4";
/// The editor leaves these constants of the older shaders in a material that has changed to a newer one.
const LEFTOVER_CONSTANTS: [&str; 2] = ["Color", "Alpha"];
/// These are drawn as `generic4`, without their sway, fur and tints.
const SIMPLIFIED_SHADERS: &str = "foliage4 fur4 chroma4";
/// A bone in a rig, in the copy that plays ahead and in the draw lists.
const POSED_BONE_BYTES: u64 = 1024;

impl Importer {
    /// Gives a layer the model at `path`. It gets none, with a gap, if the file is missing or unsupported.
    pub(super) fn add_model(&mut self, layer: &mut Layer, path: &str, is_puppet: bool) -> Result<(), Error> {
        let key = (path.to_ascii_lowercase(), is_puppet);
        if !self.cache.models.contains_key(&key) {
            let model = self.read_mdl(path, is_puppet)?;
            self.cache.models.insert(key.clone(), model);
        }
        let Some(model) = self.cache.models[&key] else { return Ok(()) };
        layer.model = Some(ModelLayer { model, animation_layers: Vec::new() });
        let stored = &self.scene.models[model];
        // Each layer has its own copy of the vertices that blend shapes move.
        let shaped_meshes = stored.meshes.iter().filter(|mesh| !mesh.shapes.list.is_empty());
        let shaped_bytes: usize = shaped_meshes.map(|mesh| size_of_val(&mesh.vertices[..])).sum();
        self.charge(POSED_BONE_BYTES * stored.bones.len() as u64 + 2 * shaped_bytes as u64, path)
    }

    fn read_mdl(&mut self, path: &str, is_puppet: bool) -> Result<Option<usize>, Error> {
        let Some(blob) = self.find(path)? else { return Ok(None) };
        let read =
            Mdl::read(&blob.clone().with_cancel(self.scene.cancel.clone()), &self.scene.memory).in_file(blob.name());
        let Some(mdl) = self.gaps.catch_unsupported(read)? else { return Ok(None) };
        if mdl.meshes.is_empty() {
            self.gaps.add_failure(format!("{path} has no mesh"));
            return Ok(None);
        }
        self.report_unsupported_in(&mdl, path);
        let gpu_bytes: usize =
            mdl.meshes.iter().map(|mesh| size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.indices[..])).sum();
        self.charge(gpu_bytes as u64, path)?;
        self.scene.models.push(Model::new(mdl, is_puppet).into());
        Ok(Some(self.scene.models.len() - 1))
    }

    fn report_unsupported_in(&mut self, mdl: &Mdl, path: &str) {
        let gaps = [
            (mdl.skeleton.has_inverse_kinematics, "inverse kinematics"),
            (mdl.skeleton.blend_rule_count > 0, "the blend rules of bones"),
            (mdl.clips.iter().any(|clip| clip.has_root_motion), "root motion"),
        ];
        for (_, feature) in gaps.into_iter().filter(|&(is_used, _)| is_used) {
            self.gaps.add(format!("{feature} in {path}"));
        }
        if mdl.meshes.iter().any(|mesh| mesh.shapes.has_bone_rules) {
            self.approximations.add(format!("the blend shapes of {path} do not fade with the distance from a bone"));
        }
        if mdl.meshes.iter().any(|mesh| mesh.has_dropped_attributes) {
            self.approximations.add(format!("shaders get only one position and two sets of UVs from {path}"));
        }
    }

    /// Each entry gets its node and its slots even if it cannot play, so that its timelines and scripts run.
    pub(super) fn add_animation_layers(&mut self, layer: &mut Layer, entries: &[AnimationLayerEntry]) {
        if entries.len() > limits::ANIMATION_LAYERS {
            self.gaps.add(format!("the count of animation layers is over the limit of {}", limits::ANIMATION_LAYERS));
        }
        for (position, entry) in entries.iter().enumerate().take(limits::ANIMATION_LAYERS) {
            let node = self.add_child_node(
                layer.node,
                NodeKind::AnimationLayer,
                &format!("animationlayers/{position}"),
                &entry.name,
            );
            self.add_fields(node, &ANIMATION_LAYER_FIELDS, &entry.fields);
            let Some(model_layer) = &mut layer.model else { continue };
            let clip =
                self.scene.models[model_layer.model].clips.iter().position(|clip| Some(clip.id) == entry.clip_id);
            model_layer.animation_layers.extend(clip.map(|clip| (node, clip)));
        }
    }

    /// Adds a chain with a pass for each mesh of a 3D model, and sums up their states in `drawable`.
    pub(super) fn add_model_chain(
        &mut self,
        layer: &Layer,
        drawable: &mut Drawable,
        object: &Object,
    ) -> Result<Option<usize>, Error> {
        let Some(&ModelLayer { model, .. }) = layer.model.as_ref() else { return Ok(None) };
        let skin = object.field("skin").and_then(|skin| skin.value.to_number()).unwrap_or(0.0) as usize;
        let mut passes = Vec::new();
        for (mesh, stored) in self.scene.models[model].clone().meshes.iter().enumerate() {
            if let Some(path) = stored.materials.get(skin).or(stored.materials.last()) {
                passes.extend(self.add_mesh_pass(
                    layer,
                    path,
                    PassShape::Mesh { model, mesh, parts: Parts::All },
                    mesh,
                )?);
            }
        }
        passes.sort_by_key(|pass| pass.state.blend != Blend::Opaque);
        drawable.state.blend = passes.first().map(|pass| pass.state.blend).unwrap_or_default();
        drawable.state.depth = passes.iter().map(|pass| pass.state.depth).max().unwrap_or_default();
        Ok(self.add_direct_chain(drawable, passes))
    }

    fn add_mesh_pass(
        &mut self,
        layer: &Layer,
        path: &str,
        shape: PassShape,
        mesh: usize,
    ) -> Result<Option<EffectPass>, Error> {
        let Some(json) = self.read_json(path, &MATERIAL_SHAPE)? else { return Ok(None) };
        let mut material = MaterialPass::read_material(&json);
        let Some(shader) = &material.shader else {
            self.gaps.add_failure(format!("{path} names no shader"));
            return Ok(None);
        };
        if json::is_listed(shader, SIMPLIFIED_SHADERS) {
            self.approximations.add(format!("the shader {shader} is drawn as generic4"));
        }
        if json::is_listed(shader, PBR_SHADERS) {
            material.constants.retain(|(key, _)| !LEFTOVER_CONSTANTS.contains(&key.as_str()));
        }
        let node = self.add_child_node(layer.node, NodeKind::Material, &format!("materials/{mesh}"), "");
        let pass = self.add_pass(node, &material, &PassScope::of_material(self.scene.nodes[node].layer, shape))?;
        Ok(pass.map(|pass| EffectPass { state: state_of(&material, Blend::Opaque, true, &self.scene), ..pass }))
    }
}
