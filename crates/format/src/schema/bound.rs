//! Reads a field of a scene: a literal, or an object that binds it to a user property, timeline or script.

use std::sync::Arc;

use super::animation::{self, Animation};
use crate::json::{JsonExt, Value};
use crate::shape::{Object, Shape, Target};

/// The values that a field gives to the properties that its script declares.
pub type ScriptProperties = Arc<[(String, BoundValue)]>;

#[derive(Debug, Clone, Default)]
pub struct BoundValue {
    /// The saved value, or `Null` if the binding has none.
    pub value: Value,
    pub user: Option<UserBinding>,
    pub animation: Option<Box<Animation>>,
    /// The source code of a SceneScript.
    pub script: Option<Arc<str>>,
    pub script_properties: ScriptProperties,
    /// The path of a Lua script.
    pub lua: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct UserBinding {
    pub key: String,
    /// If this is set, the bound value is a boolean that says whether the property equals it.
    pub condition: Option<String>,
}

impl UserBinding {
    /// Reads `"key"` or `{"name": "key", "condition": "2"}`.
    pub fn read(value: &Value) -> Option<Self> {
        let key = value.as_str().or_else(|| value.text("name"))?;
        Some(Self { key: key.into(), condition: value.field("condition").and_then(JsonExt::to_text) })
    }
}

impl BoundValue {
    pub fn read(value: &Value) -> Self {
        if !value.is_object() {
            return Self { value: value.clone(), ..Self::default() };
        }
        let text = |key| value.text(key).filter(|text| !text.trim().is_empty());
        Self {
            value: value.field("value").cloned().unwrap_or_default(),
            user: value.field("user").and_then(UserBinding::read),
            animation: value.field("animation").map(|animation| Animation::read(animation).into()),
            script: text("script").map(Into::into),
            script_properties: read_all(value.field("scriptproperties")).into(),
            lua: text("lua").map(Into::into),
        }
    }

    /// Returns whether anything can change the value while the scene plays.
    pub fn is_dynamic(&self) -> bool {
        self.user.is_some() || self.animation.is_some() || self.script.is_some() || self.lua.is_some()
    }
}

/// Reads the members of an object as bound values, in file order.
pub(super) fn read_all(object: Option<&Value>) -> Vec<(String, BoundValue)> {
    object.into_iter().flat_map(JsonExt::members).map(|(key, value)| (key.into(), BoundValue::read(value))).collect()
}

/// Returns the shape of a value that is either `plain` or bound.
///
/// `id` names the kind of value. `components` is how many numbers it has, if that is known, and 0 for any other value.
pub fn shape(id: &str, plain: Shape, components: Option<usize>) -> Shape {
    let key = Shape::text().naming(Target::Property);
    let comparison = Object::new("user", "in a \"user\"")
        .key("name", key.clone(), "The key of a user property")
        .required()
        .key("condition", Shape::label(), "The value is whether the property equals this");
    let bound = Object::new(id, "in a bound value")
        .key("value", plain.clone(), "The authored value")
        .mistaken_as("default")
        .key("user", Shape::either([comparison.shape(), key]), "The key of a user property")
        .mistaken_as("property")
        .key("animation", animation::SHAPE.clone(), "A timeline")
        .mistaken_as("timeline")
        .key("lua", Shape::text().naming(Target::Script), "The path of a Lua script")
        .key("script", Shape::text(), "The source of a SceneScript")
        .key("scriptproperties", Shape::map(Shape::any()), "The script's settings")
        .shape()
        .check(move |bound, lint| {
            if let Some(path) = bound.text("script").filter(|source| source.ends_with(".lua") && !source.contains('\n'))
            {
                lint.remark_at(["script".into()], format!("script holds JavaScript itself; write \"lua\": \"{path}\""));
            }
            let Some(animation) = bound.field("animation") else { return };
            if let Some(count) = components {
                animation::check_components(animation, count, lint);
            }
            if animation.flag("relative") == Some(true) && bound.field("value").is_some_and(Value::is_number) {
                let message = "relative does nothing on a bare number; put the value in quotes";
                lint.remark_at(["animation".into(), "relative".into()], message);
            }
        });
    Shape::either([bound, plain])
}
