//! Resolves the names in a pass's texture slots to textures, buffers and other layers.

use walld_format::Error;
use walld_format::effect::BufferDefinition;
use walld_format::material::MaterialPass;
use walld_shader::effect::{Annotations, Combos, TEXTURE_SLOTS};

use crate::import::Importer;
use crate::import::material::{is_render_target, texture_name};
use crate::scene::{PassInput, PassShape};
use crate::texture::TextureData;

/// A name with this prefix, followed by the id of a layer, stands for that layer's image.
const LAYER_IMAGE_PREFIX: &str = "_rt_imagelayercomposite_";

/// What a pass draws, and what the names in its texture slots can refer to.
#[derive(Default)]
pub struct PassScope<'a> {
    /// The layer that the pass belongs to.
    pub layer: Option<usize>,
    /// The buffers of the effect that the pass belongs to.
    pub buffers: &'a [BufferDefinition],
    /// The names that the effect binds to texture slots, as `(texture slot, name)`. They overrule the material's.
    pub binds: Vec<(usize, &'a str)>,
    pub shape: PassShape,
    /// Whether the pass is a layer's own material, and not one of an effect.
    pub is_material: bool,
}

impl Importer {
    /// Resolves every texture slot of a pass, and adds to `combos` those that depend on what is bound.
    pub(super) fn resolve_inputs(
        &mut self,
        material: &MaterialPass,
        annotations: &Annotations,
        scope: &PassScope,
        combos: &mut Combos,
    ) -> Result<[PassInput; TEXTURE_SLOTS], Error> {
        let mut inputs = [PassInput::Unbound; TEXTURE_SLOTS];
        for (texture_slot, annotation) in annotations.slots.iter().enumerate() {
            let effect_name = scope.binds.iter().rfind(|(slot, _)| *slot == texture_slot).map(|&(_, name)| name);
            let material_name = texture_name(material, texture_slot).filter(|name| !name.is_empty());
            let default_name = annotation.default.as_deref();

            let user_texture = self.user_texture(material, texture_slot)?;
            let chosen = match (effect_name, user_texture, material_name) {
                (Some(name), _, _) | (None, None, Some(name)) => self.resolve_input(name, scope)?,
                (None, Some(texture), _) => Some(PassInput::Texture(texture)),
                (None, None, None) => None,
            };

            // A sampler may name a combo that is switched on when it is given something other than its default.
            if let Some(combo) = &annotation.combo
                && chosen.is_some()
                && (effect_name.is_some() || material_name != default_name)
            {
                combos.insert(combo.clone(), 1);
            }

            let input = match (chosen, default_name) {
                (Some(chosen), _) => chosen,
                (None, _) if texture_slot == 0 && !(scope.is_material && default_name.is_some()) => PassInput::Current,
                (None, Some(name)) => self.resolve_input(name, scope)?.unwrap_or(PassInput::Unbound),
                (None, None) => PassInput::Unbound,
            };
            if let PassInput::Texture(texture) = input
                && let TextureData::Tex { tex, .. } = &self.scene.textures[texture].data
            {
                if annotations.reads_formats {
                    combos.insert(format!("TEX{texture_slot}FORMAT"), tex.format_number as i32);
                }
                let channels = annotation.channel_combos.iter().zip(tex.painted_channels);
                combos.extend(
                    channels.filter_map(|(combo, is_painted)| Some((combo.clone().filter(|_| is_painted)?, 1))),
                );
            }
            inputs[texture_slot] = input;
        }
        Ok(inputs)
    }

    /// Returns `None` if the name refers to nothing that walld has.
    fn resolve_input(&mut self, name: &str, scope: &PassScope) -> Result<Option<PassInput>, Error> {
        if let Some(buffer) = scope.find_buffer(name) {
            return Ok(Some(PassInput::Buffer(buffer)));
        }
        let lowercase = name.to_ascii_lowercase();
        if let Some(suffix) = lowercase.strip_prefix(LAYER_IMAGE_PREFIX) {
            let id = suffix.split('_').next().and_then(|id| id.parse().ok());
            return Ok(Some(match id.and_then(|id| self.layers_by_id.get(&id)) {
                Some(&layer) if Some(layer) != scope.layer => PassInput::Layer(layer),
                // An unknown id also means the pass's own layer: the editor leaves the original's id in a copied layer.
                _ => PassInput::Previous,
            }));
        }
        Ok(match lowercase.as_str() {
            "previous" => Some(PassInput::Previous),
            "_rt_reflection" => Some(PassInput::PlanarReflection),
            "_rt_mipmappedframebuffer" if scope.is_material => Some(PassInput::MipmappedFrame),
            "_alias_lightcookie" => match self.scene.lighting.cookie.clone() {
                Some(cookie) => self.straight_texture(&cookie)?.map(PassInput::Texture),
                None => None,
            },
            "_rt_fullframebuffer" | "_rt_mipmappedframebuffer" => Some(PassInput::Framebuffer),
            // The other render targets hold shadows.
            _ if is_render_target(name) => None,
            _ => self.straight_texture(name)?.map(PassInput::Texture),
        })
    }
}

impl PassScope<'_> {
    /// Returns the scope of a layer's own material.
    pub fn of_material(layer: Option<usize>, shape: PassShape) -> Self {
        Self { layer, shape, is_material: true, ..Self::default() }
    }

    fn find_buffer(&self, name: &str) -> Option<usize> {
        // Old scenes append the ids of the object and the effect to the name of a buffer.
        let matches_with_ids = |buffer: &BufferDefinition| {
            let prefix = format!("{}_", buffer.name.to_ascii_lowercase());
            is_render_target(name) && name.to_ascii_lowercase().starts_with(&prefix)
        };
        let exact = self.buffers.iter().position(|buffer| buffer.name.eq_ignore_ascii_case(name));
        exact.or_else(|| self.buffers.iter().position(matches_with_ids))
    }
}
