//! Describes the user properties of scenes, and checks a new value for one.

use serde_json::Value;
use walld_format::project::ComboOption;
use walld_scene::properties::{Properties, PropertyKind, PropertyValue};

use super::preferences::Preferences;
use super::scenes::SceneInfo;
use crate::dbus::{Error, PropertyEdit, PropertyInfo, PropertyOption};
use crate::library::SceneRef;
use crate::property_files;

/// A value for a property that has passed every check but that of the disk.
pub struct PropertyChange {
    pub scene: SceneRef,
    pub key: String,
    pub setting: Value,
    /// The picture or video that the value names.
    pub texture: Option<String>,
}

/// Returns a change for every scene that has the property, or an error if one of them refuses it.
pub fn property_changes(
    scenes: Vec<(SceneRef, &SceneInfo)>,
    key: &str,
    edit: &PropertyEdit,
    preferences: &Preferences,
) -> Result<Vec<PropertyChange>, Error> {
    let mut changes = Vec::new();
    let mut unknown_key_message = None;
    for (scene, info) in scenes {
        let properties = &info.scene.properties;
        match properties.find(key) {
            Ok(index) => {
                let property = &properties.list()[index];
                let given = match edit {
                    _ if property.is_button() => {
                        let (values, _) = properties.values(&preferences.property_settings(&scene));
                        Ok((values[index] == PropertyValue::Bool(false)).into())
                    }
                    PropertyEdit::Set(value) => Ok(value.clone()),
                    &PropertyEdit::Step(amount) => {
                        let (values, _) = properties.values(&preferences.property_settings(&scene));
                        property.stepped(&values[index], amount)
                    }
                };
                let value = given.and_then(|given| property.validate(&given)).map_err(Error::InvalidArgument)?;
                let texture = property_files::chosen_texture(property, &value);
                changes.push(PropertyChange {
                    scene,
                    key: property.key.clone(),
                    setting: property.to_setting(&value),
                    texture,
                });
            }
            Err(message) => unknown_key_message = Some(message),
        }
    }
    match unknown_key_message {
        Some(message) if changes.is_empty() => Err(Error::UnknownProperty(message)),
        _ => Ok(changes),
    }
}

/// Returns the scenes that have the property, or with no key all of them.
pub fn scenes_with_property(scenes: Vec<(SceneRef, &SceneInfo)>, key: Option<&str>) -> Result<Vec<SceneRef>, Error> {
    let find = |info: &SceneInfo| key.map_or(Ok(0), |key| info.scene.properties.find(key));
    let refusal = scenes.iter().find_map(|(_, info)| find(info).err());
    let found: Vec<_> = scenes.into_iter().filter(|(_, info)| find(info).is_ok()).map(|(scene, _)| scene).collect();
    refusal.filter(|_| found.is_empty()).map_or(Ok(found), |message| Err(Error::UnknownProperty(message)))
}

pub fn describe_properties(scene: &SceneRef, properties: &Properties, preferences: &Preferences) -> Vec<PropertyInfo> {
    let (values, _) = properties.values(&preferences.property_settings(scene));
    let mut list = Vec::new();
    for (property, value) in properties.list().iter().zip(&values) {
        let has_value = property.kind != PropertyKind::Caption;
        let mut info = PropertyInfo {
            scene: scene.name.clone(),
            key: property.key.clone(),
            label: property.label.clone(),
            kind: property.type_name.clone(),
            value: has_value.then(|| value.to_json()),
            default: has_value.then(|| property.default.to_json()),
            shown: properties.is_shown(property, &values),
            accepts: property.kind.describe(),
            min: None,
            max: None,
            step: None,
            options: Vec::new(),
            whole: None,
        };
        match &property.kind {
            &PropertyKind::Slider { min, max, step, is_integer } => {
                info.whole = Some(is_integer);
                info.min = Some(min);
                info.max = Some(max);
                info.step = Some(step);
            }
            PropertyKind::Combo(options) => {
                for ComboOption { label, value, .. } in options {
                    info.options.push(PropertyOption { label: label.clone(), value: value.to_json() });
                }
            }
            _ => {}
        }
        list.push(info);
    }
    list
}
