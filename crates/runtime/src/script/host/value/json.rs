//! Converts script values to and from JSON, for `localStorage` and for the objects of a scene file.

use serde_json::json;
use walld_format::json::Value as Json;

use super::{AXES, Value};

/// In `localStorage`, a vector is an object with this one key. The name is part of the file format.
const VECTOR_KEY: &str = "$vector";

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Storage,
    Scene,
}

impl Value {
    pub fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::Nil,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => match number.as_i64() {
                Some(integer) => Self::Integer(integer),
                None => Self::Number(number.as_f64().unwrap_or(0.0)),
            },
            Json::String(text) => Self::Text(text.clone()),
            Json::Array(items) => Self::List(items.iter().map(Self::from_json).collect()),
            Json::Object(members) => stored_vector(json).unwrap_or_else(|| {
                Self::Record(members.iter().map(|(key, value)| (key.clone(), Self::from_json(value))).collect())
            }),
        }
    }

    /// Returns JSON from which [`from_json`](Self::from_json) restores the value.
    pub fn to_stored_json(&self) -> Json {
        self.to_json(Dialect::Storage)
    }

    /// Returns JSON as a scene file has it, where a vector is text such as `"1 2 3"`.
    pub fn to_scene_json(&self) -> Json {
        self.to_json(Dialect::Scene)
    }

    fn to_json(&self, dialect: Dialect) -> Json {
        match self {
            Self::Nil | Self::Object(_) => Json::Null,
            Self::Bool(flag) => json!(flag),
            Self::Number(number) => json!(number),
            Self::Integer(number) => json!(number),
            Self::Text(text) => json!(text),
            Self::Vector(components, len) => match dialect {
                Dialect::Storage => json!({VECTOR_KEY: components[..*len]}),
                Dialect::Scene => scene_vector(&components[..*len]),
            },
            Self::Matrix(numbers) => json!(numbers),
            Self::List(items) => items.iter().map(|item| item.to_json(dialect)).collect(),
            Self::Record(members) => {
                // In a scene file, a record such as `{x, y}` that has nothing but components counts as a vector.
                let components: Vec<_> = AXES.iter().map_while(|axis| self.member(axis).as_number()).collect();
                if dialect == Dialect::Scene && components.len() == members.len().max(2) {
                    scene_vector(&components)
                } else {
                    members.iter().map(|(key, value)| (key.clone(), value.to_json(dialect))).collect()
                }
            }
        }
    }
}

fn stored_vector(json: &Json) -> Option<Value> {
    let numbers = json.get(VECTOR_KEY)?.as_array().filter(|numbers| (2..=4).contains(&numbers.len()))?;
    let components = std::array::from_fn(|axis| numbers.get(axis).and_then(Json::as_f64).unwrap_or(0.0));
    Some(Value::Vector(components, numbers.len()))
}

fn scene_vector(components: &[f64]) -> Json {
    Json::String(components.iter().map(f64::to_string).collect::<Vec<_>>().join(" "))
}
