//! The values that pass between a script and the host.

mod json;
mod slot;

use glam::{DMat3, DMat4, DVec3};
use walld_base::anim::Lerp;

use super::object::Object;

/// How deeply the lists and records that a script passes may nest.
pub const MAX_DATA_DEPTH: usize = 32;
/// The size of the lists and records that a script passes, counted as values plus bytes of text.
pub const MAX_DATA_SIZE: usize = 1 << 20;

/// The names of a vector's components.
pub const AXES: [&str; 4] = ["x", "y", "z", "w"];
pub const MAT3_LEN: usize = 9;
pub const MAT4_LEN: usize = 16;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    /// A count or an index, for languages that tell integers from floats.
    Integer(i64),
    Text(String),
    /// The components, and how many of them are used, from 2 to 4.
    Vector([f64; 4], usize),
    /// The numbers of a `Mat3` or a `Mat4`, column by column.
    Matrix(Vec<f64>),
    Object(Object),
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
}

impl Value {
    /// The index that SceneScript returns for something that does not exist.
    pub const NOT_FOUND: Self = Self::Integer(-1);

    pub fn vector(components: &[f32]) -> Self {
        let padded = std::array::from_fn(|axis| components.get(axis).map_or(0.0, |&component| component.into()));
        Self::Vector(padded, components.len())
    }

    pub fn record<const N: usize>(members: [(&str, Self); N]) -> Self {
        Self::Record(members.map(|(key, value)| (key.into(), value)).into())
    }

    pub fn count(count: usize) -> Self {
        Self::Integer(count as i64)
    }

    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Integer(number) => Some(number as f64),
            _ => None,
        }
    }

    /// Returns the number if it is finite even as an `f32`, which is how the scene stores it.
    pub fn as_finite_number(&self) -> Option<f64> {
        self.as_number().filter(|&number| (number as f32).is_finite())
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A single number stands for every component, and a missing z is 0.
    pub fn as_vec3(&self) -> Option<DVec3> {
        match *self {
            Self::Vector([x, y, z, _], len) => Some(DVec3::new(x, y, if len > 2 { z } else { 0.0 })),
            _ => self.as_number().map(DVec3::splat),
        }
    }

    /// Returns a member of a record, or `Nil`.
    pub fn member(&self, key: &str) -> &Self {
        let Self::Record(members) = self else { return &Self::Nil };
        members.iter().find(|(name, _)| name == key).map_or(&Self::Nil, |(_, value)| value)
    }

    /// Multiplies a number or a vector. Any other value is returned as it is.
    pub fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Vector(components, len) => Self::Vector(components.map(|component| component * factor), len),
            other => other.as_number().map_or(other, |number| Self::Number(number * factor)),
        }
    }
}

pub fn data_limit_message() -> String {
    format!("this value is over the limit of {MAX_DATA_DEPTH} levels or {MAX_DATA_SIZE} items and bytes")
}

impl From<DVec3> for Value {
    fn from(vector: DVec3) -> Self {
        Self::Vector(vector.extend(0.0).to_array(), 3)
    }
}

impl From<DMat3> for Value {
    fn from(matrix: DMat3) -> Self {
        Self::Matrix(matrix.to_cols_array().into())
    }
}

impl From<DMat4> for Value {
    fn from(matrix: DMat4) -> Self {
        Self::Matrix(matrix.to_cols_array().into())
    }
}

impl From<Option<Object>> for Value {
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::Nil, Self::Object)
    }
}

/// Numbers and vectors are interpolated. Any other value switches halfway.
impl Lerp for Value {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        match (self, to) {
            (Self::Number(from), Self::Number(to)) => Self::Number(from.mix(to, amount)),
            (Self::Vector(from, len), Self::Vector(to, _)) => Self::Vector(from.mix(to, amount), *len),
            _ if amount < 0.5 => self.clone(),
            _ => to.clone(),
        }
    }
}
