//! User properties: what a scene lets people set, and the values in force.

mod condition;
mod user_path;

use std::collections::{BTreeMap, HashMap};

use serde_json::json;
pub use user_path::UserPath;
use walld_base::anim::Lerp;
use walld_base::text;
use walld_format::bound::UserBinding;
use walld_format::json::{JsonExt, Value};
use walld_format::project;
use walld_format::wallpaper::Wallpaper;

/// Values by key, as the config, the saved state and presets hold them.
pub type Settings = BTreeMap<String, Value>;

#[derive(Debug, Clone, PartialEq)]
pub enum PropertyValue {
    Bool(bool),
    Number(f64),
    Color([f32; 3]),
    Text(String),
}

impl PropertyValue {
    /// As `project.json` would write it.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Bool(flag) => json!(flag),
            Self::Number(number) => json!(number),
            Self::Color([red, green, blue]) => json!(format!("{red} {green} {blue}")),
            Self::Text(text) => json!(text),
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Bool(flag) => Some(f64::from(*flag)),
            Self::Number(number) => Some(*number),
            Self::Color(_) => None,
            Self::Text(text) => text.trim().parse().ok(),
        }
    }

    pub fn to_text(&self) -> String {
        self.to_json().to_text().unwrap_or_default()
    }

    /// Compares as numbers if both are numbers, else as text.
    pub fn loosely_equals(&self, other: &Self) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(left), Some(right)) => left == right,
            _ => self.to_text() == other.to_text(),
        }
    }

    fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(flag) => Some(Self::Bool(*flag)),
            Value::Number(number) => number.as_f64().map(Self::Number),
            other => other.to_text().map(Self::Text),
        }
    }
}

impl Lerp for PropertyValue {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        match (self, to) {
            (Self::Number(from), Self::Number(to)) => Self::Number(from.mix(to, amount)),
            (Self::Color(from), Self::Color(to)) => Self::Color(from.mix(to, amount)),
            _ => if amount < 0.5 { self } else { to }.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Bool,
    Slider {
        min: f64,
        max: f64,
        step: f64,
        whole: bool,
    },
    Color,
    /// Labels and values.
    Combo(Vec<(String, PropertyValue)>),
    Text,
    /// The path of a file. One that the user gave may lie outside the package: see [`UserPath`].
    File,
    /// A caption or heading, which has no value.
    Caption,
}

#[derive(Debug, Clone)]
pub struct Property {
    pub key: String,
    pub label: String,
    /// The `type` in `project.json`.
    pub type_name: String,
    pub kind: Kind,
    pub default: PropertyValue,
    condition: Option<String>,
}

impl Property {
    fn new(file: &project::Property) -> Self {
        let kind = match file.kind.as_str() {
            "bool" => Kind::Bool,
            "slider" => {
                let (min, max, step) = (file.min.unwrap_or(0.0), file.max.unwrap_or(1.0), file.step.unwrap_or(1.0));
                Kind::Slider { min: min.min(max), max: max.max(min), step, whole: file.fraction == Some(false) }
            }
            "color" => Kind::Color,
            "combo" => {
                let option = |(label, value): &(String, Value)| Some((label.clone(), PropertyValue::from_json(value)?));
                Kind::Combo(file.options.iter().filter_map(option).collect())
            }
            "scenetexture" | "file" | "usershortcut" => Kind::File,
            "" | "text" | "group" => Kind::Caption,
            _ => Kind::Text,
        };
        let default = kind.convert(&file.value).unwrap_or_else(|| kind.fallback());
        let (key, label, type_name) = (file.key.clone(), file.label.clone(), file.kind.clone());
        Self { key, label, type_name, kind, default, condition: file.condition.clone() }
    }

    /// Checks a value that a user gave.
    pub fn validate(&self, value: &Value) -> Result<PropertyValue, String> {
        let allowed = |value: &PropertyValue| match (&self.kind, value) {
            (Kind::Caption, _) => false,
            // Some scenes ship with a default outside their own range.
            _ if *value == self.default => true,
            (&Kind::Slider { min, max, whole, .. }, &PropertyValue::Number(number)) => {
                (min..=max).contains(&number) && (!whole || number.fract() == 0.0)
            }
            (Kind::Color, PropertyValue::Color(channels)) => channels.iter().all(|c| (0.0..=1.0).contains(c)),
            (Kind::Combo(options), value) => options.iter().any(|(_, option)| option == value),
            _ => true,
        };
        let refusal = || format!("\"{}\" takes {}, not {value}", self.key, self.kind.describe());
        self.kind.convert(value).filter(allowed).ok_or_else(refusal)
    }

    /// Whether a change should ease rather than jump.
    pub fn eases(&self) -> bool {
        matches!(self.kind, Kind::Slider { .. } | Kind::Color)
    }
}

impl Kind {
    fn convert(&self, value: &Value) -> Option<PropertyValue> {
        match self {
            Self::Bool => match value.as_str().map(str::to_ascii_lowercase).as_deref() {
                Some("on" | "yes") => Some(true),
                Some("off" | "no") => Some(false),
                _ => value.to_flag(),
            }
            .map(PropertyValue::Bool),
            Self::Slider { .. } => value.to_number().map(PropertyValue::Number),
            Self::Color => match (value.as_str().and_then(text::parse_color), value.to_vector()) {
                (Some(bytes), _) => Some(PropertyValue::Color(bytes.map(|byte| f32::from(byte) / 255.0))),
                (_, Some(([red, green, blue, _], 3..))) => Some(PropertyValue::Color([red, green, blue])),
                _ => None,
            },
            Self::Combo(options) => {
                let value = PropertyValue::from_json(value)?;
                let by_value = options.iter().find(|(_, option)| option.loosely_equals(&value));
                let by_label = || options.iter().find(|(label, _)| label.eq_ignore_ascii_case(&value.to_text()));
                Some(by_value.or_else(by_label).map_or(value.clone(), |(_, option)| option.clone()))
            }
            Self::Text | Self::File | Self::Caption => value.to_text().map(PropertyValue::Text),
        }
    }

    fn fallback(&self) -> PropertyValue {
        match self {
            Self::Bool => PropertyValue::Bool(false),
            Self::Slider { min, .. } => PropertyValue::Number(*min),
            Self::Color => PropertyValue::Color([0.0; 3]),
            Self::Combo(options) if !options.is_empty() => options[0].1.clone(),
            _ => PropertyValue::Text(String::new()),
        }
    }

    /// What it accepts, in words.
    pub fn describe(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Slider { min, max, whole: true, .. } => format!("a whole number from {min} to {max}"),
            Self::Slider { min, max, .. } => format!("a number from {min} to {max}"),
            Self::Color => "#rrggbb, or \"r g b\" from 0 to 1".into(),
            Self::Combo(options) => {
                let options = options.iter().map(|(label, value)| format!("{} ({label})", value.to_text()));
                format!("one of {}", options.collect::<Vec<_>>().join(", "))
            }
            Self::Text | Self::File => "text".into(),
            Self::Caption => "no value".into(),
        }
    }
}

/// A scene's properties. Values are kept apart, in a list with the same order.
#[derive(Debug, Clone, Default)]
pub struct Properties {
    list: Vec<Property>,
    by_key: HashMap<String, usize>,
}

impl Properties {
    pub fn of(wallpaper: &Wallpaper) -> Self {
        let mut properties = Self::new(&wallpaper.project.properties);
        properties.apply_preset(&wallpaper.preset);
        properties
    }

    fn new(declared: &[project::Property]) -> Self {
        let list: Vec<_> = declared.iter().map(Property::new).collect();
        let by_key = list.iter().enumerate().map(|(index, property)| (property.key.clone(), index)).collect();
        Self { list, by_key }
    }

    /// Takes a preset's values as the defaults. Keys that the scene does not declare are skipped.
    fn apply_preset(&mut self, preset: &[(String, Value)]) {
        for (key, value) in preset {
            if let Some(property) = self.index(key).map(|index| &mut self.list[index])
                && let Some(value) = property.kind.convert(value)
            {
                property.default = value;
            }
        }
    }

    pub fn list(&self) -> &[Property] {
        &self.list
    }

    pub fn index(&self, key: &str) -> Option<usize> {
        self.by_key.get(key).copied()
    }

    /// Checks a key and a value that a user gave.
    pub fn validate(&self, key: &str, value: &Value) -> Result<(usize, PropertyValue), String> {
        let index = self.find(key)?;
        Ok((index, self.list[index].validate(value)?))
    }

    /// Looks up a key that a user typed.
    pub fn find(&self, key: &str) -> Result<usize, String> {
        let keys = || self.list.iter().map(|property| property.key.as_str());
        let found = self.index(key).or_else(|| keys().position(|known| known.eq_ignore_ascii_case(key)));
        found.ok_or_else(|| format!("the scene has no property \"{key}\"{}", text::suggestion(key, keys())))
    }

    /// The defaults with `settings` laid over them, and a message for each setting that was refused.
    pub fn values(&self, settings: &Settings) -> (Vec<PropertyValue>, Vec<String>) {
        let mut values: Vec<_> = self.list.iter().map(|property| property.default.clone()).collect();
        let mut refusals = Vec::new();
        for (key, value) in settings {
            match self.validate(key, value) {
                Ok((index, value)) => values[index] = value,
                Err(message) => refusals.push(message),
            }
        }
        (values, refusals)
    }

    /// Whether a picker should show the property. One whose condition cannot be read is shown.
    pub fn is_shown(&self, property: &Property, values: &[PropertyValue]) -> bool {
        let lookup = |key: &str| self.index(key).map(|index| values[index].clone());
        property.condition.as_ref().and_then(|source| condition::evaluate(source, &lookup)).unwrap_or(true)
    }

    /// What a binding comes to, or `None` if its property does not exist.
    pub fn bound_value(&self, binding: &UserBinding, values: &[PropertyValue]) -> Option<Value> {
        let value = &values[self.index(&binding.key)?];
        Some(match &binding.condition {
            Some(wanted) => json!(value.loosely_equals(&PropertyValue::Text(wanted.clone()))),
            None => value.to_json(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn properties() -> Properties {
        let project = project::Project::read(&json!({"general": {"properties": {
            "on": {"type": "bool", "order": 2},
            "size": {"type": "slider", "value": "3", "min": 1, "max": 5, "fraction": false, "order": 1},
            "tint": {"type": "color", "value": "1 0 0", "condition": "on.value"},
            "mode": {"type": "Combo", "value": "1", "options": [{"label": "Day", "value": 1}, {"label": "Night", "value": 2}]},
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
    fn a_refusal_says_what_is_allowed() {
        let refusal = |key, value: &str| properties().validate(key, &json!(value)).unwrap_err();
        assert!(refusal("size", "6").contains("a whole number from 1 to 5"));
        assert!(refusal("size", "1.5").contains("whole"));
        assert!(refusal("tint", "255 0 0").contains("#rrggbb"));
        assert!(refusal("mode", "3").contains("1 (Day), 2 (Night)"));
        assert!(refusal("on", "maybe").contains("true or false"));
        assert!(refusal("heading", "").contains("no value"));
        assert!(refusal("sise", "1").contains("did you mean \"size\""));
    }

    #[test]
    fn the_user_beats_the_preset_which_beats_the_default() {
        let mut properties = properties();
        properties.apply_preset(&[("size".into(), json!(4)), ("on".into(), json!(true)), ("other".into(), json!(1))]);
        let (values, refusals) = properties.values(&[("size".into(), json!(2)), ("mode".into(), json!(9))].into());
        assert_eq!(values[..2], [PropertyValue::Number(2.0), PropertyValue::Bool(true)]);
        assert_eq!((&values[3], refusals.len()), (&PropertyValue::Number(1.0), 1));
    }

    #[test]
    fn a_condition_hides_a_control_unless_it_cannot_be_read() {
        let properties = properties();
        let values = properties.values(&Settings::new()).0;
        let shown = |key| properties.is_shown(&properties.list[properties.index(key).unwrap()], &values);
        assert!(!shown("tint") && shown("name"));
    }

    #[test]
    fn discrete_values_switch_at_half() {
        let (off, on) = (PropertyValue::Bool(false), PropertyValue::Bool(true));
        assert_eq!((off.mix(&on, 0.49), off.mix(&on, 0.5)), (off, on));
    }
}
