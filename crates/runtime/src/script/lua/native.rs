//! The Rust functions that walld's own Lua files build on. Scripts never see them.

use std::sync::Arc;

use mlua::chunk::ChunkMode;
use mlua::{BorrowedBytes, Function, IntoLua, Lua, MultiValue, Table};
use walld_format::package::Package;

use super::budget::Budget;
use super::errors::with_location;
use super::pattern::{Capture, Pattern};
use super::registry::host;
use super::slips;
use crate::script::host::{Host, HostResult, MatrixMembers, Object, TaskId, TweenSpec, Value};

/// Creates the table that each of walld's Lua files receives as `native`.
pub fn create_table(lua: &Lua, budget: &Budget, package: Arc<Package>) -> mlua::Result<Table> {
    let native = lua.create_table()?;
    add_budget_functions(lua, &native, budget)?;

    native.set("fail", lua.create_function(|lua, message: String| with_location::<()>(lua, Err(message)))?)?;
    native.set("currentScript", lua.create_function(|lua, ()| Ok(host(lua).current_script))?)?;
    native.set("log", lua.create_function(log)?)?;
    native.set("readWallClock", lua.create_function(read_wall_clock)?)?;
    native.set("tweenOptions", slips::TWEEN_OPTIONS)?;
    native.set("noteTweenOption", lua.create_function(slips::note_tween_option)?)?;
    let load = move |lua: &Lua, (path, environment): (String, Table)| load_file(lua, &package, &path, environment);
    native.set("loadFile", lua.create_function(load)?)?;

    native.set("matrixMembers", lua.create_function(matrix_members)?)?;
    native.set("callMatrix", lua.create_function(call_matrix)?)?;
    native.set("audioBuffers", lua.create_function(audio_buffers)?)?;

    native.set("startTimer", lua.create_function(start_timer)?)?;
    native.set("addEndListener", lua.create_function(add_end_listener)?)?;
    native.set("cancelTask", lua.create_function(cancel_task)?)?;
    native.set("startTween", lua.create_function(start_tween)?)?;
    native.set("isTweenRunning", lua.create_function(|lua, id| Ok(host(lua).tasks.is_tween_running(id)))?)?;
    native.set("reverseTween", lua.create_function(reverse_tween)?)?;
    native.set("finishTween", lua.create_function(finish_tween)?)?;
    Ok(native)
}

fn add_budget_functions(lua: &Lua, native: &Table, budget: &Budget) -> mlua::Result<()> {
    let shared = budget.clone();
    native.set("checkLimits", lua.create_function(move |lua, ()| shared.check(lua).map_err(mlua::Error::runtime))?)?;
    let shared = budget.clone();
    native.set("hasOverrun", lua.create_function(move |_, ()| Ok(shared.has_overrun()))?)?;
    let shared = budget.clone();
    native.set("search", lua.create_function(move |lua, arguments| search(lua, &shared, arguments))?)
}

/// Compiles a script of the package. Returns `None` if there is no such file.
pub fn load_file(lua: &Lua, package: &Package, path: &str, environment: Table) -> mlua::Result<Option<Function>> {
    let source = package.find(path).and_then(|blob| blob.map(|blob| blob.text()).transpose());
    let Some(source) = with_location(lua, source.map_err(|error| error.to_string()))? else { return Ok(None) };
    slips::note_source(lua, path, &source);
    // Only source text is accepted, since a binary chunk can crash Lua.
    let chunk = lua.load(source).set_name(format!("@{path}")).set_mode(ChunkMode::Text);
    chunk.set_environment(environment).into_function().map(Some)
}

/// Returns the first and last position of a match, and then its captures. Positions count from 1, as in Lua.
fn search(
    lua: &Lua,
    budget: &Budget,
    (text, pattern, from, is_anchored): (BorrowedBytes, BorrowedBytes, usize, bool),
) -> mlua::Result<MultiValue> {
    let starts_end = if is_anchored { from.min(text.len() + 1) } else { text.len() + 1 };
    let starts = from.saturating_sub(1)..starts_end;
    let result = Pattern::parse(&pattern).and_then(|pattern| pattern.find(&text, starts, &|| budget.check(lua)));

    let mut values = MultiValue::new();
    let Some(found) = with_location(lua, result)? else { return Ok(values) };
    values.push_back((found.range.start + 1).into_lua(lua)?);
    values.push_back(found.range.end.into_lua(lua)?);
    for capture in found.captures {
        values.push_back(match capture {
            Capture::Text(range) => mlua::Value::String(lua.create_string(&text[range])?),
            Capture::Position(offset) => (offset + 1).into_lua(lua)?,
        });
    }
    Ok(values)
}

fn read_wall_clock(lua: &Lua, (): ()) -> mlua::Result<i64> {
    Ok(host(lua).read_wall_clock())
}

fn log(lua: &Lua, text: BorrowedBytes) -> mlua::Result<()> {
    host(lua).log(&text);
    Ok(())
}

/// Returns the names of the static functions, and those of the methods.
fn matrix_members(_: &Lua, dimension: usize) -> mlua::Result<(Vec<&'static str>, Vec<&'static str>)> {
    let members = MatrixMembers::new(dimension);
    Ok((members.constructors, members.methods))
}

fn call_matrix(lua: &Lua, (dimension, name, a, b, c): (usize, String, Value, Value, Value)) -> mlua::Result<Value> {
    with_host(lua, |host| host.call_matrix_function(dimension, &name, &[a, b, c]))
}

fn audio_buffers(lua: &Lua, band_count: Value) -> mlua::Result<Value> {
    with_host(lua, |host| host.register_audio_buffers(&band_count))
}

fn start_timer(lua: &Lua, (seconds, repeats): (f64, bool)) -> mlua::Result<TaskId> {
    with_host(lua, |host| host.tasks.start_timer(&host.state, host.current_script, seconds, repeats))
}

/// Returns `None` if `source` is nothing that ends.
fn add_end_listener(lua: &Lua, source: Value) -> mlua::Result<Option<TaskId>> {
    let Value::Object(object) = source else { return Ok(None) };
    with_host(lua, |host| host.add_end_listener(object))
}

fn cancel_task(lua: &Lua, id: TaskId) -> mlua::Result<()> {
    host(lua).tasks.cancel(id);
    Ok(())
}

type TweenArguments = (Value, Option<String>, Value, Value, f64, String, bool);

/// Returns the id of the tween, and the value that it starts from.
fn start_tween(
    lua: &Lua,
    (object, key, from, to, duration, easing, reverse): TweenArguments,
) -> mlua::Result<(TaskId, Value)> {
    with_host(lua, |host| {
        let find_slot = |key: String| {
            let slot = match object {
                Value::Object(Object::Node(node)) => host.state.scene.find_slot(node, &key),
                _ => None,
            };
            slot.ok_or_else(|| format!("this object has no property {key} to tween"))
        };
        let slot = key.map(find_slot).transpose()?;
        let spec = TweenSpec { slot, from, to, duration, easing: easing.parse()?, reverse };
        host.tasks.start_tween(&host.state, host.current_script, spec)
    })
}

fn reverse_tween(lua: &Lua, id: TaskId) -> mlua::Result<()> {
    host(lua).tasks.reverse_tween(id);
    Ok(())
}

fn finish_tween(lua: &Lua, id: TaskId) -> mlua::Result<Option<Value>> {
    with_host(lua, |host| Ok(host.tasks.finish_tween(&mut host.state, id)))
}

/// Calls into the host, and raises its error at the script's current line.
fn with_host<T>(lua: &Lua, call: impl FnOnce(&mut Host) -> HostResult<T>) -> mlua::Result<T> {
    let result = call(&mut host(lua));
    with_location(lua, result)
}
