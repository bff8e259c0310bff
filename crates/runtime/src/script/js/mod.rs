//! Binds the host to SceneScript, on QuickJS.
//!
//! A scene has one context, and each script is an ES module in that context. `sandbox.js`, `vectors.js` and `api.js`
//! run first, and build the sandbox and the API on the functions in `native`. Scripts can import the `WE*.js` files.

mod allocator;
mod budget;
mod convert;
mod errors;
mod native;
mod shared_host;

use std::collections::HashMap;
use std::time::Duration;

use budget::Budget;
use convert::{from_js, to_js};
use errors::{BUILTIN_PREFIX, ThrownError};
use rquickjs::context::EvalOptions;
use rquickjs::function::IntoArgs;
use rquickjs::loader::{BuiltinLoader, BuiltinResolver};
use rquickjs::{Context, Ctx, FromJs, Function, Module, Runtime};
use shared_host::SharedHost;
use walld_base::limits;

use super::engine::{Engine, Job, ScriptError};
use super::host::{Host, ScriptId, TaskId, Value};

/// The only modules that a script can import, each with its source.
const IMPORTABLE_MODULES: [(&str, &str); 3] = [
    ("WEMath", include_str!("WEMath.js")),
    ("WEVector", include_str!("WEVector.js")),
    ("WEColor", include_str!("WEColor.js")),
];
/// A thread's stack has 2 MiB, and the host needs some of that.
const MAX_STACK_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct JsEngine {
    /// The names of the functions that each script exports, for the scripts that are loaded and not stopped.
    callbacks: HashMap<ScriptId, Vec<String>>,
    host: SharedHost,
    budget: Budget,
    context: Context,
    runtime: Runtime,
}

impl JsEngine {
    /// With a `seed`, `Math.random` gives the same numbers on every run.
    pub fn new(seed: Option<i64>, max_bytes: usize) -> rquickjs::Result<Self> {
        let budget = Budget::new(max_bytes);
        let runtime = create_runtime(&budget)?;
        let context = Context::full(&runtime)?;
        let host = SharedHost::default();
        context.with(|ctx| {
            let native = native::create_object(&ctx, &host, &budget)?;
            // Each of these files is one function expression.
            let run = |name: &str, source: &str| {
                let mut options = EvalOptions::default();
                options.filename = Some(format!("{BUILTIN_PREFIX}{name}"));
                let function: Function = ctx.eval_with_options(source, options)?;
                function.call::<_, rquickjs::Value>((native.clone(), seed))
            };
            run("sandbox", include_str!("sandbox.js"))?;
            run("vectors", include_str!("vectors.js"))?;
            let api = rquickjs::Object::from_js(&ctx, run("api", include_str!("api.js"))?)?;
            ctx.store_userdata(api).map(drop).map_err(|_| rquickjs::Error::Unknown)
        })?;
        Ok(Self { callbacks: HashMap::new(), host, budget, context, runtime })
    }

    fn run_job(&mut self, ctx: &Ctx, job: Job) -> rquickjs::Result<Value> {
        let script = self.host.lock().current_script;
        match job {
            Job::Load => self.load_script(ctx, script)?,
            Job::UpdateProperties => self.set_script_properties(ctx, script)?,
            Job::Callback { name, arguments: [first, second] } => {
                let arguments = (script, name, self.pack(ctx, first)?, self.pack(ctx, second)?);
                return from_js(&self.host, call_api(ctx, "runCallback", arguments)?);
            }
            Job::Task(task) => call_api(ctx, "runTask", (script, task.id, task.is_last))?,
            Job::RefillAudioBuffers => call_api(ctx, "refillAudioBuffers", (script,))?,
            Job::Finalize => {}
        }
        Ok(Value::Nil)
    }

    fn load_script(&mut self, ctx: &Ctx, script: ScriptId) -> rquickjs::Result<()> {
        let binding = self.host.lock().state.scene.scripts[script].clone();
        let (this_layer, this_object) = self.host.lock().this_layer_and_object();
        call_api::<()>(ctx, "addScript", (script, self.pack(ctx, this_layer)?, self.pack(ctx, this_object)?))?;

        let source = binding.scene_script.unwrap_or_default();
        let module = Module::declare(ctx.clone(), binding.name, source.trim_start_matches(BYTE_ORDER_MARK))?;
        let (module, evaluation) = module.eval()?;
        evaluation.finish::<()>()?;

        let callbacks = call_api(ctx, "setExports", (script, module.namespace()?))?;
        self.set_script_properties(ctx, script)?;
        self.callbacks.insert(script, callbacks);
        Ok(())
    }

    fn set_script_properties(&self, ctx: &Ctx, script: ScriptId) -> rquickjs::Result<()> {
        let properties = self.host.lock().script_properties();
        call_api(ctx, "setScriptProperties", (script, self.pack(ctx, properties)?))
    }

    fn pack<'js>(&self, ctx: &Ctx<'js>, value: Value) -> rquickjs::Result<rquickjs::Value<'js>> {
        to_js(ctx, &self.host.lock(), value)
    }

    /// Runs the promise jobs that a call has queued, so that they count as part of that call.
    fn run_promise_jobs(&self, ctx: &Ctx) {
        while let Err(error) = ctx.drain_jobs() {
            error.into_value(ctx).ok();
            if self.budget.has_overrun() {
                return;
            }
        }
    }

    /// Empties the queue of promise jobs after an overrun. With no stack to run on, each job fails at once.
    fn discard_promise_jobs(&self) {
        self.runtime.set_max_stack_size(1);
        self.context.with(|ctx| self.run_promise_jobs(&ctx));
        self.runtime.set_max_stack_size(MAX_STACK_BYTES);
    }
}

impl Engine for JsEngine {
    fn run(&mut self, real_host: &mut Box<Host>, job: Job, time_limit: Duration) -> Result<Value, ScriptError> {
        self.host.swap(real_host);
        self.budget.begin_call(time_limit);
        let result = self.context.clone().with(|ctx| {
            let result = self.run_job(&ctx, job).map_err(|error| ThrownError::catch(&ctx, &error, &self.budget));
            self.run_promise_jobs(&ctx);
            result
        });
        let overrun = self.budget.end_call(&self.runtime);
        if overrun.is_some() {
            self.discard_promise_jobs();
        }
        self.host.swap(real_host);

        let describe = |location: Option<String>, cause| {
            format!("{}: {cause}", location.as_deref().unwrap_or(real_host.current_script_name()))
        };
        match overrun {
            Some(reason) => Err(ScriptError::Overrun(describe(result.err().and_then(|error| error.location), reason))),
            None => result.map_err(|error| ScriptError::Exception(describe(error.location, error.cause))),
        }
    }

    fn has_callback(&self, script: ScriptId, name: &str) -> bool {
        self.callbacks.get(&script).is_some_and(|exports| exports.iter().any(|export| export == name))
    }

    fn used_bytes(&self) -> usize {
        self.budget.used_bytes()
    }

    /// `api.js` keeps the functions of tasks with their script, so it needs no list of them.
    fn unload(&mut self, script: ScriptId, _tasks: &[TaskId]) {
        self.callbacks.remove(&script);
        self.budget.reclaim_memory(&self.runtime, |is_over_memory| {
            self.budget.begin_call(limits::SCRIPT_CALLBACK);
            self.context.with(|ctx| {
                if call_api::<()>(&ctx, "removeScript", (script, is_over_memory)).is_err() {
                    ctx.catch();
                }
            });
        });
    }
}

fn create_runtime(budget: &Budget) -> rquickjs::Result<Runtime> {
    let runtime = Runtime::new_with_alloc(allocator::LimitedAllocator(budget.clone()))?;
    let budget = budget.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || !budget.may_continue())));
    runtime.set_max_stack_size(MAX_STACK_BYTES);

    let mut resolver = BuiltinResolver::default();
    let mut loader = BuiltinLoader::default();
    for (name, source) in IMPORTABLE_MODULES {
        resolver.add_module(name);
        loader.add_module(name, source);
    }
    runtime.set_loader(resolver, loader);
    Ok(runtime)
}

/// Calls one of the functions that `api.js` returns.
fn call_api<'js, R: FromJs<'js>>(ctx: &Ctx<'js>, name: &str, arguments: impl IntoArgs<'js>) -> rquickjs::Result<R> {
    let function: Function = ctx.userdata::<rquickjs::Object>().ok_or(rquickjs::Error::Unknown)?.get(name)?;
    function.call(arguments)
}
