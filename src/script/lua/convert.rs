//! The host's values and objects, in Lua.

use mlua::{
    AnyUserData, AppDataRefMut, Function, IntoLua, Lua, MetaMethod, MultiValue, Table, UserData, UserDataMethods,
};

use super::budget::place;
use crate::script::host::{Host, Object, Outcome, Value};

const AXES: [&str; 4] = ["x", "y", "z", "w"];
/// No text that the host takes is this long, so a longer one need not be copied whole.
const LONGEST_COPIED_TEXT: usize = 64 * 1024;

/// What conversions need from the Lua state.
pub struct Registry {
    /// `Vec2`, `Vec3` and `Vec4`.
    pub vectors: [Function; 3],
    /// One userdata for each object, so that it is always the same, and keeps a script's own fields.
    pub objects: Table,
    /// By name. It starts with those that are written in Lua.
    pub methods: Table,
}

struct Handle(Object);

pub fn host(lua: &Lua) -> AppDataRefMut<'_, Host> {
    lua.app_data_mut().expect("the host is set before any script runs")
}

fn registry<T>(lua: &Lua, part: impl FnOnce(&Registry) -> T) -> mlua::Result<T> {
    lua.app_data_ref().map(|registry| part(&registry)).ok_or_else(|| mlua::Error::runtime("Lua is still starting"))
}

/// Gives a complaint of the host the file and line that caused it.
pub fn blame<T>(lua: &Lua, outcome: Outcome<T>) -> mlua::Result<T> {
    outcome.map_err(|message| mlua::Error::runtime(format!("{}{message}", place(lua))))
}

impl IntoLua for Value {
    fn into_lua(self, lua: &Lua) -> mlua::Result<mlua::Value> {
        match self {
            Self::Nil => Ok(mlua::Value::Nil),
            Self::Bool(flag) => Ok(mlua::Value::Boolean(flag)),
            Self::Number(number) => Ok(mlua::Value::Number(number)),
            Self::Whole(number) => Ok(mlua::Value::Integer(number)),
            Self::Text(text) => text.into_lua(lua),
            Self::Vector([x, y, z, w], count) => {
                registry(lua, |registry| registry.vectors[count - 2].clone())?.call((x, y, z, w))
            }
            Self::Object(object) => handle(lua, object).map(mlua::Value::UserData),
            Self::List(items) => items.into_lua(lua),
            Self::Record(members) => lua.create_table_from(members).map(mlua::Value::Table),
        }
    }
}

/// Anything that the host has no use for is `Nil`. Reading it runs no code of the script's.
impl mlua::FromLua for Value {
    fn from_lua(value: mlua::Value, _: &Lua) -> mlua::Result<Self> {
        Ok(match value {
            mlua::Value::Boolean(flag) => Self::Bool(flag),
            mlua::Value::Integer(number) => Self::Whole(number),
            mlua::Value::Number(number) => Self::Number(number),
            mlua::Value::String(text) => {
                let bytes = text.as_bytes();
                Self::Text(String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_COPIED_TEXT)]).into())
            }
            mlua::Value::UserData(data) => data.borrow::<Handle>().ok().map(|handle| handle.0).into(),
            mlua::Value::Table(table) => {
                let (mut components, mut count) = ([0.0; 4], 0);
                while let Some(Ok(Some(number))) = AXES.get(count).map(|axis| table.raw_get::<Option<f64>>(*axis)) {
                    components[count] = number;
                    count += 1;
                }
                if count >= 2 { Self::Vector(components, count) } else { Self::Nil }
            }
            _ => Self::Nil,
        })
    }
}

fn handle(lua: &Lua, object: Object) -> mlua::Result<AnyUserData> {
    let key = match object {
        Object::Engine => 0,
        Object::Input => 4,
        Object::Owner(index) => 4 * index + 1,
        Object::Animation(index) => 4 * index + 2,
        Object::TextureAnimation(index) => 4 * index + 3,
    };
    cached(&registry(lua, |registry| registry.objects.clone())?, key, || lua.create_userdata(Handle(object)))
}

fn method(lua: &Lua, name: &'static str) -> mlua::Result<Function> {
    let call = move |lua: &Lua, (this, first, second): (Value, Value, Value)| {
        let outcome = match (this, &mut *host(lua)) {
            (Value::Object(object), host) if host.methods(object).contains(&name) => {
                host.call(object, name, [first, second])
            }
            // The engine is the only one of its kind, so a dot does as well as a colon.
            (_, host) if host.methods(Object::Engine).contains(&name) => {
                host.call(Object::Engine, name, Default::default())
            }
            _ => Err(format!("call {name} with a colon, as in object:{name}()")),
        };
        blame(lua, outcome)
    };
    cached(&registry(lua, |registry| registry.methods.clone())?, name, || lua.create_function(call))
}

fn cached<T>(cache: &Table, key: impl IntoLua + Copy, make: impl FnOnce() -> mlua::Result<T>) -> mlua::Result<T>
where
    T: mlua::FromLua + IntoLua + Clone,
{
    if let Some(known) = cache.raw_get(key)? {
        return Ok(known);
    }
    make().and_then(|made| cache.raw_set(key, made.clone()).map(|()| made))
}

impl UserData for Handle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_function(MetaMethod::Index, |lua, (this, key): (AnyUserData, mlua::BorrowedStr)| {
            let object = this.borrow::<Self>()?.0;
            let name = host(lua).methods(object).iter().find(|name| **name == &*key);
            if let Some(name) = name {
                return method(lua, name).map(mlua::Value::Function);
            }
            let field = host(lua).get(object, &key);
            field.map_or_else(|| this.named_user_value(&key), |value| value.into_lua(lua))
        });
        methods.add_meta_function(
            MetaMethod::NewIndex,
            |lua, (this, key, value): (AnyUserData, mlua::BorrowedStr, mlua::Value)| {
                let (object, converted) = (this.borrow::<Self>()?.0, lua.unpack(value.clone())?);
                let outcome = host(lua).set(object, &key, converted);
                if blame(lua, outcome)? { Ok(()) } else { this.set_named_user_value(&key, value) }
            },
        );
        methods.add_meta_method(MetaMethod::ToString, |lua, this, _: MultiValue| {
            Ok(match (this.0, &host(lua).world.model) {
                (Object::Owner(owner), model) => model.owners[owner].path.clone(),
                (Object::Animation(track), model) => format!("animation {}", model.track_name(track)),
                (other, _) => format!("{other:?}"),
            })
        });
    }
}
