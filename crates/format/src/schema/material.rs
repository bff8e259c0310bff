//! Reads model and material files. An image object names a model, which names a material, which names textures.

use std::collections::HashSet;

use super::bound::{self, BoundValue};
use crate::json::{self, JsonExt, Value};

#[derive(Debug, Clone, Default)]
pub struct ModelFile {
    pub material: Option<String>,
    pub size: Option<[f32; 2]>,
    pub no_padding: bool,
    pub fullscreen: bool,
    /// Whether the layer's image is the part of the scene behind the layer.
    pub passthrough: bool,
    pub solid: bool,
    pub puppet: bool,
    pub unknown_keys: Vec<String>,
}

const MODEL_KEYS: &str = "material width height nopadding fullscreen passthrough solidlayer puppet \
    autosize instanced projectlayer cropoffset";

impl ModelFile {
    pub fn read(value: &Value) -> Self {
        let flag = |key| value.flag(key).unwrap_or(false);
        Self {
            material: value.text("material").map(Into::into),
            size: value.number("width").zip(value.number("height")).map(|(w, h)| [w as f32, h as f32]),
            no_padding: flag("nopadding"),
            fullscreen: flag("fullscreen"),
            passthrough: flag("passthrough"),
            solid: flag("solidlayer"),
            puppet: value.field("puppet").is_some(),
            unknown_keys: json::unknown_keys(value, MODEL_KEYS).map(Into::into).collect(),
        }
    }
}

/// A material's pass, or the overrides that an object or effect applies to one.
#[derive(Debug, Clone, Default)]
pub struct MaterialPass {
    pub shader: Option<String>,
    /// The names of textures, indexed by slot.
    pub textures: Vec<Option<String>>,
    /// Replacements for `textures`, indexed by slot.
    pub user_textures: Vec<Option<UserTexture>>,
    /// The combos' names, in upper case, and their values.
    pub combos: Vec<(String, i32)>,
    pub constants: Vec<(String, BoundValue)>,
    /// Pairs of a user property's key and the constant that the property sets.
    pub user_constants: Vec<(String, String)>,
    pub blending: Option<String>,
    pub unknown_keys: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum UserTexture {
    /// The key of a user property that names the texture.
    Property(String),
    /// A texture that the desktop supplies, such as `$mediaThumbnail`.
    System(String),
}

/// The last five keys are accepted but ignored, as they rarely matter to a flat quad drawn straight into the scene.
const PASS_KEYS: &str = "shader textures usertextures combos constantshadervalues usershadervalues blending \
    id depthtest depthwrite cullmode alphawriting";

impl MaterialPass {
    pub fn read(value: &Value) -> Self {
        let members = |key| value.field(key).into_iter().flat_map(JsonExt::members);
        let user_texture = |slot: &Value| match slot.as_str() {
            Some(key) => Some(UserTexture::Property(key.into())),
            None if slot.text("type") == Some("system") => {
                slot.text("name").map(|name| UserTexture::System(name.into()))
            }
            None => slot.text("name").map(|key| UserTexture::Property(key.into())),
        };
        Self {
            shader: value.text("shader").map(str::to_ascii_lowercase),
            textures: value.list("textures").iter().map(|name| name.as_str().map(Into::into)).collect(),
            user_textures: value.list("usertextures").iter().map(user_texture).collect(),
            combos: members("combos")
                .filter_map(|(name, value)| Some((name.to_ascii_uppercase(), value.to_number()? as i32)))
                .collect(),
            constants: bound::read_all(value.field("constantshadervalues")),
            user_constants: members("usershadervalues")
                .filter_map(|(key, constant)| Some((key.into(), constant.as_str()?.into())))
                .collect(),
            blending: value.text("blending").map(str::to_ascii_lowercase),
            unknown_keys: json::unknown_keys(value, PASS_KEYS).map(Into::into).collect(),
        }
    }

    /// Reads the first pass of a material file. No real material has a second.
    pub fn read_material(value: &Value) -> Self {
        value.list("passes").first().map(Self::read).unwrap_or_default()
    }

    /// Replaces the textures, combos and constants that `overrides` sets.
    pub fn apply_overrides(&mut self, overrides: &Self) {
        override_slots(&mut self.textures, &overrides.textures);
        override_slots(&mut self.user_textures, &overrides.user_textures);
        override_named(&mut self.combos, &overrides.combos);
        override_named(&mut self.constants, &overrides.constants);
        self.unknown_keys.extend_from_slice(&overrides.unknown_keys);
    }
}

fn override_slots<T: Clone>(slots: &mut Vec<Option<T>>, overrides: &[Option<T>]) {
    slots.resize(slots.len().max(overrides.len()), None);
    for (slot, value) in slots.iter_mut().zip(overrides).filter(|(_, value)| value.is_some()) {
        slot.clone_from(value);
    }
}

fn override_named<T: Clone>(entries: &mut Vec<(String, T)>, overrides: &[(String, T)]) {
    let replaced: HashSet<_> = overrides.iter().map(|(name, _)| name).collect();
    entries.retain(|(name, _)| !replaced.contains(name));
    entries.extend_from_slice(overrides);
}
