//! Describes the user properties of a scene for `ListProperties`.

use walld_scene::properties::{Properties, PropertyKind};

use super::preferences::Preferences;
use crate::dbus::{PropertyInfo, PropertyOption};
use crate::library::SceneRef;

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
        };
        match &property.kind {
            &PropertyKind::Slider { min, max, step, .. } => {
                info.min = Some(min);
                info.max = Some(max);
                info.step = Some(step);
            }
            PropertyKind::Combo(options) => {
                for (label, value) in options {
                    info.options.push(PropertyOption { label: label.clone(), value: value.to_json() });
                }
            }
            _ => {}
        }
        list.push(info);
    }
    list
}
