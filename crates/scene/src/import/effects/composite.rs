//! Imports the last effect of a chain, which draws the layer's image into the frame: on a quad, or on a puppet.

use walld_format::Error;
use walld_format::effect::{BufferDefinition, BufferFormat};
use walld_format::material::MaterialPass;
use walld_format::mdl::Mesh;

use super::inputs::PassScope;
use crate::import::Importer;
use crate::model::enclosing_mask;
use crate::render_state::{Blend, RenderState};
use crate::scene::{Effect, EffectPass, EffectStep, Parts, PassShape};

/// A clipping mask is drawn at the size of the layer's image divided by this.
const MASK_DIVISOR: f32 = 2.0;

/// What the composite pass does, beyond copying the image.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Composite {
    /// A `colorBlendMode` that needs a shader.
    pub blend_mode: Option<i32>,
    pub has_fog: bool,
    pub cuts_out: bool,
    /// The model whose first mesh the image is drawn on.
    pub puppet: Option<usize>,
}

impl Composite {
    fn material(self, extra_combo: Option<&str>) -> MaterialPass {
        let combos = [
            ("BLENDMODE", self.blend_mode.unwrap_or(0)),
            ("FOG", self.has_fog.into()),
            ("WALLD_MESH", self.puppet.is_some().into()),
        ];
        MaterialPass {
            shader: Some(if self == Self::default() { "passthrough" } else { "walld/composite" }.into()),
            combos: combos
                .into_iter()
                .chain(extra_combo.map(|name| (name, 1)))
                .filter(|&(_, value)| value != 0)
                .map(|(name, value)| (name.into(), value))
                .collect(),
            blending: self.cuts_out.then(|| "alphatocoverage".into()),
            ..MaterialPass::default()
        }
    }
}

impl Importer {
    /// A puppet is drawn with `state`. Returns `None`, with a gap, if a shader fails.
    pub(super) fn composite_effect(
        &mut self,
        composite: Composite,
        state: RenderState,
    ) -> Result<Option<Effect>, Error> {
        match composite.puppet {
            Some(model) => self.puppet_effect(composite, model, state),
            None => Ok(self
                .pass_without_slots(&composite.material(None), None, &PassScope::default())?
                .map(Effect::from_pass)),
        }
    }

    /// Draws each clipping mask into a buffer, and then the parts into the frame.
    fn puppet_effect(
        &mut self,
        composite: Composite,
        model: usize,
        state: RenderState,
    ) -> Result<Option<Effect>, Error> {
        let stored = self.scene.models[model].clone();
        let mesh = &stored.meshes[0];
        let buffers: Vec<_> = (0..mesh.masks.len()).map(|mask| mask_buffer(mesh, mask)).collect();
        let scope = |parts, mask: Option<usize>| PassScope {
            buffers: &buffers,
            binds: mask.map(|mask| (1, buffers[mask].name.as_str())).into_iter().collect(),
            shape: PassShape::Mesh { model, mesh: 0, parts },
            ..PassScope::default()
        };
        let mut steps = Vec::new();
        for mask in outermost_first(mesh) {
            let enclosing = enclosing_mask(mesh, mask);
            let material = MaterialPass {
                shader: Some("walld/puppet_mask".into()),
                textures: vec![None, None, Some(mesh.masks[mask].texture.clone())],
                combos: vec![
                    ("INVERTED".into(), mesh.masks[mask].is_inverted.into()),
                    ("ENCLOSED".into(), enclosing.is_some().into()),
                ],
                blending: Some("translucent".into()),
                ..MaterialPass::default()
            };
            let pass = self.pass_without_slots(&material, None, &scope(Parts::Masking(mask), enclosing))?;
            steps.push(Some(EffectStep::Clear { buffer: mask, trigger: None }));
            steps.push(pass.map(|pass| EffectPass { target: Some(mask), ..pass }.into()));
        }
        let unclipped = self.pass_without_slots(&composite.material(None), None, &scope(Parts::Unclipped, None))?;
        steps.push(unclipped.map(|pass| EffectPass { state, ..pass }.into()));
        for (index, mask) in mesh.masks.iter().enumerate() {
            let material = composite.material(Some("WALLD_CLIPPED"));
            let clipped = self.pass_without_slots(&material, None, &scope(Parts::Clipped, Some(index)))?;
            let blend = if mask.is_additive { Blend::Additive } else { Blend::Translucent };
            steps.push(clipped.map(|pass| EffectPass { state: RenderState { blend, ..state }, ..pass }.into()));
        }
        Ok(steps.into_iter().collect::<Option<_>>().map(|steps| Effect { steps, buffers, ..Effect::default() }))
    }
}

fn mask_buffer(mesh: &Mesh, mask: usize) -> BufferDefinition {
    let clear = [f32::from(mesh.masks[mask].is_inverted); 4];
    BufferDefinition { clear, ..BufferDefinition::new(format!("mask{mask}"), MASK_DIVISOR, BufferFormat::R8) }
}

/// Returns the masks in an order in which each follows the one that encloses it.
fn outermost_first(mesh: &Mesh) -> Vec<usize> {
    let enclosing: Vec<_> = (0..mesh.masks.len()).map(|mask| enclosing_mask(mesh, mask)).collect();
    let mut masks: Vec<_> = (0..enclosing.len()).collect();
    // The count is limited, because two masks may enclose each other.
    masks.sort_by_cached_key(|&mask| {
        std::iter::successors(Some(mask), |&mask| enclosing[mask]).take(enclosing.len()).count()
    });
    masks
}
