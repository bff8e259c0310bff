//! JSON as D-Bus variants and back. An object is `a{sv}`, and a `null` member is left out.

use std::collections::HashMap;

use serde_json::{Value, json};
use zbus::{Message, OwnedVariant, Structure, Variant};

pub type Dict = HashMap<String, Variant<'static>>;
pub type OwnedDict = HashMap<String, OwnedVariant>;

pub fn to_dict(object: &Value) -> Dict {
    let members = object.as_object().into_iter().flatten();
    members.filter_map(|(key, value)| Some((key.clone(), to_variant(key, value)?))).collect()
}

pub fn to_dicts(list: &Value) -> Vec<Dict> {
    list.as_array().into_iter().flatten().map(to_dict).collect()
}

fn to_variant(key: &str, value: &Value) -> Option<Variant<'static>> {
    // An empty list does not show the type of its items, and a key must always have the same one.
    let holds_objects = matches!(key, "outputs" | "options");
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or(number.as_f64()?.into(), Variant::from),
        Value::String(text) => to_text(text).into(),
        Value::Array(_) if holds_objects => to_dicts(value).into(),
        Value::Array(items) => items.iter().filter_map(Value::as_str).map(to_text).collect::<Vec<_>>().into(),
        Value::Object(_) => to_dict(value).into(),
    })
}

/// The bus drops a connection that sends a NUL, and a package may hold one anywhere.
pub fn to_text(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// The body of a message, as a list.
pub fn arguments(message: &Message) -> Value {
    message.body().deserialize::<Structure>().map_or(Value::Null, |fields| from_variant(&fields.into()))
}

pub fn from_dict(dict: &OwnedDict) -> Value {
    dict.iter().map(|(key, value)| (key.clone(), from_variant(value))).collect()
}

pub fn from_variant(variant: &Variant) -> Value {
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
        Variant::Variant(inner) => from_variant(inner),
        Variant::Array(items) => items.inner().iter().map(from_variant).collect(),
        Variant::Structure(fields) => fields.fields().iter().map(from_variant).collect(),
        Variant::Dict(dict) => {
            dict.iter().filter_map(|(key, value)| Some((String::try_from(key).ok()?, from_variant(value)))).collect()
        }
        _ => Value::Null,
    }
}
