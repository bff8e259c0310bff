//! Converts single values whose type is known only at run time, between JSON and D-Bus variants.

use serde_json::{Value, json};
use zbus::{OwnedVariant, Str, Variant};

/// Replaces each NUL with U+FFFD. The bus drops a connection that sends a NUL, and a package may hold one anywhere.
pub(super) fn replace_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// Converts the value of a user property. Returns `None` for anything but a boolean, a number or a string.
pub fn from_json(value: &Value) -> Option<OwnedVariant> {
    match value {
        Value::Bool(flag) => Some((*flag).into()),
        Value::Number(number) => number.as_i64().map(Into::into).or_else(|| number.as_f64().map(Into::into)),
        Value::String(text) => Some(Str::from(replace_nul(text)).into()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// Converts a variant that another program sent. The width of a number and any nesting of variants are lost, so the
/// caller accepts all of them. A type that JSON lacks, such as an object path, becomes `null`.
pub fn to_json(variant: &Variant) -> Value {
    match variant {
        Variant::Bool(flag) => json!(flag),
        Variant::U8(number) => json!(number),
        Variant::I16(number) => json!(number),
        Variant::U16(number) => json!(number),
        Variant::I32(number) => json!(number),
        Variant::U32(number) => json!(number),
        Variant::I64(number) => json!(number),
        Variant::U64(number) => json!(number),
        Variant::F64(number) => json!(number),
        Variant::Str(text) => json!(text.as_str()),
        Variant::Variant(inner) => to_json(inner),
        Variant::Array(items) => items.inner().iter().map(to_json).collect(),
        Variant::Structure(fields) => fields.fields().iter().map(to_json).collect(),
        Variant::Dict(dict) => {
            dict.iter().filter_map(|(key, value)| Some((String::try_from(key).ok()?, to_json(value)))).collect()
        }
        _ => Value::Null,
    }
}
