//! Reads nested Lua tables as lists and records, within the limits on their depth and size.

use mlua::{Lua, Table};

use super::errors::with_location;
use crate::script::host::{MAX_DATA_DEPTH, MAX_DATA_SIZE, Value, data_limit_message};

/// Reads the arguments of one call, which share [`MAX_DATA_SIZE`].
pub struct DataReader<'a> {
    lua: &'a Lua,
    remaining_size: usize,
}

impl<'a> DataReader<'a> {
    pub fn new(lua: &'a Lua) -> Self {
        Self { lua, remaining_size: MAX_DATA_SIZE }
    }

    /// Converts as `FromLua` does, except that a table without a metatable becomes a list or a record.
    pub fn read(&mut self, value: mlua::Value) -> mlua::Result<Value> {
        self.read_nested(value, 0)
    }

    fn read_nested(&mut self, value: mlua::Value, depth: usize) -> mlua::Result<Value> {
        let size = 1 + value.as_string().map_or(0, |text| text.as_bytes().len());
        if size > self.remaining_size || depth > MAX_DATA_DEPTH {
            return with_location(self.lua, Err(data_limit_message()));
        }
        self.remaining_size -= size;
        match value {
            mlua::Value::String(text) => Ok(Value::Text(text.to_string_lossy())),
            mlua::Value::Table(table) if table.metatable().is_none() => self.read_table(&table, depth),
            other => self.lua.unpack(other),
        }
    }

    /// A table with any text key is a record.
    fn read_table(&mut self, table: &Table, depth: usize) -> mlua::Result<Value> {
        let mut items = Vec::new();
        for position in 1..=table.raw_len() {
            items.push(self.read_nested(table.raw_get(position)?, depth + 1)?);
        }
        let mut members = Vec::new();
        table.for_each(|key: mlua::Value, value| {
            if let Value::Text(key) = self.read_nested(key, depth + 1)? {
                members.push((key, self.read_nested(value, depth + 1)?));
            }
            Ok(())
        })?;
        // A table has no order of its own, but the same table must always give the same layer.
        members.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(if members.is_empty() { Value::List(items) } else { Value::Record(members) })
    }
}
