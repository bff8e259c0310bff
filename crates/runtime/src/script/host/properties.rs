//! Presents user properties and `scriptProperties` to scripts.

use walld_scene::properties::{Property, PropertyKind, PropertyValue};

use super::Host;
use super::value::Value;

impl Host {
    /// Returns a record of the user properties whose indices pass `include`, by key.
    pub fn user_properties(&self, include: impl Fn(usize) -> bool) -> Value {
        let definitions = self.state.scene.properties.list();
        let mut members = Vec::new();
        for (property, value) in self.state.properties().iter().enumerate() {
            let definition = &definitions[property];
            if include(property) && definition.kind != PropertyKind::Caption {
                members.push((definition.key.clone(), to_script_value(definition, value)));
            }
        }
        Value::Record(members)
    }

    /// Returns the `scriptProperties` that the scene file sets for the running script.
    pub fn script_properties(&self) -> Value {
        let scene = &self.state.scene;
        let mut members = Vec::new();
        for (key, bound) in scene.scripts[self.current_script].properties.iter() {
            let user_value =
                bound.user.as_ref().and_then(|user| scene.properties.bound_value(user, self.state.properties()));
            members.push((key.clone(), Value::from_json(user_value.as_ref().unwrap_or(&bound.value))));
        }
        Value::Record(members)
    }
}

fn to_script_value(definition: &Property, value: &PropertyValue) -> Value {
    if definition.type_name == "usershortcut" {
        // walld runs no command for a package, so no shortcut is ever bound.
        let file = Value::Text(value.to_text());
        return Value::record([("isbound", Value::Bool(false)), ("commandtype", Value::Integer(0)), ("file", file)]);
    }
    match value {
        PropertyValue::Bool(flag) => Value::Bool(*flag),
        PropertyValue::Number(number) => Value::Number(*number),
        PropertyValue::Color(color) => Value::vector(color),
        PropertyValue::Text(text) => Value::Text(text.clone()),
    }
}
