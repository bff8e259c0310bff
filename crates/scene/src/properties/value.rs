//! The value of a user property.

use serde_json::json;
use walld_base::anim::Lerp;
use walld_format::json::{JsonExt, Value};

#[derive(Debug, Clone, PartialEq)]
pub enum PropertyValue {
    Bool(bool),
    Number(f64),
    /// Red, green and blue, each from 0 to 1.
    Color([f32; 3]),
    Text(String),
}

impl PropertyValue {
    /// Converts a value whose type is not declared, such as that of a combo's option.
    pub(super) fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(flag) => Some(Self::Bool(*flag)),
            Value::Number(number) => number.as_f64().map(Self::Number),
            other => other.to_text().map(Self::Text),
        }
    }

    /// Returns the value in the form that `project.json` has it in.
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

    /// Compares the two as numbers if both can be read as numbers, and otherwise as text.
    pub fn loosely_equals(&self, other: &Self) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(left), Some(right)) => left == right,
            _ => self.to_text() == other.to_text(),
        }
    }
}

/// Numbers and colours are interpolated. Any other value switches halfway.
impl Lerp for PropertyValue {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        match (self, to) {
            (Self::Number(from), Self::Number(to)) => Self::Number(from.mix(to, amount)),
            (Self::Color(from), Self::Color(to)) => Self::Color(from.mix(to, amount)),
            _ if amount < 0.5 => self.clone(),
            _ => to.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discrete_values_switch_halfway() {
        let off = PropertyValue::Bool(false);
        let on = PropertyValue::Bool(true);
        assert_eq!(off.mix(&on, 0.49), off);
        assert_eq!(off.mix(&on, 0.5), on);
    }
}
