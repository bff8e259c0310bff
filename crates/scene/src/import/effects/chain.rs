//! Assembles effects into chains, and orders the layers whose chains sample each other.

use walld_format::Error;

use super::composite::Composite;
use crate::import::Importer;
use crate::render_state::{Blend, Cull, RenderState, Sampling};
use crate::scene::{Drawable, DrawableKind, Effect, EffectChain, EffectPass, Layer, PassInput, Scene};

const BLOOM_EFFECT: &str = "effects/walld/bloom.json";
const HDR_BLOOM_EFFECT: &str = "effects/walld/hdr_bloom.json";
/// How far bloom spreads a pixel: six taps that lie 8 pixels apart, plus the filtering on the way down and up.
const BLOOM_RADIUS: u32 = 80;
/// A blend mode samples only the pixel that it writes.
const BLEND_MODE_RADIUS: u32 = 1;

/// One entry of the stack with which the sampled layers are sorted.
enum Visit {
    Enter(usize),
    /// All layers that this layer samples are in the list by the time this is popped.
    Leave(usize),
}

impl Importer {
    /// Adds a chain of `effects` and a composite pass, and returns its index.
    pub fn add_chain(
        &mut self,
        drawable: &Drawable,
        mut effects: Vec<Effect>,
        composite: Composite,
    ) -> Result<Option<usize>, Error> {
        // The shader of a blend mode does the blending itself, except that the parts of a puppet lie over each other.
        let blend = match (composite.blend_mode, composite.puppet) {
            (None, _) => drawable.state.blend,
            (Some(_), None) => Blend::Opaque,
            (Some(_), Some(_)) => Blend::Translucent,
        };
        let state = RenderState { blend, ..drawable.state };
        let Some(last_effect) = self.composite_effect(composite, state)? else { return Ok(None) };
        let samples_anywhere =
            matches!(drawable.kind, DrawableKind::Framebuffer) || effects.iter().any(reads_framebuffer);
        effects.push(last_effect);
        let chain = EffectChain {
            needs_composite_pass: composite != Composite::default(),
            sample_radius: (!samples_anywhere).then_some(BLEND_MODE_RADIUS),
            ..self.new_chain(effects, state, drawable.sampling)
        };
        self.scene.chains.push(chain);
        Ok(Some(self.scene.chains.len() - 1))
    }

    /// Adds a chain whose passes draw the layer's materials directly into the frame. Returns `None` if there is no pass.
    pub fn add_direct_chain(&mut self, drawable: &Drawable, passes: Vec<EffectPass>) -> Option<usize> {
        let effect = Some(Effect { is_material: true, ..Effect::from_passes(passes) })
            .filter(|effect| !effect.steps.is_empty())?;
        self.scene.chains.push(self.new_chain(vec![effect], drawable.state, drawable.sampling));
        Some(self.scene.chains.len() - 1)
    }

    fn new_chain(&self, effects: Vec<Effect>, state: RenderState, sampling: Sampling) -> EffectChain {
        let programs = || effects.iter().flat_map(Effect::passes).map(|pass| &self.scene.programs[pass.program]);
        let may_discard = programs().any(|program| {
            let [_, fragment_source] = &program.wgsl;
            fragment_source.contains("discard")
        });
        EffectChain {
            needs_composite_pass: true,
            // A quad that turns its back to the camera never enters the draw list.
            state: RenderState { cull: Cull::None, ..state },
            sampling,
            can_downscale: !sampling.nearest
                && !effects.iter().any(Effect::has_feedback)
                && !programs().any(|program| program.reads_pixel_position),
            is_sampled: false,
            is_opaque: state.blend == Blend::Opaque && !may_discard,
            sample_radius: None,
            effects: effects.into(),
        }
    }

    pub fn add_bloom(&mut self) -> Result<(), Error> {
        let (path, radius) =
            if self.scene.lighting.is_hdr { (HDR_BLOOM_EFFECT, None) } else { (BLOOM_EFFECT, Some(BLOOM_RADIUS)) };
        let Some(effect) = self.read_effect(path, None)? else { return Ok(()) };
        let drawable =
            Drawable { state: Blend::Opaque.into(), sampling: Sampling::LINEAR_CLAMP, ..Drawable::default() };
        self.scene.bloom_chain = self.add_chain(&drawable, vec![effect], Composite::default())?;
        if let Some(chain) = self.scene.bloom_chain {
            self.scene.chains[chain].sample_radius = radius;
        }
        Ok(())
    }

    /// Lists the layers that effects sample, each after those that it samples itself, and makes them keep their image.
    pub fn link_sampled_layers(&mut self) -> Result<(), Error> {
        let sources: Vec<_> = self.scene.layers.iter().map(|layer| layers_sampled_by(&self.scene, layer)).collect();
        self.scene.sampled_layers.clear();
        let mut stack: Vec<_> = sources.iter().flatten().copied().map(Visit::Enter).collect();
        let mut is_entered = vec![false; sources.len()];
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(layer) if is_entered[layer] => {}
                Visit::Enter(layer) => {
                    is_entered[layer] = true;
                    stack.push(Visit::Leave(layer));
                    stack.extend(sources[layer].iter().copied().map(Visit::Enter));
                }
                Visit::Leave(layer) => self.mark_sampled(layer)?,
            }
        }
        Ok(())
    }

    /// Only a chain keeps a layer's image, so a layer without one gets a chain without effects.
    fn mark_sampled(&mut self, layer: usize) -> Result<(), Error> {
        let drawable = self.scene.layers[layer].drawable.clone().filter(|drawable| drawable.kind.has_image());
        if self.scene.layers[layer].chain.is_none()
            && let Some(drawable) = &drawable
        {
            self.scene.layers[layer].chain = self.add_chain(drawable, Vec::new(), Composite::default())?;
        }
        if let Some(chain) = drawable.and(self.scene.layers[layer].chain) {
            self.scene.chains[chain].needs_composite_pass = true;
            self.scene.chains[chain].is_sampled = true;
            self.scene.sampled_layers.push(layer);
        } else {
            self.gaps.add(format!("an effect reads objects/{}, which has no image", self.scene.layers[layer].id));
        }
        Ok(())
    }
}

fn reads_framebuffer(effect: &Effect) -> bool {
    effect.passes().any(|pass| pass.inputs.contains(&PassInput::Framebuffer))
}

fn layers_sampled_by(scene: &Scene, layer: &Layer) -> Vec<usize> {
    let Some(chain) = layer.chain else { return Vec::new() };
    let inputs = scene.chains[chain].effects.iter().flat_map(Effect::passes).flat_map(|pass| pass.inputs);
    inputs.filter_map(|input| if let PassInput::Layer(source) = input { Some(source) } else { None }).collect()
}
