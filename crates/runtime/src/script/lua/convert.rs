//! The host's values and objects, in Lua.

use mlua::{
    AnyUserData, AppDataRefMut, Function, IntoLua, Lua, MetaMethod, MultiValue, Table, UserData, UserDataMethods,
};

use super::budget::place;
use crate::script::host::{DEEPEST_DATA, Host, LARGEST_DATA, Object, Outcome, Value, too_much_data};

const AXES: [&str; 4] = ["x", "y", "z", "w"];
/// No text that the host takes is this long, so a longer one need not be copied whole.
const LONGEST_COPIED_TEXT: usize = 64 * 1024;

/// What conversions need from the Lua state.
pub struct Registry {
    /// `Vec2`, `Vec3` and `Vec4`.
    pub vectors: [Function; 3],
    /// Makes a `Mat3` or a `Mat4` of its numbers.
    pub matrix: Function,
    /// One userdata for each object, so that it is always the same, and keeps a script's own fields.
    pub objects: Table,
    /// By name. It starts with those that are written in Lua.
    pub methods: Table,
}

struct Handle(u64);

pub fn host(lua: &Lua) -> AppDataRefMut<'_, Box<Host>> {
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
            Self::Matrix(numbers) => registry(lua, |registry| registry.matrix.clone())?.call(numbers),
            Self::Object(object) => handle(lua, object).map(mlua::Value::UserData),
            Self::List(items) => items.into_lua(lua),
            Self::Record(members) => lua.create_table_from(members).map(mlua::Value::Table),
        }
    }
}

/// Anything that the host has no use for is `Nil`. Reading it runs no code of the script's.
impl mlua::FromLua for Value {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        Ok(match value {
            mlua::Value::Boolean(flag) => Self::Bool(flag),
            mlua::Value::Integer(number) => Self::Whole(number),
            mlua::Value::Number(number) => Self::Number(number),
            mlua::Value::String(text) => {
                let bytes = text.as_bytes();
                Self::Text(String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_COPIED_TEXT)]).into())
            }
            mlua::Value::UserData(data) => data.borrow::<Handle>().ok().map(|handle| host(lua).object(handle.0)).into(),
            mlua::Value::Table(table) => {
                let (mut components, mut count) = ([0.0; 4], 0);
                while let Some(Ok(Some(number))) = AXES.get(count).map(|axis| table.raw_get::<Option<f64>>(*axis)) {
                    components[count] = number;
                    count += 1;
                }
                let matrix = || {
                    let numbers =
                        table.raw_get::<Table>("m").ok().filter(|numbers| [9, 16].contains(&numbers.raw_len()))?;
                    (1..=numbers.raw_len())
                        .map(|index| numbers.raw_get(index).ok())
                        .collect::<Option<_>>()
                        .map(Self::Matrix)
                };
                if count >= 2 { Self::Vector(components, count) } else { matrix().unwrap_or_default() }
            }
            _ => Self::Nil,
        })
    }
}

/// As `FromLua`, but a plain table becomes a list or a record. `room` is what is left of `LARGEST_DATA`.
fn data(lua: &Lua, value: mlua::Value, depth: usize, room: &mut usize) -> mlua::Result<Value> {
    let size = value.as_string().map_or(1, |text| 1 + text.as_bytes().len());
    let left = room.checked_sub(size).filter(|_| depth <= DEEPEST_DATA);
    *room = blame(lua, left.ok_or_else(too_much_data))?;
    let table = match value {
        mlua::Value::String(text) => return Ok(Value::Text(text.to_string_lossy())),
        mlua::Value::Table(table) if table.metatable().is_none() => table,
        other => return lua.unpack(other),
    };
    let (mut items, mut members) = (Vec::new(), Vec::new());
    for index in 1..=table.raw_len() {
        items.push(data(lua, table.raw_get(index)?, depth + 1, room)?);
    }
    table.for_each(|key: mlua::Value, value| {
        if let Value::Text(key) = data(lua, key, depth + 1, room)? {
            members.push((key, data(lua, value, depth + 1, room)?));
        }
        Ok(())
    })?;
    // A table has no order of its own, and the same one must always give the same layer.
    members.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(if members.is_empty() { Value::List(items) } else { Value::Record(members) })
}

fn handle(lua: &Lua, object: Object) -> mlua::Result<AnyUserData> {
    let (objects, handle) = (registry(lua, |registry| registry.objects.clone())?, host(lua).handle(object));
    let known = objects.raw_get::<Option<AnyUserData>>(object.place())?;
    if let Some(known) = known.filter(|known| known.borrow::<Handle>().is_ok_and(|known| known.0 == handle)) {
        return Ok(known);
    }
    let made = lua.create_userdata(Handle(handle))?;
    objects.raw_set(object.place(), &made).map(|()| made)
}

fn method(lua: &Lua, name: &'static str) -> mlua::Result<Function> {
    let call = move |lua: &Lua, mut given: MultiValue| {
        let this = given.front().filter(|this| this.is_userdata()).cloned().map(|this| lua.unpack(this)).transpose()?;
        let has_it = |object| host(lua).find_method(object, name).is_some();
        let object = match this {
            Some(Value::Object(object)) if has_it(object) => given.pop_front().map(|_| object),
            // These are the only ones of their kinds, so a dot does as well as a colon.
            _ => [Object::Engine, Object::Storage].into_iter().find(|&object| has_it(object)),
        };
        let object = blame(lua, object.ok_or_else(|| format!("call {name} with a colon, as in object:{name}()")))?;
        let (mut arguments, mut room) = (<[Value; 3]>::default(), LARGEST_DATA);
        for (argument, value) in arguments.iter_mut().zip(given) {
            *argument = if Host::takes_data(name) { data(lua, value, 0, &mut room)? } else { lua.unpack(value)? };
        }
        let outcome = host(lua).call(object, name, arguments);
        blame(lua, outcome)
    };
    let methods = registry(lua, |registry| registry.methods.clone())?;
    if let Some(known) = methods.raw_get(name)? {
        return Ok(known);
    }
    let made = lua.create_function(call)?;
    methods.raw_set(name, &made).map(|()| made)
}

impl UserData for Handle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_function(MetaMethod::Index, |lua, (this, key): (AnyUserData, mlua::BorrowedStr)| {
            let object = host(lua).object(this.borrow::<Self>()?.0);
            let field = host(lua).get(object, &key);
            if let Some(field) = field {
                return field.into_lua(lua);
            }
            let own: mlua::Value = this.named_user_value(&key)?;
            let name = own.is_nil().then(|| host(lua).find_method(object, &key)).flatten();
            name.map_or(Ok(own), |name| method(lua, name).map(mlua::Value::Function))
        });
        methods.add_meta_function(
            MetaMethod::NewIndex,
            |lua, (this, key, value): (AnyUserData, mlua::BorrowedStr, mlua::Value)| {
                let object = host(lua).object(this.borrow::<Self>()?.0);
                let converted = lua.unpack(value.clone())?;
                let outcome = host(lua).set(object, &key, converted);
                if blame(lua, outcome)? { Ok(()) } else { this.set_named_user_value(&key, value) }
            },
        );
        methods.add_meta_method(MetaMethod::ToString, |lua, this, _: MultiValue| {
            let host = host(lua);
            Ok(match (host.object(this.0), &host.state.scene) {
                (Object::Node(owner), scene) => scene.owners[owner].path.clone(),
                (Object::Animation(track), scene) => format!("animation {}", scene.track_name(track)),
                (other, _) => format!("{other:?}"),
            })
        });
    }
}
