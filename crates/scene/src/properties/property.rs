//! The declaration of one user property, and the values that it accepts.

use walld_base::text;
use walld_format::json::{JsonExt, Value};
use walld_format::project;
use walld_format::project::ComboOption;

use super::user_path::without_mark;
use super::value::PropertyValue;

/// The value of a property is in its declaration, the importer, the state, the copy that plays ahead, and the player.
const VALUE_COPIES: usize = 5;

/// A step is rounded to this many parts of a unit, so that steps of 0.1 return to exactly where they began.
const STEP_PRECISION: f64 = 1e6;

#[derive(Debug, Clone)]
pub struct Property {
    pub key: String,
    pub label: String,
    /// The `type` in `project.json`.
    pub type_name: String,
    pub kind: PropertyKind,
    pub default: PropertyValue,
    /// An expression that says when the property's control is shown.
    pub(super) condition: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum PropertyKind {
    Bool,
    Slider {
        min: f64,
        max: f64,
        step: f64,
        is_integer: bool,
    },
    Color,
    Combo(Vec<ComboOption<PropertyValue>>),
    Text,
    /// The path of a file or a folder. A path that the user gave may lie outside the package: see [`UserPath`](super::UserPath).
    File,
    /// A caption or a heading, which has no value.
    Caption,
}

impl Property {
    pub(super) fn new(declared: &project::PropertyDefinition) -> Self {
        let kind = PropertyKind::new(declared);
        Self {
            key: declared.key.clone(),
            label: declared.label.clone(),
            type_name: declared.kind.clone(),
            default: kind.convert(&declared.value).unwrap_or_else(|| kind.fallback()),
            kind,
            condition: declared.condition.clone(),
        }
    }

    /// Converts and checks a value that a user gave. The error says what the property accepts.
    pub fn validate(&self, value: &Value) -> Result<PropertyValue, String> {
        match self.kind.convert(without_mark(value)) {
            Some(converted) if self.accepts(&converted) => Ok(converted),
            _ => Err(format!("\"{}\" takes {}, not {value}", self.key, self.kind.describe())),
        }
    }

    fn accepts(&self, value: &PropertyValue) -> bool {
        match (&self.kind, value) {
            (PropertyKind::Caption, _) => false,
            // Some scenes ship with a default outside their own range.
            _ if *value == self.default => true,
            (&PropertyKind::Slider { min, max, is_integer, .. }, &PropertyValue::Number(number)) => {
                (min..=max).contains(&number) && (!is_integer || number.fract() == 0.0)
            }
            (PropertyKind::Color, PropertyValue::Color(channels)) => {
                channels.iter().all(|level| (0.0..=1.0).contains(level))
            }
            (PropertyKind::Combo(options), _) => options.iter().any(|option| option.value == *value),
            _ => true,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let value_bytes = |value: &PropertyValue| {
            size_of_val(value) + if let PropertyValue::Text(text) = value { text.len() } else { 0 }
        };
        let options = if let PropertyKind::Combo(options) = &self.kind { &options[..] } else { &[] };
        let option_bytes: usize = options
            .iter()
            .map(|option| option.label.len() + option.authored_label.len() + value_bytes(&option.value))
            .sum();
        let text_bytes = self.key.len() + self.label.len() + self.condition.as_ref().map_or(0, String::len);
        size_of::<Self>() + text_bytes + option_bytes + VALUE_COPIES * value_bytes(&self.default)
    }

    /// Returns whether the value is the path of a picture or a video.
    pub fn takes_texture(&self) -> bool {
        self.type_name == "scenetexture"
    }

    /// A button's value means nothing. Each press flips it, and the page hears of every flip.
    pub fn is_button(&self) -> bool {
        self.type_name == "button"
    }

    /// Returns whether a change of the value should be eased, and not take effect at once.
    pub fn eases(&self) -> bool {
        matches!(self.kind, PropertyKind::Slider { .. } | PropertyKind::Color)
    }
}

impl Property {
    /// Returns the value that lies `amount` from `value`. A slider stops at its ends, and a combo goes round.
    pub fn stepped(&self, value: &PropertyValue, amount: f64) -> Result<Value, String> {
        match (&self.kind, value) {
            (&PropertyKind::Slider { min, max, .. }, PropertyValue::Number(number)) => {
                Ok((((number + amount) * STEP_PRECISION).round() / STEP_PRECISION).clamp(min, max).into())
            }
            (PropertyKind::Combo(options), _) if amount.fract() == 0.0 && !options.is_empty() => {
                let index = options.iter().position(|option| option.value == *value).unwrap_or(0);
                Ok(options[(index as f64 + amount).rem_euclid(options.len() as f64) as usize].value.to_json())
            }
            _ => Err(format!(
                "--by takes any number for a slider, and a whole one for a combo, but \"{}\" is {}",
                self.key,
                self.kind.describe()
            )),
        }
    }
}

impl PropertyKind {
    fn new(declared: &project::PropertyDefinition) -> Self {
        match declared.kind.as_str() {
            "bool" | "checkbox" | "button" => Self::Bool,
            "slider" => {
                let min = declared.min.unwrap_or(0.0);
                let max = declared.max.unwrap_or(1.0);
                // A file may have the two ends the wrong way round.
                Self::Slider {
                    min: min.min(max),
                    max: max.max(min),
                    step: declared.step.unwrap_or(1.0),
                    is_integer: declared.fraction == Some(false),
                }
            }
            "color" => Self::Color,
            "combo" => {
                let option = |ComboOption { label, authored_label, value }| {
                    Some(ComboOption { label, authored_label, value: PropertyValue::from_json(&value)? })
                };
                Self::Combo(declared.options.iter().cloned().filter_map(option).collect())
            }
            "scenetexture" | "file" | "directory" | "usershortcut" => Self::File,
            "" | "text" | "group" => Self::Caption,
            _ => Self::Text,
        }
    }

    /// Converts a value to this kind's type, without checking that it is in range or one of the options.
    pub(super) fn convert(&self, value: &Value) -> Option<PropertyValue> {
        match self {
            Self::Bool => parse_bool(value).map(PropertyValue::Bool),
            Self::Slider { .. } => value.to_number().map(PropertyValue::Number),
            Self::Color => parse_color(value).map(PropertyValue::Color),
            Self::Combo(options) => {
                let value = PropertyValue::from_json(value)?;
                let by_value = options.iter().find(|option| option.value.loosely_equals(&value));
                let text = value.to_text();
                let by_authored_label =
                    || options.iter().find(|option| option.authored_label.eq_ignore_ascii_case(&text));
                let by_label = || options.iter().find(|option| option.label.eq_ignore_ascii_case(&text));
                match by_value.or_else(by_authored_label).or_else(by_label) {
                    Some(option) => Some(option.value.clone()),
                    None => Some(value),
                }
            }
            Self::Text | Self::File | Self::Caption => value.to_text().map(PropertyValue::Text),
        }
    }

    /// Returns the default for a property whose declared value is missing or of the wrong type.
    fn fallback(&self) -> PropertyValue {
        match self {
            Self::Bool => PropertyValue::Bool(false),
            Self::Slider { min, .. } => PropertyValue::Number(*min),
            Self::Color => PropertyValue::Color([0.0; 3]),
            Self::Combo(options) if !options.is_empty() => options[0].value.clone(),
            _ => PropertyValue::Text(String::new()),
        }
    }

    /// Describes the values that this kind accepts, for people to read.
    pub fn describe(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Slider { min, max, is_integer: true, .. } => format!("a whole number from {min} to {max}"),
            Self::Slider { min, max, .. } => format!("a number from {min} to {max}"),
            Self::Color => "#rrggbb, or \"r g b\" from 0 to 1".into(),
            Self::Combo(options) => {
                let options = options.iter().map(|option| format!("{} ({})", option.value.to_text(), option.label));
                format!("one of {}", options.collect::<Vec<_>>().join(", "))
            }
            Self::Text | Self::File => "text".into(),
            Self::Caption => "no value".into(),
        }
    }
}

fn parse_bool(value: &Value) -> Option<bool> {
    match value.as_str().map(str::to_ascii_lowercase).as_deref() {
        Some("on" | "yes") => Some(true),
        Some("off" | "no") => Some(false),
        _ => value.to_flag(),
    }
}

/// Accepts `#rrggbb`, or a vector of at least three numbers.
fn parse_color(value: &Value) -> Option<[f32; 3]> {
    if let Some(bytes) = value.as_str().and_then(text::parse_color) {
        return Some(bytes.map(|byte| f32::from(byte) / 255.0));
    }
    let ([red, green, blue, _], count) = value.to_vector()?;
    (count >= 3).then_some([red, green, blue])
}
