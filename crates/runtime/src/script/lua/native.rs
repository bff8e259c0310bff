//! The functions that walld's own Lua files build on. Scripts never see them.

use std::sync::Arc;

use mlua::chunk::ChunkMode;
use mlua::{BorrowedBytes, Function, IntoLua, Lua, MultiValue, Table};
use walld_format::package::Package;

use super::budget::Budget;
use super::convert::{blame, host};
use super::pattern::{Capture, Pattern};
use crate::script::host::{Host, Object, TaskId, TweenSpec, Value};

pub fn table(lua: &Lua, budget: &Budget, package: Arc<Package>) -> mlua::Result<Table> {
    let native = lua.create_table()?;
    let (checked, asked, matching) = (budget.clone(), budget.clone(), budget.clone());
    native.set("check", lua.create_function(move |lua, ()| checked.check(lua).map_err(mlua::Error::runtime))?)?;
    native.set("hasOverrun", lua.create_function(move |_, ()| Ok(asked.has_overrun()))?)?;
    native.set("search", lua.create_function(move |lua, arguments| search(lua, &matching, arguments))?)?;
    native.set("fail", lua.create_function(|lua, message: String| blame::<()>(lua, Err(message)))?)?;
    native.set("caller", lua.create_function(|lua, ()| Ok(host(lua).caller))?)?;
    native.set(
        "log",
        lua.create_function(|lua, text: BorrowedBytes| {
            host(lua).log(&text);
            Ok(())
        })?,
    )?;
    native.set("matrixMembers", lua.create_function(|_, side| Ok(<(_, _)>::from(Host::matrix_members(side))))?)?;
    native.set("matrix", lua.create_function(call_matrix)?)?;
    native.set("audioBuffers", lua.create_function(audio_buffers)?)?;
    native.set("listenForEnd", lua.create_function(listen_for_end)?)?;
    native.set(
        "loadFile",
        lua.create_function(move |lua, (path, environment): (String, Table)| {
            load_file(lua, &package, &path, environment)
        })?,
    )?;

    native.set("startTimer", lua.create_function(start_timer)?)?;
    native.set("startTween", lua.create_function(start_tween)?)?;
    native.set("isRunning", lua.create_function(|lua, id| Ok(host(lua).tasks.is_running(id)))?)?;
    native.set(
        "cancel",
        lua.create_function(|lua, id| {
            host(lua).tasks.cancel(id);
            Ok(())
        })?,
    )?;
    native.set(
        "turn",
        lua.create_function(|lua, id| {
            host(lua).tasks.turn(id);
            Ok(())
        })?,
    )?;
    native.set("finish", lua.create_function(finish_tween)?)?;
    Ok(native)
}

/// Compiles a script of the package. `None` if there is no such file.
pub fn load_file(lua: &Lua, package: &Package, path: &str, environment: Table) -> mlua::Result<Option<Function>> {
    let text = package.find(path).and_then(|blob| blob.map(|blob| blob.text()).transpose());
    let Some(text) = blame(lua, text.map_err(|error| error.to_string()))? else { return Ok(None) };
    let chunk = lua.load(text).set_name(format!("@{path}")).set_mode(ChunkMode::Text);
    chunk.set_environment(environment).into_function().map(Some)
}

/// Returns the first and last position of a match, then its captures. Positions count from 1.
fn search(
    lua: &Lua,
    budget: &Budget,
    (text, pattern, from, anchored): (BorrowedBytes, BorrowedBytes, usize, bool),
) -> mlua::Result<MultiValue> {
    let starts = from.saturating_sub(1)..if anchored { from.min(text.len() + 1) } else { text.len() + 1 };
    let found = Pattern::parse(&pattern).and_then(|pattern| pattern.find(&text, starts, &|| budget.check(lua)));
    let Some(found) = blame(lua, found)? else { return Ok(MultiValue::new()) };
    let captures = found.captures.into_iter().map(|capture| match capture {
        Capture::Text(range) => lua.create_string(&text[range]).map(mlua::Value::String),
        Capture::Position(at) => (at + 1).into_lua(lua),
    });
    [(found.range.start + 1).into_lua(lua), found.range.end.into_lua(lua)].into_iter().chain(captures).collect()
}

fn start_timer(lua: &Lua, (seconds, repeats): (f64, bool)) -> mlua::Result<TaskId> {
    let host = &mut **host(lua);
    blame(lua, host.tasks.start_timer(&host.state, host.caller, seconds, repeats))
}

fn call_matrix(lua: &Lua, (side, name, a, b, c): (usize, String, Value, Value, Value)) -> mlua::Result<Value> {
    blame(lua, host(lua).call_matrix(side, &name, &[a, b, c]))
}

fn audio_buffers(lua: &Lua, count: Value) -> mlua::Result<Value> {
    blame(lua, host(lua).call(Object::Engine, "registerAudioBuffers", [count, Value::Nil, Value::Nil]))
}

fn listen_for_end(lua: &Lua, video: Value) -> mlua::Result<Option<TaskId>> {
    let (host, Value::Object(Object::Video(texture))) = (&mut **host(lua), video) else { return Ok(None) };
    blame(lua, host.tasks.listen_for_end(host.caller, texture).map(Some))
}

type TweenArguments = (Value, Option<String>, Value, Value, f64, String, bool);

fn start_tween(
    lua: &Lua,
    (object, key, from, to, duration, easing, reverse): TweenArguments,
) -> mlua::Result<(TaskId, Value)> {
    let host = &mut **host(lua);
    let slot = key.map(|key| {
        let slot = if let Value::Object(Object::Node(owner)) = object {
            host.state.scene.find_slot(owner, &key)
        } else {
            None
        };
        slot.ok_or(format!("this object has no property {key} to tween"))
    });
    let spec = TweenSpec {
        slot: blame(lua, slot.transpose())?,
        from,
        to,
        duration,
        easing: blame(lua, easing.parse())?,
        reverse,
    };
    blame(lua, host.tasks.start_tween(&host.state, host.caller, spec))
}

fn finish_tween(lua: &Lua, id: TaskId) -> mlua::Result<Option<Value>> {
    let host = &mut **host(lua);
    Ok(host.tasks.finish(&mut host.state, id))
}
