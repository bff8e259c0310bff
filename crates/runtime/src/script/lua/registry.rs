//! The data that walld keeps in the Lua state, where its callbacks can reach it.

use mlua::{AppDataRefMut, Function, Lua, Table};

use crate::script::host::Host;

/// The Lua values that conversions need.
pub struct Registry {
    /// The constructors of `Vec2`, `Vec3` and `Vec4`.
    pub vector_constructors: [Function; 3],
    /// Makes a `Mat3` or a `Mat4` from a list of numbers.
    pub matrix_constructor: Function,
    /// The userdata of each object, by key. An object thus keeps its identity, and the fields that scripts add to it.
    pub objects: Table,
    /// The functions of methods, by name. It starts with those that `api.lua` defines.
    pub methods: Table,
}

/// Copies one value out of the registry.
pub fn from_registry<T>(lua: &Lua, select: impl FnOnce(&Registry) -> T) -> mlua::Result<T> {
    lua.app_data_ref().map(|registry| select(&registry)).ok_or_else(|| mlua::Error::runtime("Lua is still starting"))
}

/// Borrows the host. The borrow must end before any value is converted, since a conversion borrows it too.
pub fn host(lua: &Lua) -> AppDataRefMut<'_, Box<Host>> {
    lua.app_data_mut().expect("the host is set before any script runs")
}
