//! Converts the host's values to and from Lua's.

use mlua::{FromLua, IntoLua, Lua, Table};

use super::objects;
use super::registry::from_registry;
use crate::script::host::{AXES, MAT3_LEN, MAT4_LEN, Value};

/// No text that the host accepts is this long, so a longer one is cut short before it is copied.
const MAX_COPIED_TEXT_BYTES: usize = 64 * 1024;
const MIN_VECTOR_LEN: usize = 2;

impl IntoLua for Value {
    fn into_lua(self, lua: &Lua) -> mlua::Result<mlua::Value> {
        match self {
            Self::Nil => Ok(mlua::Value::Nil),
            Self::Bool(flag) => Ok(mlua::Value::Boolean(flag)),
            Self::Number(number) => Ok(mlua::Value::Number(number)),
            Self::Integer(number) => Ok(mlua::Value::Integer(number)),
            Self::Text(text) => text.into_lua(lua),
            Self::Vector([x, y, z, w], len) => {
                let constructor =
                    from_registry(lua, |registry| registry.vector_constructors[len - MIN_VECTOR_LEN].clone())?;
                constructor.call((x, y, z, w))
            }
            Self::Matrix(numbers) => from_registry(lua, |registry| registry.matrix_constructor.clone())?.call(numbers),
            Self::Object(object) => objects::to_userdata(lua, object).map(mlua::Value::UserData),
            Self::List(items) => items.into_lua(lua),
            Self::Record(members) => lua.create_table_from(members).map(mlua::Value::Table),
        }
    }
}

/// Anything that the host has no use for becomes `Nil`. Tables are read raw, so no code of the script runs.
impl FromLua for Value {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        Ok(match value {
            mlua::Value::Boolean(flag) => Self::Bool(flag),
            mlua::Value::Integer(number) => Self::Integer(number),
            mlua::Value::Number(number) => Self::Number(number),
            mlua::Value::String(text) => {
                let bytes = text.as_bytes();
                Self::Text(String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_COPIED_TEXT_BYTES)]).into())
            }
            mlua::Value::UserData(userdata) => objects::from_userdata(lua, &userdata).ok().into(),
            mlua::Value::Table(table) => read_vector(&table).or_else(|| read_matrix(&table)).unwrap_or_default(),
            _ => Self::Nil,
        })
    }
}

fn read_vector(table: &Table) -> Option<Value> {
    let mut components = [0.0; 4];
    let mut len = 0;
    for axis in AXES {
        let Ok(Some(number)) = table.raw_get::<Option<f64>>(axis) else { break };
        components[len] = number;
        len += 1;
    }
    (len >= MIN_VECTOR_LEN).then_some(Value::Vector(components, len))
}

fn read_matrix(table: &Table) -> Option<Value> {
    let numbers =
        table.raw_get::<Table>("m").ok().filter(|numbers| matches!(numbers.raw_len(), MAT3_LEN | MAT4_LEN))?;
    (1..=numbers.raw_len()).map(|position| numbers.raw_get(position).ok()).collect::<Option<_>>().map(Value::Matrix)
}
