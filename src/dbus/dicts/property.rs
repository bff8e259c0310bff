//! A user property on the bus.

use zbus::{DeserializeDict, OwnedVariant, SerializeDict, Type};

use super::{Text, convert_all};
use crate::dbus::info::{PropertyInfo, PropertyOption};
use crate::dbus::variant::{from_json, to_json};

#[derive(SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct PropertyDict {
    scene: Text,
    key: Text,
    label: Text,
    #[zbus(rename = "type")]
    kind: Text,
    value: Option<OwnedVariant>,
    default: Option<OwnedVariant>,
    shown: bool,
    accepts: Text,
    min: Option<f64>,
    max: Option<f64>,
    step: Option<f64>,
    options: Vec<OptionDict>,
    whole: Option<bool>,
}

impl From<PropertyInfo> for PropertyDict {
    fn from(property: PropertyInfo) -> Self {
        Self {
            scene: property.scene.into(),
            key: property.key.into(),
            label: property.label.into(),
            kind: property.kind.into(),
            value: property.value.as_ref().and_then(from_json),
            default: property.default.as_ref().and_then(from_json),
            shown: property.shown,
            accepts: property.accepts.into(),
            min: property.min,
            max: property.max,
            step: property.step,
            options: convert_all(property.options),
            whole: property.whole,
        }
    }
}

impl From<PropertyDict> for PropertyInfo {
    fn from(dict: PropertyDict) -> Self {
        Self {
            scene: dict.scene.into(),
            key: dict.key.into(),
            label: dict.label.into(),
            kind: dict.kind.into(),
            value: dict.value.as_deref().map(to_json),
            default: dict.default.as_deref().map(to_json),
            shown: dict.shown,
            accepts: dict.accepts.into(),
            min: dict.min,
            max: dict.max,
            step: dict.step,
            options: convert_all(dict.options),
            whole: dict.whole,
        }
    }
}

#[derive(SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
struct OptionDict {
    label: Text,
    value: Option<OwnedVariant>,
}

impl From<PropertyOption> for OptionDict {
    fn from(option: PropertyOption) -> Self {
        Self { label: option.label.into(), value: from_json(&option.value) }
    }
}

impl From<OptionDict> for PropertyOption {
    fn from(dict: OptionDict) -> Self {
        Self { label: dict.label.into(), value: dict.value.as_deref().map(to_json).unwrap_or_default() }
    }
}
