//! The Rust functions that walld's own JavaScript builds on. Scripts never see them.

use rquickjs::function::Func;
use rquickjs::{Ctx, Exception, Result};

use super::budget::Budget;
use super::convert::{from_js, to_js};
use super::shared_host::SharedHost;
use crate::script::host::{Arguments, Host, HostResult, MatrixMembers, Object, TaskId, Value};

const MAX_WORKSHOP_ID_CHARS: usize = 32;

type JsValue<'js> = rquickjs::Value<'js>;

/// Creates the object that each of walld's JavaScript files receives as `native`.
pub fn create_object<'js>(ctx: &Ctx<'js>, host: &SharedHost, budget: &Budget) -> Result<rquickjs::Object<'js>> {
    let native = rquickjs::Object::new(ctx.clone())?;
    native.set("takesData", Func::from(|method: String| Host::takes_data(&method)))?;
    native.set("matrixMembers", Func::from(matrix_members))?;
    // Unlike `Array.isArray`, this is false for a proxy.
    native.set("isArray", Func::from(|value: JsValue<'js>| value.is_array()))?;
    let shared_budget = budget.clone();
    native.set("checkLimits", Func::from(move |ctx: Ctx<'js>| check_limits(&ctx, &shared_budget)))?;

    // Every call into the host goes through this one function, so each checks the time and converts its arguments.
    let budget = budget.clone();
    let host = host.clone();
    let call_host = move |ctx: Ctx<'js>,
                          request: String,
                          handle: f64,
                          key: String,
                          a: JsValue<'js>,
                          b: JsValue<'js>,
                          c: JsValue<'js>| {
        check_limits(&ctx, &budget)?;
        let arguments = [from_js(&host, a)?, from_js(&host, b)?, from_js(&host, c)?];
        let result = handle_request(&mut host.lock(), &request, handle as u64, &key, arguments);
        match result {
            Ok(value) => to_js(&ctx, &host.lock(), value),
            Err(message) => Err(Exception::throw_message(&ctx, &message)),
        }
    };
    native.set("callHost", Func::from(call_host))?;
    Ok(native)
}

/// Returns the names of the static functions, and those of the methods.
fn matrix_members(dimension: usize) -> Vec<Vec<&'static str>> {
    let members = MatrixMembers::new(dimension);
    vec![members.constructors, members.methods]
}

fn check_limits(ctx: &Ctx, budget: &Budget) -> Result<()> {
    if budget.may_continue() { Ok(()) } else { Err(Exception::throw_internal(ctx, "over the limit")) }
}

/// `key` is the name of a field, a method or a function, or the id of a Workshop item.
fn handle_request(host: &mut Host, request: &str, handle: u64, key: &str, arguments: Arguments) -> HostResult<Value> {
    // Outside a call, the host is a placeholder that has no scripts.
    if host.current_script >= host.state.scene.scripts.len() {
        return Ok(Value::Nil);
    }
    let script = host.current_script;
    let object = host.resolve_handle(handle);
    let [first, ..] = &arguments;
    let number = first.as_number().unwrap_or(0.0);
    Ok(match (request, object) {
        ("get", _) => host.get_field(object, key).unwrap_or_default(),
        // As in Wallpaper Engine, a value of the wrong type changes nothing, and is not an error.
        ("set", _) => Value::Bool(host.set_field(object, key, first.clone()).unwrap_or(true)),
        ("call", Object::Engine | Object::Storage) => host.call_method(object, key, &arguments)?,
        ("call", _) => host.call_method(object, key, &arguments).unwrap_or_default(),
        ("methodNames", _) => Value::List(host.method_names(object).map(|name| Value::Text(name.into())).collect()),
        ("mat3", _) => host.call_matrix_function(3, key, &arguments)?,
        ("mat4", _) => host.call_matrix_function(4, key, &arguments)?,
        ("startTimer", _) => {
            Value::Integer(host.tasks.start_timer(&host.state, script, number, key == "setInterval")?)
        }
        ("addEndListener", _) => host.add_end_listener(object)?.map_or(Value::Nil, Value::Integer),
        ("cancelTask", _) => {
            host.tasks.cancel(number as TaskId);
            Value::Nil
        }
        ("setWorkshopId", _) => {
            host.workshop_ids.insert(script, key.chars().take(MAX_WORKSHOP_ID_CHARS).collect());
            Value::Nil
        }
        ("readWallClock", _) => Value::Number(host.read_wall_clock() as f64),
        ("log", _) => {
            host.log(first.as_text().unwrap_or_default().as_bytes());
            Value::Nil
        }
        _ => Value::Nil,
    })
}
