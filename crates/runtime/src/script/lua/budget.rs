//! Holds one call into Lua to its limits of time and memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mlua::{HookTriggers, Lua, VmState, ffi};
use walld_base::limits;
use walld_base::limits::MIB;

use crate::script::time_limit::{Stopwatch, out_of_memory};

/// One instruction can copy a very long string, so there must not be many between two checks.
const INSTRUCTIONS_BETWEEN_CHECKS: u32 = 128;
/// What is left above this lets the other scripts, and walld's own calls, go on.
const MOST_KEPT_BYTES: usize = (limits::SCRIPT_MEMORY - 8 * MIB) as usize;

#[derive(Clone, Default)]
pub struct Budget(Arc<Mutex<Call>>);

#[derive(Default)]
struct Call {
    stopwatch: Stopwatch,
    /// Where and why the call was cut off.
    overrun: Option<String>,
}

impl Budget {
    pub fn install(lua: &Lua) -> mlua::Result<Self> {
        lua.set_memory_limit(limits::SCRIPT_MEMORY as usize)?;
        let budget = Self::default();
        budget.watch(lua)?;
        Ok(budget)
    }

    pub fn begin(&self, limit: Duration) {
        *self.call() = Call { stopwatch: Stopwatch::new(limit), overrun: None };
    }

    /// Returns where and why the call overran, if it did.
    pub fn end(&self, lua: &Lua) -> Option<String> {
        let overrun = std::mem::take(&mut *self.call()).overrun?;
        self.watch(lua).ok();
        Some(overrun)
    }

    /// Fails once the call has overrun, and from then on at every instruction, so that no handler can go on.
    pub fn check(&self, lua: &Lua) -> Result<(), String> {
        if self.call().overrun.is_none() {
            let is_late = self.call().stopwatch.overrun();
            let Some(reason) = is_late.or_else(|| memory_overrun(lua)) else { return Ok(()) };
            self.call().overrun = Some(format!("{}{reason}", place(lua)));
        }
        // SAFETY: `state` is the running Lua thread, and Lua allows its hook to be set at any moment.
        unsafe { ffi::lua_sethook(lua.state(), Some(raise), ffi::LUA_MASKCOUNT, 1) };
        Err(self.call().overrun.clone().unwrap_or_default())
    }

    pub fn has_overrun(&self) -> bool {
        self.call().overrun.is_some()
    }

    fn watch(&self, lua: &Lua) -> mlua::Result<()> {
        let budget = self.clone();
        let triggers = HookTriggers::new().every_nth_instruction(INSTRUCTIONS_BETWEEN_CHECKS);
        lua.set_global_hook(triggers, move |lua, _| {
            budget.check(lua).ok();
            Ok(VmState::Continue)
        })
    }

    fn call(&self) -> MutexGuard<'_, Call> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Raises the overrun. mlua's own hook cannot: on an error it clears the stack while hooks are still
/// off, which runs a `<close>` handler where no limit reaches it.
unsafe extern "C-unwind" fn raise(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: a hook has room to push and may raise, and this frame holds nothing to drop.
    unsafe {
        ffi::lua_pushboolean(state, 0);
        ffi::lua_error(state)
    }
}

pub fn memory_overrun(lua: &Lua) -> Option<String> {
    let is_over = || lua.used_memory() > MOST_KEPT_BYTES;
    (is_over() && lua.gc_collect().is_ok() && is_over()).then(out_of_memory)
}

/// `file:line: ` of the innermost call that is in a file of the package.
pub fn place(lua: &Lua) -> String {
    let of_package = |frame: &mlua::debug::Debug| {
        Some(format!("{}:{}: ", frame.source().source?.strip_prefix('@')?, frame.current_line()?))
    };
    (0..100).map_while(|level| lua.inspect_stack(level, of_package)).flatten().next().unwrap_or_default()
}
