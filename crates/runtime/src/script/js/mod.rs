//! The host API bound to SceneScript, on QuickJS. A scene has one context, and each script is a module in it.

mod budget;
mod convert;
mod native;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use budget::Budget;
use convert::{from_js, to_js};
use rquickjs::context::EvalOptions;
use rquickjs::function::IntoArgs;
use rquickjs::loader::{BuiltinLoader, BuiltinResolver};
use rquickjs::{Coerced, Context, Ctx, FromJs, Function, Module, Runtime};
use walld_base::limits;

use super::engine::{Engine, Fault, Job};
use super::host::{Host, ScriptId, TaskId, Value};

const MODULES: [(&str, &str); 3] = [
    ("WEMath", include_str!("WEMath.js")),
    ("WEVector", include_str!("WEVector.js")),
    ("WEColor", include_str!("WEColor.js")),
];
/// What the names of walld's own files start with, in a stack trace.
const OWN_FILES: &str = "walld/";
/// A thread has 2 MiB, and the host needs some of that.
const STACK_BYTES: usize = 1 << 20;

/// Holds the real host only while a script runs.
#[derive(Clone, Default)]
struct LentHost(Arc<Mutex<Box<Host>>>);

impl LentHost {
    fn lock(&self) -> MutexGuard<'_, Box<Host>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct JsEngine {
    /// The functions that each script exports, if it is loaded and not stopped.
    callbacks: HashMap<ScriptId, Vec<String>>,
    host: LentHost,
    budget: Budget,
    context: Context,
    runtime: Runtime,
}

impl JsEngine {
    /// With a `seed`, `Math.random` gives the same numbers on every run.
    pub fn new(seed: Option<i64>) -> rquickjs::Result<Self> {
        let (budget, host) = (Budget::default(), LentHost::default());
        let runtime = budget.runtime()?;
        runtime.set_max_stack_size(STACK_BYTES);
        let (mut resolver, mut loader) = (BuiltinResolver::default(), BuiltinLoader::default());
        for (name, source) in MODULES {
            resolver.add_module(name);
            loader.add_module(name, source);
        }
        runtime.set_loader(resolver, loader);
        let context = Context::full(&runtime)?;
        context.with(|ctx| {
            let native = native::object(&ctx, &host, &budget)?;
            let run = |name: &str, source: &str| {
                let mut options = EvalOptions::default();
                options.filename = Some(format!("{OWN_FILES}{name}"));
                ctx.eval_with_options::<Function, _>(source, options)?
                    .call::<_, rquickjs::Value>((native.clone(), seed))
            };
            run("sandbox", include_str!("sandbox.js"))?;
            run("vectors", include_str!("vectors.js"))?;
            let api = rquickjs::Object::from_js(&ctx, run("api", include_str!("api.js"))?)?;
            ctx.store_userdata(api).map(drop).map_err(|_| rquickjs::Error::Unknown)
        })?;
        Ok(Self { callbacks: HashMap::new(), host, budget, context, runtime })
    }

    fn work(&mut self, ctx: &Ctx, job: Job) -> rquickjs::Result<Value> {
        let script = self.host.lock().caller;
        let encode = |value| to_js(ctx, &self.host.lock(), value);
        let configure = || {
            let properties = self.host.lock().script_properties();
            api::<()>(ctx, "configure", (script, encode(properties)?))
        };
        match job {
            Job::Load => {
                let (attachment, [layer, object]) = {
                    let host = self.host.lock();
                    (host.state.scene.scripts[script].clone(), host.surroundings())
                };
                api::<()>(ctx, "begin", (script, encode(layer)?, encode(object)?))?;
                let source = attachment.scene_script.unwrap_or_default();
                let (module, body) =
                    Module::declare(ctx.clone(), attachment.name, source.trim_start_matches('\u{feff}'))?.eval()?;
                body.finish::<()>()?;
                let callbacks = api(ctx, "adopt", (script, module.namespace()?))?;
                configure()?;
                self.callbacks.insert(script, callbacks);
            }
            Job::Configure => configure()?,
            Job::Callback(name, [first, second]) => {
                let returned = api(ctx, "callback", (script, name, encode(first)?, encode(second)?))?;
                return from_js(&self.host, returned);
            }
            Job::Task(due) => api(ctx, "task", (script, due.id, due.is_last))?,
            Job::Refill => api(ctx, "refill", (script,))?,
            Job::Finalize => {}
        }
        Ok(Value::Nil)
    }

    /// Runs the promises that a call has made, so that they count as part of it.
    fn settle(&self, ctx: &Ctx) {
        while let Err(error) = ctx.drain_jobs() {
            error.into_value(ctx).ok();
            if self.budget.has_overrun() {
                return;
            }
        }
    }

    /// The script and line, and the cause.
    fn describe(&self, ctx: &Ctx, error: rquickjs::Error) -> (Option<String>, String) {
        if !error.is_exception() {
            return (None, error.to_string());
        }
        let thrown = ctx.catch();
        let stack = thrown.as_exception().and_then(rquickjs::Exception::stack).unwrap_or_default();
        // A frame is "at update (objects/1/text:5:3)", or has no name and no brackets.
        let place = |frame: &str| {
            let place = frame.trim().trim_start_matches("at ").trim_end_matches(')');
            let (place, _column) = place.split_once(" (").map_or(place, |(_, place)| place).rsplit_once(':')?;
            (!place.starts_with(OWN_FILES) && place.contains('/')).then(|| place.to_owned())
        };
        let cause = (!self.budget.has_overrun()).then(|| Coerced::<String>::from_js(ctx, thrown).ok()).flatten();
        // Reading it may have thrown again.
        ctx.catch();
        (stack.lines().find_map(place), cause.map_or("it threw".into(), |cause| cause.0))
    }
}

impl Engine for JsEngine {
    fn run(&mut self, lent: &mut Box<Host>, job: Job, limit: Duration) -> Result<Value, Fault> {
        std::mem::swap(lent, &mut self.host.lock());
        self.budget.begin(limit);
        let outcome = self.context.clone().with(|ctx| {
            let outcome = self.work(&ctx, job).map_err(|error| self.describe(&ctx, error));
            self.settle(&ctx);
            outcome
        });
        let overrun = self.budget.end(&self.runtime);
        if overrun.is_some() {
            // With no stack, each promise that it left behind fails at once.
            self.runtime.set_max_stack_size(1);
            self.context.with(|ctx| self.settle(&ctx));
            self.runtime.set_max_stack_size(STACK_BYTES);
        }
        std::mem::swap(lent, &mut self.host.lock());

        let blame =
            |place: Option<String>, cause| format!("{}: {cause}", place.as_deref().unwrap_or(lent.caller_name()));
        match (outcome, overrun) {
            (outcome, Some(reason)) => Err(Fault::Overrun(blame(outcome.err().and_then(|(place, _)| place), reason))),
            (outcome, None) => outcome.map_err(|(place, cause)| Fault::Error(blame(place, cause))),
        }
    }

    fn has_callback(&self, script: ScriptId, name: &str) -> bool {
        self.callbacks.get(&script).is_some_and(|names| names.iter().any(|known| known == name))
    }

    fn unload(&mut self, script: ScriptId, _: &[TaskId]) {
        self.callbacks.remove(&script);
        self.budget.recover(&self.runtime, |is_short| {
            self.budget.begin(limits::SCRIPT_CALLBACK);
            self.context.with(|ctx| api::<()>(&ctx, "unload", (script, is_short)).map_err(|_| drop(ctx.catch())).ok());
        });
    }
}

/// Calls a function of `api.js`.
fn api<'js, R: FromJs<'js>>(ctx: &Ctx<'js>, name: &str, arguments: impl IntoArgs<'js>) -> rquickjs::Result<R> {
    let function: Function = ctx.userdata::<rquickjs::Object>().ok_or(rquickjs::Error::Unknown)?.get(name)?;
    function.call(arguments)
}
