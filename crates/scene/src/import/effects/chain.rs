//! Assembles effects into chains, and orders the layers whose chains sample each other.

use walld_format::Error;

use super::inputs::PassScope;
use crate::import::Importer;
use crate::render_state::{Blend, Sampling};
use crate::scene::{Drawable, DrawableKind, Effect, EffectChain, Layer, PassInput, Scene};

const BLOOM_EFFECT: &str = "effects/walld/bloom.json";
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
    /// Adds a chain of `effects` and a composite pass, and returns its index. `blend_mode` is a `colorBlendMode`.
    pub fn add_chain(
        &mut self,
        drawable: &Drawable,
        mut effects: Vec<Effect>,
        blend_mode: Option<i32>,
    ) -> Result<Option<usize>, Error> {
        if matches!(drawable.kind, DrawableKind::Shader(_) | DrawableKind::Particles(_)) {
            if !effects.is_empty() || blend_mode.is_some() {
                self.gaps.add("effects and blend modes on a shader or particle layer");
            }
            return Ok(None);
        }
        let composite_pass = match blend_mode {
            Some(mode) => self.stock_pass("walld/blend", &[("BLENDMODE".into(), mode)], &PassScope::default())?,
            None => self.stock_pass("passthrough", &[], &PassScope::default())?,
        };
        let Some(composite_pass) = composite_pass else { return Ok(None) };
        effects.push(Effect::from_pass(composite_pass));
        // The shader of a blend mode does the blending itself.
        let blend = if blend_mode.is_some() { Blend::Opaque } else { drawable.blend };

        let passes = || effects.iter().flat_map(Effect::passes);
        let programs = || passes().map(|pass| &self.scene.programs[pass.program]);
        let may_discard = programs().any(|program| {
            let [_, fragment_source] = &program.wgsl;
            fragment_source.contains("discard")
        });
        let can_downscale = !drawable.sampling.nearest
            && !effects.iter().any(Effect::has_feedback)
            && !programs().any(|program| program.reads_pixel_position);
        // Any pass but the composite pass may sample the framebuffer at any position.
        let samples_anywhere = matches!(drawable.kind, DrawableKind::Framebuffer)
            || passes().rev().skip(1).any(|pass| pass.inputs.contains(&PassInput::Framebuffer));

        self.scene.chains.push(EffectChain {
            effects: effects.into(),
            needs_composite_pass: blend_mode.is_some(),
            blend,
            sampling: drawable.sampling,
            can_downscale,
            is_sampled: false,
            is_opaque: blend == Blend::Opaque && !may_discard,
            sample_radius: if samples_anywhere { None } else { Some(BLEND_MODE_RADIUS) },
        });
        Ok(Some(self.scene.chains.len() - 1))
    }

    pub fn add_bloom(&mut self) -> Result<(), Error> {
        let Some(effect) = self.read_effect(BLOOM_EFFECT, None)? else { return Ok(()) };
        let drawable = Drawable { blend: Blend::Opaque, sampling: Sampling::LINEAR_CLAMP, ..Drawable::default() };
        self.scene.bloom_chain = self.add_chain(&drawable, vec![effect], None)?;
        if let Some(chain) = self.scene.bloom_chain {
            self.scene.chains[chain].sample_radius = Some(BLOOM_RADIUS);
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
        if self.scene.layers[layer].chain.is_none()
            && let Some(drawable) = self.scene.layers[layer].drawable.clone()
        {
            self.scene.layers[layer].chain = self.add_chain(&drawable, Vec::new(), None)?;
        }
        if let Some(chain) = self.scene.layers[layer].chain {
            self.scene.chains[chain].needs_composite_pass = true;
            self.scene.chains[chain].is_sampled = true;
            self.scene.sampled_layers.push(layer);
        } else {
            self.gaps.add(format!("an effect reads objects/{}, which has no image", self.scene.layers[layer].id));
        }
        Ok(())
    }
}

fn layers_sampled_by(scene: &Scene, layer: &Layer) -> Vec<usize> {
    let Some(chain) = layer.chain else { return Vec::new() };
    let inputs = scene.chains[chain].effects.iter().flat_map(Effect::passes).flat_map(|pass| pass.inputs);
    inputs.filter_map(|input| if let PassInput::Layer(source) = input { Some(source) } else { None }).collect()
}
