//! Presents the host's objects to Lua as userdata with fields and methods.

use mlua::{AnyUserData, BorrowedStr, Function, IntoLua, Lua, MetaMethod, MultiValue, UserData, UserDataMethods};

use super::data::DataReader;
use super::errors::with_location;
use super::registry::{from_registry, host};
use super::slips;
use crate::script::host::{Arguments, Host, Object, Value};

/// There is only one of each of these, so their methods work with a dot as well as with a colon.
const SINGLETONS: [Object; 2] = [Object::Engine, Object::Storage];

/// The userdata holds only the object's handle. Lua's error messages show the name of this type.
struct Handle(u64);

impl UserData for Handle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_function(MetaMethod::Index, get_member);
        methods.add_meta_function(MetaMethod::NewIndex, set_member);
        methods.add_meta_method(MetaMethod::ToString, |lua, this, _: MultiValue| {
            let host = host(lua);
            Ok(host.describe_object(host.resolve_handle(this.0)))
        });
    }
}

/// Returns the one userdata that stands for an object.
pub fn to_userdata(lua: &Lua, object: Object) -> mlua::Result<AnyUserData> {
    let cache = from_registry(lua, |registry| registry.objects.clone())?;
    let handle = host(lua).handle_of(object);
    if let Some(cached) = cache.raw_get::<Option<AnyUserData>>(object.key())?
        && cached.borrow::<Handle>().is_ok_and(|cached_handle| cached_handle.0 == handle)
    {
        return Ok(cached);
    }
    let userdata = lua.create_userdata(Handle(handle))?;
    cache.raw_set(object.key(), &userdata)?;
    Ok(userdata)
}

pub fn from_userdata(lua: &Lua, userdata: &AnyUserData) -> mlua::Result<Object> {
    let handle = userdata.borrow::<Handle>()?.0;
    Ok(host(lua).resolve_handle(handle))
}

/// Looks for a field of the host, then for one that a script has added, and then for a method.
fn get_member(lua: &Lua, (this, key): (AnyUserData, BorrowedStr)) -> mlua::Result<mlua::Value> {
    let object = from_userdata(lua, &this)?;
    let field = host(lua).get_field(object, &key);
    if let Some(field) = field {
        if matches!(field, Value::Vector(..)) {
            slips::check_vector_read(lua, &key);
        }
        return field.into_lua(lua);
    }
    let script_field: mlua::Value = this.named_user_value(&key)?;
    if !script_field.is_nil() {
        return Ok(script_field);
    }
    let method = host(lua).find_method(object, &key);
    match method {
        Some(name) => method_function(lua, name).map(mlua::Value::Function),
        None => Ok(mlua::Value::Nil),
    }
}

/// A key that the host does not know becomes a field of the script's own.
fn set_member(lua: &Lua, (this, key, value): (AnyUserData, BorrowedStr, mlua::Value)) -> mlua::Result<()> {
    let object = from_userdata(lua, &this)?;
    let converted = lua.unpack(value.clone())?;
    let result = host(lua).set_field(object, &key, converted);
    let is_host_field = with_location(lua, result)?;
    if is_host_field {
        return Ok(());
    }
    if this.named_user_value::<mlua::Value>(&key)?.is_nil() {
        slips::check_new_field(lua, object, &key);
    }
    this.set_named_user_value(&key, value)
}

/// Returns the function of a method, which all objects share.
fn method_function(lua: &Lua, name: &'static str) -> mlua::Result<Function> {
    let cache = from_registry(lua, |registry| registry.methods.clone())?;
    if let Some(cached) = cache.raw_get(name)? {
        return Ok(cached);
    }
    let function = lua.create_function(move |lua, values| call_method(lua, name, values))?;
    cache.raw_set(name, &function)?;
    Ok(function)
}

fn call_method(lua: &Lua, name: &str, mut values: MultiValue) -> mlua::Result<Value> {
    let Some(object) = take_receiver(lua, name, &mut values) else {
        return with_location(lua, Err(format!("call {name} with a colon, as in object:{name}()")));
    };
    let mut arguments = Arguments::default();
    let mut reader = DataReader::new(lua);
    for (argument, value) in arguments.iter_mut().zip(values) {
        *argument = if Host::takes_data(name) { reader.read(value)? } else { lua.unpack(value)? };
    }
    let result = host(lua).call_method(object, name, &arguments);
    with_location(lua, result)
}

/// Returns the object that a method is called on. If that is the first of `values`, it is removed.
fn take_receiver(lua: &Lua, method: &str, values: &mut MultiValue) -> Option<Object> {
    let has_method = |object| host(lua).find_method(object, method).is_some();
    if let Some(mlua::Value::UserData(first)) = values.front()
        && let Ok(object) = from_userdata(lua, first)
        && has_method(object)
    {
        values.pop_front();
        return Some(object);
    }
    SINGLETONS.into_iter().find(|&object| has_method(object))
}
