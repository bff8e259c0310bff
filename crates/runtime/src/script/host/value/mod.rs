use serde_json::json;
use walld_base::anim::Lerp;
use walld_format::json::Value as Json;
use walld_scene::properties::PropertyValue;
use walld_scene::{Kind, SceneState, SlotId, SlotValue};

use super::Object;

/// Of the lists and records that a script hands over whole: their nesting, and their values and bytes of text together.
pub const DEEPEST_DATA: usize = 32;
pub const LARGEST_DATA: usize = 1 << 20;
/// The one key of a record that stands for a vector in stored JSON.
const VECTOR_KEY: &str = "$vector";
const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// What passes between a script and the host.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    /// A count or an index, for languages that tell the two kinds of number apart.
    Whole(i64),
    Text(String),
    /// With its number of components, from 2 to 4.
    Vector([f64; 4], usize),
    /// Its 9 or 16 numbers, column by column.
    Matrix(Vec<f64>),
    Object(Object),
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
}

impl Value {
    pub fn vector(components: &[f32]) -> Self {
        Self::Vector(std::array::from_fn(|index| components.get(index).map_or(0.0, |&n| n.into())), components.len())
    }

    pub fn record<const N: usize>(members: [(&str, Self); N]) -> Self {
        Self::Record(members.map(|(key, value)| (key.into(), value)).into())
    }

    pub fn count(count: usize) -> Self {
        Self::Whole(count as i64)
    }

    pub fn of_slot(state: &SceneState, slot: SlotId) -> Self {
        match state.scene.sites[slot].kind {
            Kind::Bool => Self::Bool(state.slots().flag(slot)),
            Kind::Text => Self::Text(state.slots().text(slot).into()),
            Kind::Numbers(1) => Self::Number(state.slots().numbers(slot)[0].into()),
            Kind::Numbers(count) => Self::vector(&state.slots().numbers(slot)[..count]),
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Whole(number) => Some(number as f64),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// One number stands for every component, and a missing z is 0.
    pub fn as_vec3(&self) -> Option<glam::DVec3> {
        match *self {
            Self::Vector([x, y, z, _], count) => Some(glam::DVec3::new(x, y, if count > 2 { z } else { 0.0 })),
            _ => self.as_number().map(glam::DVec3::splat),
        }
    }

    pub fn member(&self, key: &str) -> &Self {
        let Self::Record(members) = self else { return &Self::Nil };
        members.iter().find(|(name, _)| name == key).map_or(&Self::Nil, |(_, value)| value)
    }

    pub fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Vector(components, count) => Self::Vector(components.map(|component| component * factor), count),
            other => other.as_number().map_or(other, |number| Self::Number(number * factor)),
        }
    }

    pub fn from_json(json: &Json) -> Self {
        let vector = || {
            let numbers = json.get(VECTOR_KEY)?.as_array().filter(|numbers| (2..=4).contains(&numbers.len()))?;
            let component = |index| numbers.get(index).and_then(Json::as_f64).unwrap_or(0.0);
            Some(Self::Vector(std::array::from_fn(component), numbers.len()))
        };
        match json {
            Json::Null => Self::Nil,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => number.as_i64().map_or(Self::Number(number.as_f64().unwrap_or(0.0)), Self::Whole),
            Json::String(text) => Self::Text(text.clone()),
            Json::Array(items) => Self::List(items.iter().map(Self::from_json).collect()),
            Json::Object(members) => vector().unwrap_or_else(|| {
                Self::Record(members.iter().map(|(key, value)| (key.clone(), Self::from_json(value))).collect())
            }),
        }
    }

    /// So that [`from_json`](Self::from_json) gives it back.
    pub fn to_stored_json(&self) -> Json {
        self.to_json(false)
    }

    /// As a scene file has it, where a vector is text.
    pub fn to_scene_json(&self) -> Json {
        self.to_json(true)
    }

    fn to_json(&self, for_scene: bool) -> Json {
        match self {
            Self::Nil | Self::Object(_) => Json::Null,
            Self::Bool(flag) => json!(flag),
            Self::Number(number) => json!(number),
            Self::Whole(number) => json!(number),
            Self::Text(text) => json!(text),
            Self::Vector(components, count) if for_scene => json!(words(&components[..*count])),
            Self::Vector(components, count) => json!({VECTOR_KEY: components[..*count]}),
            Self::Matrix(numbers) => json!(numbers),
            Self::List(items) => items.iter().map(|item| item.to_json(for_scene)).collect(),
            Self::Record(members) => {
                let components: Vec<_> = AXES.iter().map_while(|axis| self.member(axis).as_number()).collect();
                match for_scene && components.len() == members.len().max(2) {
                    true => json!(words(&components)),
                    false => members.iter().map(|(key, value)| (key.clone(), value.to_json(for_scene))).collect(),
                }
            }
        }
    }

    /// As a value of that kind of slot, if it can be one. One number stands for every component.
    pub fn conformed(self, kind: Kind) -> Option<Self> {
        match (kind, self.as_number(), self) {
            (Kind::Bool, _, value @ Self::Bool(_)) | (Kind::Text, _, value @ Self::Text(_)) => Some(value),
            (Kind::Text, Some(number), _) => Some(Self::Text(number.to_string())),
            (Kind::Text, _, Self::Bool(flag)) => Some(Self::Text(flag.to_string())),
            (Kind::Numbers(1), number, _) => number.map(Self::Number),
            (Kind::Numbers(count), Some(number), _) => Some(Self::Vector([number; 4], count)),
            (Kind::Numbers(count), _, Self::Vector(components, given)) if given >= count => {
                Some(Self::Vector(components, count))
            }
            _ => None,
        }
    }

    pub fn into_slot_value(self, kind: Kind) -> Option<SlotValue> {
        let numbers = match self.conformed(kind)? {
            Self::Text(text) => return Some(SlotValue::Text(text)),
            Self::Bool(flag) => [f32::from(flag); 4],
            Self::Vector(components, _) => components.map(|component| component as f32),
            number => [number.as_number()? as f32; 4],
        };
        Some(SlotValue::Numbers(kind.trim(numbers)))
    }

    /// The kind of slot that could hold it.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Bool(_) => Some(Kind::Bool),
            Self::Text(_) => Some(Kind::Text),
            Self::Vector(_, count) => Some(Kind::Numbers(*count)),
            other => other.as_number().map(|_| Kind::Numbers(1)),
        }
    }
}

pub fn too_much_data() -> String {
    format!("this value is over the limit of {DEEPEST_DATA} levels or {LARGEST_DATA} items and bytes")
}

fn words(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
}

impl From<glam::DVec3> for Value {
    fn from(vector: glam::DVec3) -> Self {
        Self::Vector(vector.extend(0.0).to_array(), 3)
    }
}

impl From<&PropertyValue> for Value {
    fn from(value: &PropertyValue) -> Self {
        match value {
            PropertyValue::Bool(flag) => Self::Bool(*flag),
            PropertyValue::Number(number) => Self::Number(*number),
            PropertyValue::Color(color) => Self::vector(color),
            PropertyValue::Text(text) => Self::Text(text.clone()),
        }
    }
}

impl From<Option<Object>> for Value {
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::Nil, Self::Object)
    }
}

impl Lerp for Value {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        match (self, to) {
            (Self::Number(from), Self::Number(to)) => Self::Number(from.mix(to, amount)),
            (Self::Vector(from, count), Self::Vector(to, _)) => Self::Vector(from.mix(to, amount), *count),
            _ => if amount < 0.5 { self } else { to }.clone(),
        }
    }
}
