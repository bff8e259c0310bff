//! The shapes of single values.

use std::ops::RangeInclusive;
use std::sync::Arc;

use clap::ValueEnum;
use serde_json::{Value, json};
use walld_base::text;

use super::{Kind, Lint, Scalar, Shape};
use crate::json::JsonExt;

/// A colour may be somewhat brighter than white. Beyond this it was surely meant to run up to 255.
const MAX_COLOR_LEVEL: f32 = 4.0;

impl Shape {
    /// `expected` completes the sentence "it must be …".
    pub fn scalar(expected: &str, schema: Value, accepts: impl Fn(&Value) -> bool + Send + Sync + 'static) -> Self {
        let scalar = Scalar { expected: expected.into(), accepts: Arc::new(accepts), schema, spellings: Vec::new() };
        Kind::Scalar(scalar.into()).into()
    }

    pub fn any() -> Self {
        Self::scalar("anything", json!({}), |_| true)
    }

    pub fn text() -> Self {
        Self::scalar("text, in quotes", json!({"type": "string"}), Value::is_string)
    }

    /// Text, or a number or a boolean that reads as text.
    pub fn label() -> Self {
        Self::scalar("text", json!({"type": ["string", "number", "boolean"]}), |value| value.to_text().is_some())
    }

    pub fn flag() -> Self {
        Self::scalar("true or false", json!({"type": "boolean"}), |value| value.to_flag().is_some())
    }

    pub fn number() -> Self {
        Self::scalar("a number", json!({"type": "number"}), |value| value.to_number().is_some())
    }

    /// A number that may not stand in quotes.
    pub fn bare_number() -> Self {
        Self::scalar("a number, without quotes", json!({"type": "number"}), Value::is_number)
    }

    pub fn positive_number() -> Self {
        let accepts = |value: &Value| value.to_number().is_some_and(|number| number > 0.0);
        Self::scalar("a number above 0", json!({"type": "number", "exclusiveMinimum": 0}), accepts)
    }

    pub fn number_in(range: RangeInclusive<f64>) -> Self {
        let expected = format!("a number from {} to {}", range.start(), range.end());
        let schema = json!({"type": "number", "minimum": range.start(), "maximum": range.end()});
        Self::scalar(&expected, schema, move |value| value.to_number().is_some_and(|number| range.contains(&number)))
    }

    /// One of the space-separated `words`, in any letter case. `mistakes` has other words, each with the one it means.
    pub fn one_of(words: &str, mistakes: &[(&str, &str)]) -> Self {
        let words: Vec<String> = words.split_whitespace().map(Into::into).collect();
        let valid = words.iter().map(|word| (word.clone(), word.clone()));
        let spellings = valid.chain(mistakes.iter().map(|&(wrong, right)| (wrong.into(), right.into()))).collect();
        let expected = text::alternatives(words.iter().map(|word| format!("\"{word}\"")));
        let schema = json!({"enum": words});
        let accepts = move |value: &Value| {
            value.as_str().is_some_and(|text| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim())))
        };
        Kind::Scalar(Scalar { expected, accepts: Arc::new(accepts), schema, spellings }.into()).into()
    }

    pub fn variant_of<T: ValueEnum>() -> Self {
        Self::one_of(&T::value_variants().iter().map(text::variant_name).collect::<Vec<_>>().join(" "), &[])
    }

    /// Two or three numbers. A 2D scene may leave out the third.
    pub fn vector(count: usize) -> Self {
        let expected = format!("{count} numbers, such as \"{}\"", ["1", "2", "3"][..count].join(" "));
        let accepts = |value: &Value| value.to_vector().is_some_and(|(_, given)| given <= 3);
        Self::scalar(&expected, vector_schema(), accepts)
            .check(move |value, lint| check_lone_number(value, count, lint))
    }

    pub fn color() -> Self {
        let accepts = |value: &Value| value.to_hex_color().or(value.to_vector()).is_some_and(|(_, given)| given != 2);
        Self::scalar("a colour such as \"#ff8000\" or \"1 0.5 0\"", vector_schema(), accepts).check(check_color)
    }

    /// A number, a vector of any length or a colour.
    pub fn numbers() -> Self {
        let accepts = |value: &Value| value.to_hex_color().or(value.to_vector()).is_some();
        Self::scalar("a number, a vector such as \"1 2 3\", or a colour", vector_schema(), accepts)
    }
}

fn vector_schema() -> Value {
    json!({"type": ["string", "number", "array"], "items": {"type": "number"}, "maxItems": 4})
}

fn check_lone_number(value: &Value, count: usize, lint: &mut Lint) {
    if let Some(([number, ..], 1)) = value.to_vector()
        && !value.is_number()
        && number != 0.0
    {
        let whole = vec![number.to_string(); count].join(" ");
        lint.remark(format!("{} takes {count} numbers, so {value} is read as \"{whole}\"; write them all", lint.key()));
    }
}

fn check_color(value: &Value, lint: &mut Lint) {
    check_lone_number(value, 3, lint);
    let Some(([red, green, blue, alpha], count)) = value.to_vector() else { return };
    if red.max(green).max(blue) > MAX_COLOR_LEVEL {
        let hex = text::format_color([red, green, blue].map(|level| level.round() as u8));
        lint.remark(format!("the levels of a colour run from 0 to 1, but this is {value}; write \"{hex}\""));
    } else if count == 4 && alpha != 1.0 {
        lint.remark(format!("a colour has three levels, so the {alpha} is ignored; give it as \"alpha\""));
    }
}
