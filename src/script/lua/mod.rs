//! The host API bound to Lua 5.4, in a sandbox. A scene has one state, and each script an environment in it.

mod budget;
mod convert;
mod native;
mod pattern;

use std::sync::Arc;
use std::time::Duration;

use mlua::{AppDataRefMut, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, StdLib, Table};

use super::host::{Due, Host, Object, ScriptId, Value};
use crate::format::package::Package;
use crate::limits;
use crate::scene::Model;
use budget::Budget;
use convert::Registry;

/// Why a call did not return. Each holds the file, the line and the cause.
#[derive(Debug)]
pub enum Fault {
    Error(String),
    /// It passed a limit, and must not run again.
    Overrun(String),
}

pub type Callback = Function;

pub struct LuaEngine {
    /// By script. `None` once it is stopped.
    environments: Vec<Option<Table>>,
    new_environment: Function,
    /// The functions of timers and tweens, by their ids.
    tasks: Table,
    /// Scripts and finalizers, in pairs, that wait to be called where a limit can stop them.
    finalizers: Table,
    shared: Table,
    package: Arc<Package>,
    budget: Budget,
    lua: Lua,
}

impl LuaEngine {
    /// With a `seed`, `math.random` gives the same numbers on every run.
    pub fn new(host: Host, package: Arc<Package>, seed: Option<i64>) -> mlua::Result<Self> {
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH | StdLib::OS;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        let environments = vec![None; host.world.model.scripts.len()];
        lua.set_app_data(host);
        let budget = Budget::install(&lua)?;
        budget.end(&lua);
        let native = native::table(&lua, &budget, package.clone())?;
        let run =
            |name: &str, source| lua.load(source).set_name(format!("=walld/{name}")).call::<Table>((&native, seed));

        run("strings", include_str!("strings.lua"))?;
        let finalizers = run("sandbox", include_str!("sandbox.lua"))?;
        let makers = run("vectors", include_str!("vectors.lua"))?;
        let api = run("api", include_str!("api.lua"))?;
        let vectors = [makers.get(2)?, makers.get(3)?, makers.get(4)?];
        lua.set_app_data(Registry { vectors, objects: lua.create_table()?, methods: api.get("methods")? });
        for (name, object) in
            [("engine", Object::Engine), ("input", Object::Input), ("thisScene", Object::Owner(Model::SCENE))]
        {
            lua.globals().set(name, Value::Object(object))?;
        }
        let (new_environment, tasks, shared) =
            (api.get("newEnvironment")?, api.get("tasks")?, lua.globals().get("shared")?);
        Ok(Self { environments, new_environment, tasks, finalizers, shared, package, budget, lua })
    }

    pub fn host(&self) -> AppDataRefMut<'_, Host> {
        convert::host(&self.lua)
    }

    /// Runs the body of a script.
    pub fn load(&mut self, script: ScriptId) -> Result<(), Fault> {
        let model = self.host().world.model.clone();
        let (path, slot) = (&model.scripts[script].path, model.scripts[script].slot);
        let layer = model.owner_of(slot).layer.map(|layer| Object::Owner(model.layers[layer].owner));
        let this_object = Value::Object(Object::Owner(model.sites[slot].owner));

        let compile = |environment: Table| {
            Ok((native::load_file(&self.lua, &self.package, path, environment.clone())?, environment))
        };
        let compiled = self.new_environment.call((Value::from(layer), this_object)).and_then(compile);
        let (body, environment) = compiled.map_err(|error| Fault::Error(with_path(path, describe(&error))))?;
        self.environments[script] = Some(environment);
        self.call(script, &body.ok_or(Fault::Error(format!("{path}: the file is missing")))?, (), limits::SCRIPT_LOAD)
    }

    /// A global function of a script.
    pub fn callback(&self, script: ScriptId, name: &str) -> Option<Callback> {
        self.environments[script].as_ref()?.raw_get(name).ok()
    }

    pub fn call<R: FromLuaMulti>(
        &self,
        script: ScriptId,
        callback: &Callback,
        arguments: impl IntoLuaMulti,
        limit: Duration,
    ) -> Result<R, Fault> {
        self.host().caller = script;
        self.budget.begin(limit);
        let returned = callback.call(arguments);
        let overrun = self.budget.end(&self.lua);
        self.drop_ended_tasks();

        let is_out_of_memory =
            returned.as_ref().is_err_and(|error| matches!(root_cause(error), mlua::Error::MemoryError(_)));
        let memory = || is_out_of_memory.then(budget::out_of_memory).or_else(|| budget::memory_overrun(&self.lua));
        let path = || self.host().world.model.scripts[script].path.clone();
        // Lua does not say where it ran out of memory, so this names the line where the callback starts.
        let start = || format!("{}:{}: ", path(), callback.info().line_defined.unwrap_or(0).max(1));
        match overrun.or_else(|| memory().map(|reason| start() + &reason)) {
            Some(message) => Err(Fault::Overrun(with_path(&path(), message))),
            None => returned.map_err(|error| Fault::Error(with_path(&path(), describe(&error)))),
        }
    }

    /// Calls the function of a timer or a tween, unless that was cancelled meanwhile.
    pub fn run_task(&self, due: Due) -> Result<(), Fault> {
        let Ok(task) = self.tasks.raw_get::<Function>(due.id) else { return Ok(()) };
        if due.is_last {
            self.tasks.raw_set(due.id, mlua::Nil).ok();
        }
        self.call(due.script, &task, (due.value, due.is_last), limits::SCRIPT_CALLBACK)
    }

    /// The next `__gc` function that is waiting, ready to be called, and its script.
    pub fn next_finalizer(&self) -> Option<(ScriptId, Callback)> {
        let entry: Table = self.finalizers.raw_pop().ok()?;
        Some((entry.raw_get(1).ok()?, entry.raw_get(2).ok()?))
    }

    /// Frees all that a script holds.
    pub fn unload(&mut self, script: ScriptId) {
        self.environments[script].take().map(|environment| environment.clear());
        self.host().tasks.cancel_all_of(script);
        self.drop_ended_tasks();
        // What it left there would have the next script blamed.
        if budget::memory_overrun(&self.lua).is_some() {
            self.shared.clear().ok();
        }
    }

    fn drop_ended_tasks(&self) {
        let dropped = std::mem::take(&mut self.host().tasks.dropped);
        dropped.into_iter().for_each(|id| drop(self.tasks.raw_set(id, mlua::Nil)));
    }
}

fn root_cause(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => root_cause(cause),
        other => other,
    }
}

fn describe(error: &mlua::Error) -> String {
    let message = match root_cause(error) {
        mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => message.clone(),
        other => other.to_string(),
    };
    let (cause, traceback) = message.split_once("\nstack traceback:").unwrap_or((&message, ""));
    // An error from walld's own Lua, or one raised without a place, is blamed on the script's line under it.
    let cause = cause.strip_prefix("walld/").and_then(|rest| rest.split_once(": ")).map_or(cause, |(_, cause)| cause);
    let place = traceback
        .lines()
        .filter_map(|line| line.trim().split_once(": in "))
        .map(|(place, _)| place)
        .find(|place| place.contains(".lua:"));
    place.filter(|_| !cause.contains(".lua:")).map_or(cause.into(), |place| format!("{place}: {cause}"))
}

fn with_path(path: &str, message: String) -> String {
    if message.contains(path) || message.contains(".lua:") { message } else { format!("{path}: {message}") }
}
