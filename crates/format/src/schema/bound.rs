//! Reads a field of a scene: a literal, or an object that binds it to a user property, timeline or script.

use std::sync::Arc;

use super::animation::Animation;
use crate::json::{self, JsonExt, Value};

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
    pub unknown_keys: Vec<String>,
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
            unknown_keys: json::unknown_keys(value, "value user animation script scriptproperties lua")
                .map(Into::into)
                .collect(),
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
