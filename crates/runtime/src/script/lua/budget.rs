//! Enforces the limits of time and memory on one call into Lua.

use std::sync::Arc;
use std::time::Duration;

use mlua::{HookTriggers, Lua, VmState, ffi};
use parking_lot::Mutex;
use walld_base::limits::MIB;

use super::errors::current_location;
use crate::script::engine::out_of_memory_message;
use crate::script::time_limit::TimeLimit;

/// One instruction can copy a very long string, so there must not be many between two checks.
const INSTRUCTIONS_BETWEEN_CHECKS: u32 = 128;
/// Scripts may not keep this much of the heap after a collection. It lets the other scripts and walld's own calls go on
/// when one script has reached the limit.
const RESERVE_BYTES: usize = 8 * MIB as usize;

#[derive(Clone)]
pub struct Budget {
    pub max_bytes: usize,
    call: Arc<Mutex<CallState>>,
}

#[derive(Default)]
struct CallState {
    time_limit: TimeLimit,
    /// Says where and why the call was aborted.
    overrun: Option<String>,
}

impl Budget {
    pub fn install(lua: &Lua, max_bytes: usize) -> mlua::Result<Self> {
        lua.set_memory_limit(max_bytes)?;
        let budget = Self { max_bytes, call: Arc::default() };
        budget.set_checking_hook(lua)?;
        Ok(budget)
    }

    pub fn begin_call(&self, time_limit: Duration) {
        *self.call.lock() = CallState { time_limit: TimeLimit::new(time_limit), overrun: None };
    }

    /// Returns where and why the call overran, if it did.
    pub fn end_call(&self, lua: &Lua) -> Option<String> {
        let overrun = std::mem::take(&mut *self.call.lock()).overrun?;
        // The overrun has replaced the hook.
        self.set_checking_hook(lua).ok();
        Some(overrun)
    }

    /// Fails once the call has overrun. Every later instruction then raises an error, so that no handler can go on.
    pub fn check(&self, lua: &Lua) -> Result<(), String> {
        if !self.has_overrun() {
            // The lock is not held during the check of memory, since that can run the collector.
            let time_overrun = self.call.lock().time_limit.overrun();
            let reason = match time_overrun {
                Some(reason) => reason,
                None if self.is_over_memory(lua) => out_of_memory_message(self.max_bytes),
                None => return Ok(()),
            };
            let message = format!("{}{reason}", current_location(lua));
            self.call.lock().overrun = Some(message);
        }
        // SAFETY: `state` is the running Lua thread, and Lua allows its hook to be set at any moment.
        unsafe { ffi::lua_sethook(lua.state(), Some(raising_hook), ffi::LUA_MASKCOUNT, 1) };
        Err(self.call.lock().overrun.clone().unwrap_or_default())
    }

    pub fn has_overrun(&self) -> bool {
        self.call.lock().overrun.is_some()
    }

    /// Returns whether scripts hold too much memory even after a collection.
    pub fn is_over_memory(&self, lua: &Lua) -> bool {
        let is_over = || lua.used_memory() > self.max_bytes - RESERVE_BYTES;
        is_over() && lua.gc_collect().is_ok() && is_over()
    }

    fn set_checking_hook(&self, lua: &Lua) -> mlua::Result<()> {
        let budget = self.clone();
        let triggers = HookTriggers::new().every_nth_instruction(INSTRUCTIONS_BETWEEN_CHECKS);
        lua.set_global_hook(triggers, move |lua, _| {
            // After a failed check, `raising_hook` raises the error at the next instruction.
            budget.check(lua).ok();
            Ok(VmState::Continue)
        })
    }
}

/// Raises an error in a call that has overrun.
///
/// mlua's own hook cannot do this safely. On an error it clears the stack while hooks are still off, which runs a
/// `<close>` handler where no limit reaches it.
unsafe extern "C-unwind" fn raising_hook(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: a hook has room to push and may raise, and this frame holds nothing to drop.
    unsafe {
        ffi::lua_pushboolean(state, 0);
        ffi::lua_error(state)
    }
}
