//! Binds the host to Lua 5.4, in a sandbox.
//!
//! A scene has one Lua state, and each script has its own environment (its table of globals) in that state.
//! The `.lua` files beside this one run first. They build the sandbox and the API on the functions in `native`.

mod budget;
mod convert;
mod data;
mod errors;
mod native;
mod objects;
mod pattern;
mod registry;
mod slips;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use budget::Budget;
use mlua::{Function, Lua, LuaOptions, LuaString, StdLib, Table};
use registry::{Registry, host};
use walld_format::package::Package;
use walld_scene::Scene;

use super::engine::{Engine, Job, ScriptError, out_of_memory_message};
use super::host::{Host, Object, ScriptId, TaskId, Value};

const GLOBAL_OBJECTS: [(&str, Object); 4] = [
    ("engine", Object::Engine),
    ("input", Object::Input),
    ("localStorage", Object::Storage),
    ("thisScene", Object::Node(Scene::ROOT)),
];
const NO_ARGUMENTS: [Value; 2] = [Value::Nil, Value::Nil];

pub struct LuaEngine {
    /// The environments of the scripts that are loaded and not stopped.
    environments: HashMap<ScriptId, Table>,
    new_environment: Function,
    /// The name `update`. Each tick looks it up three times for every script, so it is converted only once.
    update_key: LuaString,
    /// The functions of timers, tweens and listeners, by task id.
    task_functions: Table,
    /// The audio buffers, by script.
    audio_buffers: Table,
    refill_audio_buffers: Function,
    /// The finalizers that wait to be called where the limits apply. Each entry is `{script, function}`.
    finalizer_queue: Table,
    next_finalizer: Option<Function>,
    /// The table that scripts know as `shared`.
    shared: Table,
    package: Arc<Package>,
    budget: Budget,
    lua: Lua,
}

impl LuaEngine {
    /// With a `seed`, `math.random` gives the same numbers on every run.
    pub fn new(package: Arc<Package>, seed: Option<i64>, max_bytes: usize) -> mlua::Result<Self> {
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH | StdLib::OS;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        lua.set_app_data(Box::<Host>::default());
        lua.set_app_data(slips::Suspects::default());
        let budget = Budget::install(&lua, max_bytes)?;
        let native = native::create_table(&lua, &budget, package.clone())?;
        let run = |name: &str, source| {
            lua.load(source).set_name(format!("={}{name}", errors::BUILTIN_PREFIX)).call::<Table>((&native, seed))
        };

        // The order matters, since each file keeps references to the library functions as the earlier ones left them.
        run("strings", include_str!("strings.lua"))?;
        let finalizer_queue = run("sandbox", include_str!("sandbox.lua"))?;
        let vectors = run("vectors", include_str!("vectors.lua"))?;
        let matrices = run("matrices", include_str!("matrices.lua"))?;
        let api = run("api", include_str!("api.lua"))?;
        let environment = run("environment", include_str!("environment.lua"))?;

        lua.set_app_data(Registry {
            vector_constructors: [vectors.get(2)?, vectors.get(3)?, vectors.get(4)?],
            matrix_constructor: matrices.get("fromNumbers")?,
            objects: lua.create_table()?,
            methods: api.get("methods")?,
        });
        Ok(Self {
            environments: HashMap::new(),
            new_environment: environment.get("newEnvironment")?,
            update_key: lua.create_string("update")?,
            task_functions: api.get("taskFunctions")?,
            audio_buffers: api.get("audioBuffers")?,
            refill_audio_buffers: api.get("refillAudioBuffers")?,
            finalizer_queue,
            next_finalizer: None,
            shared: lua.globals().get("shared")?,
            package,
            budget,
            lua,
        })
    }

    fn run_job(&mut self, job: Job, time_limit: Duration) -> Result<Value, ScriptError> {
        let script = host(&self.lua).current_script;
        let environment = self.environments.get(&script);
        let (function, arguments) = match job {
            Job::Load => return self.run_body(script, time_limit),
            Job::UpdateProperties => {
                if let Some(environment) = environment {
                    self.set_script_properties(environment).ok();
                }
                return Ok(Value::Nil);
            }
            Job::Callback { name, arguments } => (environment.and_then(|table| self.callback(table, name)), arguments),
            Job::Task(task) => {
                let function = self.task_functions.raw_get(task.id).ok();
                if task.is_last {
                    self.free_task_function(task.id);
                }
                (function, [task.value, Value::Bool(task.is_last)])
            }
            Job::RefillAudioBuffers => (Some(self.refill_audio_buffers.clone()), NO_ARGUMENTS),
            Job::Finalize => (self.next_finalizer.take(), NO_ARGUMENTS),
        };
        let Some(function) = function else { return Ok(Value::Nil) };
        let returned = self.call_with_limits(&function, arguments, time_limit)?;
        let is_nil = returned.is_nil();
        Ok(match self.lua.unpack(returned).unwrap_or_default() {
            // No slot takes an empty list, so the runner sees that something of no use was returned.
            Value::Nil if !is_nil => Value::List(Vec::new()),
            value => value,
        })
    }

    fn run_body(&mut self, script: ScriptId, time_limit: Duration) -> Result<Value, ScriptError> {
        let body = self.load_script(script).map_err(|error| self.exception(&error))?;
        let returned = self.call_with_limits(&body, NO_ARGUMENTS, time_limit)?;
        slips::check_callbacks(&self.lua, &self.script_path(), &self.environments[&script], returned.as_table());
        Ok(Value::Nil)
    }

    fn callback(&self, environment: &Table, name: &str) -> Option<Function> {
        if name == "update" { environment.raw_get(&self.update_key).ok() } else { environment.raw_get(name).ok() }
    }

    /// Creates a script's environment, and returns its compiled body.
    fn load_script(&mut self, script: ScriptId) -> mlua::Result<Function> {
        // Converting an object needs the real host, so these globals cannot be set in `new`.
        if self.environments.is_empty() {
            for (name, object) in GLOBAL_OBJECTS {
                self.lua.globals().raw_set(name, Value::Object(object))?;
            }
        }
        let this_layer_and_object = host(&self.lua).this_layer_and_object();
        let environment: Table = self.new_environment.call(this_layer_and_object)?;
        self.set_script_properties(&environment)?;
        self.environments.insert(script, environment.clone());
        let body = native::load_file(&self.lua, &self.package, &self.script_path(), environment)?;
        body.ok_or_else(|| mlua::Error::runtime("the file is missing"))
    }

    fn set_script_properties(&self, environment: &Table) -> mlua::Result<()> {
        // The host must be released before the value is converted, which may borrow it again.
        let properties = host(&self.lua).script_properties();
        environment.raw_set("scriptProperties", properties)
    }

    fn call_with_limits(
        &self,
        function: &Function,
        [first, second]: [Value; 2],
        time_limit: Duration,
    ) -> Result<mlua::Value, ScriptError> {
        self.budget.begin_call(time_limit);
        let result = function.call((first, second));
        let mut overrun = self.budget.end_call(&self.lua);

        if overrun.is_none()
            && (result.as_ref().is_err_and(errors::is_out_of_memory) || self.budget.is_over_memory(&self.lua))
        {
            // Lua does not say where it ran out of memory, so the message names the line where the callback starts.
            let line = function.info().line_defined.unwrap_or(0).max(1);
            overrun = Some(format!("{}:{line}: {}", self.script_path(), out_of_memory_message(self.budget.max_bytes)));
        }
        match overrun {
            Some(message) => Err(ScriptError::Overrun(errors::with_path(&self.script_path(), message))),
            None => result.map_err(|error| self.exception(&error)),
        }
    }

    fn exception(&self, error: &mlua::Error) -> ScriptError {
        ScriptError::Exception(errors::with_path(&self.script_path(), errors::describe(error)))
    }

    fn script_path(&self) -> String {
        host(&self.lua).current_script_name().to_owned()
    }

    fn free_task_function(&self, id: TaskId) {
        self.task_functions.raw_set(id, mlua::Nil).ok();
    }
}

impl Engine for LuaEngine {
    fn run(&mut self, real_host: &mut Box<Host>, job: Job, time_limit: Duration) -> Result<Value, ScriptError> {
        for id in real_host.tasks.drain_cancelled() {
            self.free_task_function(id);
        }
        std::mem::swap(real_host, &mut host(&self.lua));
        let result = self.run_job(job, time_limit);
        std::mem::swap(real_host, &mut host(&self.lua));
        result
    }

    fn has_callback(&self, script: ScriptId, name: &str) -> bool {
        self.environments.get(&script).is_some_and(|environment| self.callback(environment, name).is_some())
    }

    fn note_wrong_return(&mut self, real_host: &mut Box<Host>, callback: &str, cause: &str) {
        let environment = self.environments.get(&real_host.current_script);
        let Some(function) = environment.and_then(|table| self.callback(table, callback)) else { return };
        let fix = if cause.ends_with(" numbers") { "; return a vector, such as Vec3(1, 0, 0)" } else { "" };
        std::mem::swap(real_host, &mut host(&self.lua));
        slips::add_hint_at(&self.lua, &function, format!("what {callback} returns is ignored, since {cause}{fix}"));
        std::mem::swap(real_host, &mut host(&self.lua));
    }

    fn used_bytes(&self) -> usize {
        self.lua.used_memory()
    }

    fn unload(&mut self, script: ScriptId, tasks: &[TaskId]) {
        if let Some(environment) = self.environments.remove(&script) {
            environment.clear().ok();
        }
        for &id in tasks {
            self.free_task_function(id);
        }
        self.audio_buffers.raw_set(script, mlua::Nil).ok();
        // The next script would be stopped for the memory that this one has left in `shared`.
        if self.budget.is_over_memory(&self.lua) {
            self.shared.clear().ok();
        }
    }

    fn next_finalizer(&mut self) -> Option<ScriptId> {
        let entry: Table = self.finalizer_queue.raw_pop().ok()?;
        self.next_finalizer = entry.raw_get(2).ok();
        entry.raw_get(1).ok()
    }
}
