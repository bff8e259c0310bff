//! The host API bound to Lua 5.4, in a sandbox. A scene has one state, and each script an environment in it.

mod budget;
mod convert;
mod native;
mod pattern;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use budget::Budget;
use convert::{Registry, host};
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, StdLib, Table};
use walld_format::package::Package;
use walld_scene::Scene;

use super::engine::{Engine, Fault, Job};
use super::host::{Host, Object, ScriptId, TaskId, Value};
use super::time_limit::out_of_memory;

pub struct LuaEngine {
    /// Of the scripts that are loaded and not stopped.
    environments: HashMap<ScriptId, Table>,
    /// What `api.lua` gives.
    api: Table,
    /// The functions of timers and tweens, by their ids.
    tasks: Table,
    /// Scripts and finalizers, in pairs, that wait to be called where a limit can stop them.
    finalizers: Table,
    next_finalizer: Option<Function>,
    shared: Table,
    package: Arc<Package>,
    budget: Budget,
    lua: Lua,
}

impl LuaEngine {
    /// With a `seed`, `math.random` gives the same numbers on every run.
    pub fn new(package: Arc<Package>, seed: Option<i64>) -> mlua::Result<Self> {
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH | StdLib::OS;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        lua.set_app_data(Box::<Host>::default());
        let budget = Budget::install(&lua)?;
        let native = native::table(&lua, &budget, package.clone())?;
        let run =
            |name: &str, source| lua.load(source).set_name(format!("=walld/{name}")).call::<Table>((&native, seed));

        run("strings", include_str!("strings.lua"))?;
        let finalizers = run("sandbox", include_str!("sandbox.lua"))?;
        let makers = run("vectors", include_str!("vectors.lua"))?;
        let matrix = run("matrices", include_str!("matrices.lua"))?.get("make")?;
        let api = run("api", include_str!("api.lua"))?;
        let vectors = [makers.get(2)?, makers.get(3)?, makers.get(4)?];
        lua.set_app_data(Registry { vectors, matrix, objects: lua.create_table()?, methods: api.get("methods")? });
        let (tasks, shared, environments) = (api.get("tasks")?, lua.globals().get("shared")?, HashMap::new());
        Ok(Self { environments, api, tasks, finalizers, next_finalizer: None, shared, package, budget, lua })
    }

    fn work(&mut self, job: Job, limit: Duration) -> Result<Value, Fault> {
        let script = host(&self.lua).caller;
        let environment = self.environments.get(&script);
        let (function, arguments) = match job {
            Job::Load => (Some(self.compile(script).map_err(|error| self.error(&error))?), Default::default()),
            Job::Configure => {
                environment.map(|environment| self.configure(environment));
                return Ok(Value::Nil);
            }
            Job::Callback(name, arguments) => (environment.and_then(|globals| globals.raw_get(name).ok()), arguments),
            Job::Task(due) => {
                let task = self.tasks.raw_get(due.id).ok();
                if due.is_last {
                    self.tasks.raw_set(due.id, mlua::Nil).ok();
                }
                (task, [due.value, Value::Bool(due.is_last)])
            }
            Job::Refill => (self.api.raw_get("refill").ok(), Default::default()),
            Job::Finalize => (self.next_finalizer.take(), Default::default()),
        };
        function.map_or(Ok(Value::Nil), |function| self.call(&function, <(_, _)>::from(arguments), limit))
    }

    /// Gives a script its environment, and returns its body.
    fn compile(&mut self, script: ScriptId) -> mlua::Result<Function> {
        let (path, [layer, object]) = {
            let host = host(&self.lua);
            (host.caller_name().to_owned(), host.surroundings())
        };
        let scene = Object::Node(Scene::SCENE);
        let globals = [("engine", Object::Engine), ("input", Object::Input), ("localStorage", Object::Storage)];
        for (name, object) in globals.into_iter().chain([("thisScene", scene)]).filter(|_| self.environments.is_empty())
        {
            self.lua.globals().raw_set(name, Value::Object(object))?;
        }
        let environment: Table = self.api.raw_get::<Function>("newEnvironment")?.call((layer, object))?;
        self.configure(&environment)?;
        self.environments.insert(script, environment.clone());
        native::load_file(&self.lua, &self.package, &path, environment)?
            .ok_or(mlua::Error::runtime("the file is missing"))
    }

    fn configure(&self, environment: &Table) -> mlua::Result<()> {
        let properties = host(&self.lua).script_properties();
        environment.raw_set("scriptProperties", properties)
    }

    fn call(&self, function: &Function, arguments: impl IntoLuaMulti, limit: Duration) -> Result<Value, Fault> {
        self.budget.begin(limit);
        let returned = function.call(arguments);
        let overrun = self.budget.end(&self.lua);

        let is_out_of_memory =
            returned.as_ref().is_err_and(|error| matches!(root_cause(error), mlua::Error::MemoryError(_)));
        let memory = || is_out_of_memory.then(out_of_memory).or_else(|| budget::memory_overrun(&self.lua));
        let path = || host(&self.lua).caller_name().to_owned();
        // Lua does not say where it ran out of memory, so this names the line where the callback starts.
        let start = || format!("{}:{}: ", path(), function.info().line_defined.unwrap_or(0).max(1));
        match overrun.or_else(|| memory().map(|reason| start() + &reason)) {
            Some(message) => Err(Fault::Overrun(with_path(&path(), message))),
            None => returned.map_err(|error| self.error(&error)),
        }
    }

    fn error(&self, error: &mlua::Error) -> Fault {
        Fault::Error(with_path(host(&self.lua).caller_name(), describe(error)))
    }
}

impl Engine for LuaEngine {
    fn run(&mut self, lent: &mut Box<Host>, job: Job, limit: Duration) -> Result<Value, Fault> {
        lent.tasks.dropped.drain(..).for_each(|id| drop(self.tasks.raw_set(id, mlua::Nil)));
        std::mem::swap(lent, &mut host(&self.lua));
        let outcome = self.work(job, limit);
        std::mem::swap(lent, &mut host(&self.lua));
        outcome
    }

    fn has_callback(&self, script: ScriptId, name: &str) -> bool {
        self.environments.get(&script).is_some_and(|globals| globals.raw_get::<Function>(name).is_ok())
    }

    fn unload(&mut self, script: ScriptId, tasks: &[TaskId]) {
        self.environments.remove(&script).map(|environment| environment.clear());
        tasks.iter().for_each(|&id| drop(self.tasks.raw_set(id, mlua::Nil)));
        self.api.raw_get::<Table>("buffers").and_then(|buffers| buffers.raw_set(script, mlua::Nil)).ok();
        // What it left there would have the next script blamed.
        if budget::memory_overrun(&self.lua).is_some() {
            self.shared.clear().ok();
        }
    }

    fn next_finalizer(&mut self) -> Option<ScriptId> {
        let entry: Table = self.finalizers.raw_pop().ok()?;
        self.next_finalizer = entry.raw_get(2).ok();
        entry.raw_get(1).ok()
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
