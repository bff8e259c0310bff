//! Turns a material into a [`Pass`]: a compiled shader, its texture inputs, and a source for each uniform.

use glam::Vec4;
use walld_base::limits;
use walld_format::bound::{BoundValue, UserBinding};
use walld_format::json::{self, JsonExt};
use walld_format::material::MaterialPass;
use walld_format::{Error, ErrorKind, InFile};
use walld_shader::effect::{Uniform, Variant, VertexSource};

use super::inputs::PassScope;
use crate::import::Importer;
use crate::import::material::{is_image_shader, state_of};
use crate::render_state::Blend;
use crate::scene::{BuiltInField, EffectPass, NodeId, PassInput, PassShape, Scene, SlotId, UniformSource};

/// A pass, with its steps in the draw lists and its bindings on the GPU.
const PASS_BYTES: u64 = 2048;
/// A row of a pass's uniforms, with its source and its copies in the draw lists and on the GPU.
const UNIFORM_ROW_BYTES: u64 = 128;
/// A shader has room for a multiple of this many bones, so that similar models share it.
const BONE_COUNT_STEP: usize = 32;

/// Each of the methods that return a pass returns `None`, with a gap, if the pass cannot be drawn.
impl Importer {
    /// Imports a pass, and gives `node` a slot for each of its constants, whether or not the pass can be drawn.
    pub fn add_pass(
        &mut self,
        node: NodeId,
        material: &MaterialPass,
        scope: &PassScope,
    ) -> Result<Option<EffectPass>, Error> {
        let Some(mut pass) = self.compile_pass(material, scope)? else {
            self.add_constants(node, &[], material);
            return Ok(None);
        };
        let program = self.scene.programs[pass.program].clone();

        // A constant that the material leaves out still gets a slot with the shader's default, for scripts to set.
        let mut material = material.clone();
        for uniform in &program.uniforms {
            if let Some(key) = &uniform.constant
                && !material.constants.iter().any(|(known, _)| known.eq_ignore_ascii_case(key))
            {
                self.uncharged_bytes += key.len() as u64 + json::measure(&uniform.default);
                material
                    .constants
                    .push((key.clone(), BoundValue { value: uniform.default.clone(), ..Default::default() }));
            }
        }
        self.add_constants(node, &[], &material);

        self.resolve_uniforms(&mut pass, Some(node));
        for (uniform, source) in program.uniforms.iter().zip(&pass.uniform_sources) {
            if let UniformSource::Slot(slot) = *source {
                self.scene.slot_infos[slot].is_angle |= uniform.is_angle;
            }
        }
        Ok(Some(pass))
    }

    /// Gives `node` a slot for each constant of a material, and binds the user properties that set them.
    pub fn add_constants(&mut self, node: NodeId, built_in: &[BuiltInField], material: &MaterialPass) {
        self.add_fields(node, built_in, &material.constants);
        for (property_key, constant_key) in &material.user_constants {
            if let Some(slot) = self.scene.find_slot(node, constant_key) {
                self.bind_property(slot, UserBinding { key: property_key.clone(), condition: None });
            }
        }
    }

    /// Imports a pass that runs one of the stock shaders with its default constants.
    pub fn stock_pass(
        &mut self,
        shader: &str,
        combos: &[(String, i32)],
        scope: &PassScope,
    ) -> Result<Option<EffectPass>, Error> {
        let material = MaterialPass { shader: Some(shader.into()), combos: combos.into(), ..Default::default() };
        self.pass_without_slots(&material, None, scope)
    }

    /// Imports a pass that adds no slots. Its constants come from the slots that `node` has, or else from its shader.
    pub fn pass_without_slots(
        &mut self,
        material: &MaterialPass,
        node: Option<NodeId>,
        scope: &PassScope,
    ) -> Result<Option<EffectPass>, Error> {
        let Some(mut pass) = self.compile_pass(material, scope)? else { return Ok(None) };
        self.resolve_uniforms(&mut pass, node);
        Ok(Some(pass))
    }

    /// Gives each uniform its source: a slot of `node`, or else a built-in value, or else the shader's default.
    fn resolve_uniforms(&mut self, pass: &mut EffectPass, node: Option<NodeId>) {
        let scene = &self.scene;
        let source_of = |uniform: &Uniform| {
            if let Some(node) = node
                && let Some(key) = &uniform.constant
                && let Some(slot) = find_constant_slot(scene, node, key)
            {
                return UniformSource::Slot(slot);
            }
            UniformSource::built_in(&uniform.name, pass, scene).unwrap_or_else(|| {
                UniformSource::Constant(uniform.default.to_vector().map_or(Vec4::ZERO, |(numbers, _)| numbers.into()))
            })
        };
        pass.uniform_sources = scene.programs[pass.program].uniforms.iter().map(source_of).collect();
        self.scene.dependencies.uses_time |= pass.uniform_sources.iter().any(|source| source.uses_time());
        self.scene.dependencies.uses_wall_clock |=
            pass.uniform_sources.iter().any(|source| matches!(source, UniformSource::TimeOfDay));
        self.scene.dependencies.uses_pointer |= pass.uniform_sources.iter().any(|source| source.uses_pointer());
    }

    /// Returns a pass that has its program and its inputs, but no uniform sources yet.
    fn compile_pass(&mut self, material: &MaterialPass, scope: &PassScope) -> Result<Option<EffectPass>, Error> {
        let Some(shader_name) = material.shader.as_deref() else { return Ok(None) };
        let shader_name = if is_image_shader(shader_name) { "genericimage" } else { shader_name };
        self.programs.pass_count += 1;
        self.check_pass_limits(material).in_file(shader_name)?;
        self.charge_growth()?;
        let Some(shader) = self.effect_shader(shader_name) else { return Ok(None) };

        // Later combos overrule earlier ones: the shader's defaults, those that the textures imply, the material's own.
        let mut combos = shader.annotations.combos.clone();
        let mut inputs = self.resolve_inputs(material, &shader.annotations, scope, &mut combos)?;
        combos.extend(material.combos.iter().cloned());
        // Without this combo the stock image shader does not read the time, so a still image is not drawn again.
        if material.constants.iter().any(|(key, _)| key.to_ascii_lowercase().starts_with("scroll ")) {
            combos.insert("WALLD_SCROLLS".into(), 1);
        }
        let state = state_of(material, Blend::Opaque, false, &self.scene);
        self.add_engine_combos(&mut combos, material, state.blend);
        let variant = Variant { combos, vertices: self.vertices_of(scope.shape), cuts_out: material.cuts_out() };
        if variant.cuts_out {
            self.approximations.add("alphatocoverage has hard edges, since walld does not multisample");
        }

        self.uncharged_bytes += PASS_BYTES;
        let Some(program) = self.program(shader_name, &shader.sources, variant) else { return Ok(None) };
        self.uncharged_bytes += self.scene.programs[program].row_count as u64 * UNIFORM_ROW_BYTES;
        // An input that is never sampled must not cost a copy of the framebuffer, or keep another layer running.
        for (texture_slot, input) in inputs.iter_mut().enumerate() {
            let is_sampled = self.scene.programs[program].slots.contains(&texture_slot);
            match *input {
                PassInput::Framebuffer
                | PassInput::Layer(_)
                | PassInput::PlanarReflection
                | PassInput::MipmappedFrame
                    if !is_sampled =>
                {
                    *input = PassInput::Unbound;
                }
                PassInput::PlanarReflection => self.scene.dependencies.has_planar_reflection = true,
                PassInput::Texture(texture) if is_sampled => self.report_if_substituted(texture),
                _ => {}
            }
        }
        Ok(Some(EffectPass {
            program,
            inputs,
            uniform_sources: Vec::new(),
            target: None,
            state,
            shape: scope.shape,
            sampling: None,
        }))
    }

    fn vertices_of(&self, shape: PassShape) -> VertexSource {
        match shape {
            PassShape::Quad => VertexSource::Quad,
            PassShape::Mesh { model, mesh, .. } => VertexSource::Mesh {
                bone_count: self.scene.models[model].bone_count_of(mesh).next_multiple_of(BONE_COUNT_STEP),
            },
            PassShape::Sprites { .. } => VertexSource::Sprites,
        }
    }

    fn check_pass_limits(&self, material: &MaterialPass) -> Result<(), ErrorKind> {
        let check =
            |what: &str, count, limit: usize| if count > limit { Err(ErrorKind::limit(what, limit)) } else { Ok(()) };
        let parameter_count = material.constants.len() + material.combos.len();
        check("with it the count of effect passes", self.programs.pass_count, limits::PASSES)?;
        check("with it the count of values in the scene", self.scene.slot_infos.len(), limits::VALUES)?;
        check("its count of constants and combos", parameter_count, limits::SHADER_PROPERTIES)
    }
}

/// Prefers a slot whose key matches exactly, since the keys of two constants may differ only in case.
fn find_constant_slot(scene: &Scene, node: NodeId, key: &str) -> Option<SlotId> {
    let exact = scene.nodes[node].slots.clone().find(|&slot| scene.slot_infos[slot].key == key);
    exact.or_else(|| scene.find_slot(node, key))
}
