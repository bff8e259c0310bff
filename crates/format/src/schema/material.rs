//! Reads model and material files. An image object names a model, which names a material, which names textures.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::json;
use walld_base::text;

use super::bound::{self, BoundValue};
use crate::json::{JsonExt, Value};
use crate::shape::{Lint, Object, Shape, Target};

/// The combos of the stock shaders that people write themselves.
const COMMON_COMBOS: [&str; 4] = ["LIGHTING", "REFLECTION", "REFRACT", "CUTOUT"];

#[derive(Debug, Clone, Default)]
pub struct ModelFile {
    pub material: Option<String>,
    pub size: Option<[f32; 2]>,
    pub no_padding: bool,
    pub fullscreen: bool,
    /// Whether the layer's image is the part of the scene behind the layer.
    pub passthrough: bool,
    pub solid: bool,
    /// Whether a layer without a material is hidden by what lies in front of it.
    pub tests_depth: bool,
    /// The path of the `.mdl` file that the image is drawn on.
    pub puppet: Option<String>,
}

pub static MODEL_SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    let mut model = Object::new("model", "in a model")
        .key("material", Shape::text().naming(Target::File), "")
        .key("puppet", Shape::text().naming(Target::File), "A .mdl file with a mesh and bones")
        .key("width", Shape::number(), "")
        .key("height", Shape::number(), "");
    for key in ["nopadding", "fullscreen", "passthrough", "solidlayer", "depthtest"] {
        model = model.key(key, Shape::flag(), "");
    }
    model.ignored("autosize instanced projectlayer cropoffset").shape()
});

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
            tests_depth: flag("depthtest"),
            puppet: value.text("puppet").map(Into::into),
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
    /// This and the next three are `None` if the file does not say.
    pub tests_depth: Option<bool>,
    pub writes_depth: Option<bool>,
    pub writes_alpha: Option<bool>,
    pub culls_back_faces: Option<bool>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum UserTexture {
    /// The key of a user property that names the texture.
    Property(String),
    /// A texture that the desktop supplies, such as `$mediaThumbnail`.
    System(String),
}

pub static MATERIAL_SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    let file =
        Object::new("materialFile", "at the top of a material").key("passes", Shape::list(PASS_SHAPE.clone()), "");
    file.required().open_if(|_| true).shape()
});

pub static PASS_SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    let texture = Shape::scalar("the name of a texture", json!({"type": ["string", "null"]}), Value::is_string);
    let constant =
        Shape::scalar("a number or a vector", json!({"not": {"type": "object"}}), |value| !value.is_object());
    let blending = Shape::one_of("normal translucent additive alphatocoverage disabled", &[("alpha", "translucent")]);
    let switch = || Shape::one_of("enabled disabled", &[]);
    Object::new("material", "in a pass")
        .key("shader", Shape::text(), "")
        .key("textures", Shape::list(texture.naming(Target::Texture)), "")
        .key("usertextures", Shape::list(Shape::any()), "The user properties that replace the textures")
        .key("combos", Shape::map(Shape::number()), "")
        .key("constantshadervalues", Shape::map(bound::shape("bound.constant", constant, None)), "")
        .key("usershadervalues", Shape::map(Shape::text()), "")
        .key("blending", blending, "")
        .key("depthtest", switch(), "")
        .key("depthwrite", switch(), "")
        .key("alphawriting", Shape::one_of("default enabled disabled", &[]), "")
        .key(
            "cullmode",
            Shape::one_of("normal nocull", &[("none", "nocull")]),
            "With normal, only the front of a face shows",
        )
        .ignored("id")
        .shape()
        .check(check_combos)
});

/// A package's own shader may have any combo, so only those of a stock shader are checked.
fn check_combos(pass: &Value, lint: &mut Lint) {
    if !pass.text("shader").is_some_and(|shader| shader.starts_with("generic")) {
        return;
    }
    for (name, _) in pass.field("combos").into_iter().flat_map(JsonExt::members) {
        if let Some(meant) = text::near_miss(name, COMMON_COMBOS).filter(|meant| !meant.eq_ignore_ascii_case(name)) {
            lint.remark_at(
                ["combos".into(), name.into()],
                format!("unknown combo \"{name}\"; did you mean \"{meant}\"?"),
            );
        }
    }
}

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
        let is_other_than = |key, off: &str| value.text(key).map(|word| !word.trim().eq_ignore_ascii_case(off));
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
            blending: value.text("blending").map(|word| word.trim().to_ascii_lowercase()),
            tests_depth: is_other_than("depthtest", "disabled"),
            writes_depth: is_other_than("depthwrite", "disabled"),
            writes_alpha: is_other_than("alphawriting", "disabled"),
            culls_back_faces: is_other_than("cullmode", "nocull"),
        }
    }

    /// Reads the first pass of a material file. No real material has a second.
    pub fn read_material(value: &Value) -> Self {
        value.list("passes").first().map(Self::read).unwrap_or_default()
    }

    /// Returns the value that the material gives a combo, whose name is in upper case.
    pub fn combo(&self, name: &str) -> Option<i32> {
        self.combos.iter().rfind(|(known, _)| known == name).map(|&(_, value)| value)
    }

    /// Returns whether the material is opaque where it is at least half so, and has holes elsewhere.
    pub fn cuts_out(&self) -> bool {
        self.blending.as_deref() == Some("alphatocoverage")
    }

    /// Replaces the textures, combos and constants that `overrides` sets.
    pub fn apply_overrides(&mut self, overrides: &Self) {
        override_slots(&mut self.textures, &overrides.textures);
        override_slots(&mut self.user_textures, &overrides.user_textures);
        override_named(&mut self.combos, &overrides.combos);
        override_named(&mut self.constants, &overrides.constants);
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
