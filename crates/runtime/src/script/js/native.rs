//! The functions that walld's own JavaScript builds on.

use rquickjs::function::Func;
use rquickjs::{Ctx, Exception, Result};

use super::LentHost;
use super::budget::Budget;
use super::convert::{from_js, to_js};
use crate::script::host::{Host, Object, Outcome, TaskId, Value};

type Js<'js> = rquickjs::Value<'js>;

pub fn object<'js>(ctx: &Ctx<'js>, host: &LentHost, budget: &Budget) -> Result<rquickjs::Object<'js>> {
    let native = rquickjs::Object::new(ctx.clone())?;
    let (budget, host) = (budget.clone(), host.clone());
    native.set("takesData", Func::from(|method: String| Host::takes_data(&method)))?;
    native.set("matrixMembers", Func::from(|side: usize| Vec::from(Host::matrix_members(side))))?;
    let checked = budget.clone();
    native.set("check", Func::from(move |ctx: Ctx<'js>| check(&ctx, &checked)))?;
    // One door, so that every way into the host checks the time and converts its arguments alike.
    let ask = move |ctx: Ctx<'js>, request: String, handle: f64, key: String, a: Js<'js>, b: Js<'js>, c: Js<'js>| {
        check(&ctx, &budget)?;
        let arguments = [from_js(&host, a)?, from_js(&host, b)?, from_js(&host, c)?];
        let outcome = answer(&mut host.lock(), &request, handle as u64, &key, arguments);
        match outcome {
            Ok(value) => to_js(&ctx, &host.lock(), value),
            Err(message) => Err(Exception::throw_message(&ctx, &message)),
        }
    };
    native.set("ask", Func::from(ask))?;
    Ok(native)
}

fn check(ctx: &Ctx, budget: &Budget) -> Result<()> {
    if budget.check() { Ok(()) } else { Err(Exception::throw_internal(ctx, "over the limit")) }
}

fn answer(host: &mut Host, request: &str, handle: u64, key: &str, arguments: [Value; 3]) -> Outcome<Value> {
    // Outside a call there is no script to answer.
    if host.caller >= host.state.scene.scripts.len() {
        return Ok(Value::Nil);
    }
    let (object, number) = (host.object(handle), arguments[0].as_number().unwrap_or(0.0));
    match (request, object) {
        ("get", _) => return Ok(host.get(object, key).unwrap_or_default()),
        // As in Wallpaper Engine, a value of the wrong type changes nothing, and is no error.
        ("set", _) => return Ok(Value::Bool(host.set(object, key, arguments[0].clone()).unwrap_or(true))),
        ("call", Object::Engine | Object::Storage) => return host.call(object, key, arguments),
        ("call", _) => return host.call(object, key, arguments).or(Ok(Value::Nil)),
        ("methods", _) => return Ok(Value::List(host.methods(object).map(|name| Value::Text(name.into())).collect())),
        ("mat3", _) => return host.call_matrix(3, key, &arguments),
        ("mat4", _) => return host.call_matrix(4, key, &arguments),
        ("timer", _) => {
            return host.tasks.start_timer(&host.state, host.caller, number, key == "setInterval").map(Value::Whole);
        }
        ("listenForEnd", Object::Video(texture)) => {
            return host.tasks.listen_for_end(host.caller, texture).map(Value::Whole);
        }
        ("cancel", _) => host.tasks.cancel(number as TaskId),
        ("workshop", _) => drop(host.workshop_ids.insert(host.caller, key.chars().take(32).collect())),
        ("log", _) => host.log(arguments[0].as_text().unwrap_or_default().as_bytes()),
        _ => {}
    }
    Ok(Value::Nil)
}
