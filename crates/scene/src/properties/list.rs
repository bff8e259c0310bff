//! All the user properties of a scene, and the values that a user's settings give them.

use std::collections::{BTreeMap, HashMap};

use serde_json::json;
use walld_base::text;
use walld_format::bound::UserBinding;
use walld_format::json::Value;
use walld_format::project;
use walld_format::wallpaper::Wallpaper;

use super::condition;
use super::property::Property;
use super::value::PropertyValue;

/// Unchecked values by the key of their property, as the config and the saved state hold them.
pub type Settings = BTreeMap<String, Value>;

/// The declarations of a scene's properties. Their values are kept elsewhere, in a list with the same order.
#[derive(Debug, Clone, Default)]
pub struct Properties {
    list: Vec<Property>,
    indices_by_key: HashMap<String, usize>,
}

impl Properties {
    pub fn from_wallpaper(wallpaper: &Wallpaper) -> Self {
        let mut properties = Self::new(&wallpaper.project.properties);
        properties.apply_preset(&wallpaper.preset);
        properties
    }

    pub(super) fn new(declared: &[project::PropertyDefinition]) -> Self {
        let list: Vec<_> = declared.iter().map(Property::new).collect();
        let indices_by_key = list.iter().map(|property| property.key.clone()).zip(0..).collect();
        Self { list, indices_by_key }
    }

    /// Makes a preset's values the defaults. Keys that the scene does not declare are skipped.
    pub(super) fn apply_preset(&mut self, preset: &[(String, Value)]) {
        for (key, value) in preset {
            if let Some(property) = self.index_of(key)
                && let Some(value) = self.list[property].kind.convert(value)
            {
                self.list[property].default = value;
            }
        }
    }

    pub fn list(&self) -> &[Property] {
        &self.list
    }

    /// Estimates the memory that the declarations take, with the copies of their values in a playing scene.
    pub(crate) fn bytes(&self) -> u64 {
        self.list.iter().map(Property::bytes).sum::<usize>() as u64
    }

    /// Returns the index of the property with exactly this key.
    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.indices_by_key.get(key).copied()
    }

    /// Looks up a key that a user typed, ignoring case if need be. The error suggests a similar key.
    pub fn find(&self, key: &str) -> Result<usize, String> {
        let keys = || self.list.iter().map(|property| property.key.as_str());
        let found = self.index_of(key).or_else(|| keys().position(|known| known.eq_ignore_ascii_case(key)));
        found.ok_or_else(|| format!("the scene has no property \"{key}\"{}", text::suggestion(key, keys())))
    }

    /// Checks a key and a value that a user gave, and returns the index of the property with the converted value.
    pub fn validate(&self, key: &str, value: &Value) -> Result<(usize, PropertyValue), String> {
        let property = self.find(key)?;
        Ok((property, self.list[property].validate(value)?))
    }

    /// Returns the defaults with `settings` applied to them, and a message for each setting that was rejected.
    pub fn values(&self, settings: &Settings) -> (Vec<PropertyValue>, Vec<String>) {
        let mut values: Vec<_> = self.list.iter().map(|property| property.default.clone()).collect();
        let mut errors = Vec::new();
        for (key, value) in settings {
            match self.validate(key, value) {
                Ok((property, value)) => values[property] = value,
                Err(message) => errors.push(message),
            }
        }
        (values, errors)
    }

    /// Returns whether a picker should show the property. A property whose condition cannot be evaluated is shown.
    pub fn is_shown(&self, property: &Property, values: &[PropertyValue]) -> bool {
        let lookup = |key: &str| self.index_of(key).map(|property| values[property].clone());
        property.condition.as_ref().and_then(|source| condition::evaluate(source, &lookup)).unwrap_or(true)
    }

    /// Returns the value that a binding gives its slot, or `None` if its property does not exist.
    ///
    /// A binding with a condition gives a boolean, which says whether the property has the condition's value.
    pub fn bound_value(&self, binding: &UserBinding, values: &[PropertyValue]) -> Option<Value> {
        let value = &values[self.index_of(&binding.key)?];
        Some(match &binding.condition {
            Some(expected) => json!(value.loosely_equals(&PropertyValue::Text(expected.clone()))),
            None => value.to_json(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn properties() -> Properties {
        let modes = json!([{"label": "Day", "value": 1}, {"label": "Night", "value": 2}]);
        let project = project::Project::read(&json!({"general": {"properties": {
            "on": {"type": "bool", "order": 2},
            "size": {"type": "slider", "value": "3", "min": 1, "max": 5, "fraction": false, "order": 1},
            "tint": {"type": "color", "value": "1 0 0", "condition": "on.value"},
            "mode": {"type": "Combo", "value": "1", "options": modes},
            "name": {"type": "textinput", "value": "x", "condition": "who knows"},
            "heading": {"type": "group", "text": "Looks"},
        }}}));
        Properties::new(&project.properties)
    }

    #[test]
    fn values_are_converted_to_the_declared_type() {
        let accepted = |key, value: &str| properties().validate(key, &json!(value)).unwrap().1;
        assert_eq!(accepted("ON", "yes"), PropertyValue::Bool(true));
        assert_eq!(accepted("size", "5"), PropertyValue::Number(5.0));
        assert_eq!(accepted("tint", "#00ff00"), PropertyValue::Color([0.0, 1.0, 0.0]));
        assert_eq!(accepted("mode", "night"), PropertyValue::Number(2.0));
        assert_eq!(accepted("name", "007"), PropertyValue::Text("007".into()));
    }

    #[test]
    fn an_error_says_what_is_allowed() {
        let error = |key, value: &str| properties().validate(key, &json!(value)).unwrap_err();
        assert!(error("size", "6").contains("a whole number from 1 to 5"));
        assert!(error("size", "1.5").contains("whole"));
        assert!(error("tint", "255 0 0").contains("#rrggbb"));
        assert!(error("mode", "3").contains("1 (Day), 2 (Night)"));
        assert!(error("on", "maybe").contains("true or false"));
        assert!(error("heading", "").contains("no value"));
        assert!(error("sise", "1").contains("did you mean \"size\""));
    }

    #[test]
    fn a_setting_overrides_the_preset_which_overrides_the_default() {
        let mut properties = properties();
        properties.apply_preset(&[("size".into(), json!(4)), ("on".into(), json!(true)), ("other".into(), json!(1))]);
        let (values, errors) = properties.values(&[("size".into(), json!(2)), ("mode".into(), json!(9))].into());
        assert_eq!(values[..2], [PropertyValue::Number(2.0), PropertyValue::Bool(true)]);
        assert_eq!(values[3], PropertyValue::Number(1.0));
        assert_eq!(errors.len(), 1);
    }

    #[test]
    fn a_condition_hides_a_control_unless_it_cannot_be_evaluated() {
        let properties = properties();
        let (values, _) = properties.values(&Settings::new());
        let is_shown = |key| properties.is_shown(&properties.list[properties.index_of(key).unwrap()], &values);
        assert!(!is_shown("tint"));
        assert!(is_shown("name"));
    }
}
