//! Enforces the limits of time and memory on one call into QuickJS.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use rquickjs::Runtime;
use walld_base::limits::MIB;

use crate::script::engine::out_of_memory_message;
use crate::script::time_limit::TimeLimit;

/// The memory that a call may use for a moment, above what scripts may retain.
const TRANSIENT_BYTES: usize = 4 * MIB as usize;
/// QuickJS never frees a module's own variables. This reserve is released when a stopped script has filled the
/// memory with those, so that the other scripts can go on.
const RESERVE_BYTES: usize = 8 * MIB as usize;
/// QuickJS checks the time only once in 10,000 steps, and a step that fills a block this large is slow.
/// So such an allocation checks the time too.
const LARGE_BLOCK_BYTES: usize = 16 * 1024;

#[derive(Clone)]
pub struct Budget(Arc<BudgetState>);

#[derive(Default)]
struct BudgetState {
    max_bytes: usize,
    used_bytes: AtomicUsize,
    /// Either 0 or [`RESERVE_BYTES`].
    released_reserve: AtomicUsize,
    call: Mutex<CallState>,
}

#[derive(Default)]
struct CallState {
    time_limit: TimeLimit,
    /// Says why the call was aborted.
    overrun: Option<String>,
}

impl Budget {
    pub fn new(max_bytes: usize) -> Self {
        Self(Arc::new(BudgetState { max_bytes, ..BudgetState::default() }))
    }

    pub fn used_bytes(&self) -> usize {
        self.0.used_bytes.load(Relaxed)
    }

    pub fn begin_call(&self, time_limit: Duration) {
        *self.0.call.lock() = CallState { time_limit: TimeLimit::new(time_limit), overrun: None };
    }

    /// Returns why the call overran, if it did.
    pub fn end_call(&self, runtime: &Runtime) -> Option<String> {
        let overrun = std::mem::take(&mut *self.0.call.lock()).overrun;
        overrun.or_else(|| self.is_over_memory(runtime).then(|| out_of_memory_message(self.0.max_bytes)))
    }

    /// Checks the time, and returns false once the call has overrun.
    /// A script can catch the exception that follows, but it is stopped all the same.
    pub fn may_continue(&self) -> bool {
        let mut call = self.0.call.lock();
        if call.overrun.is_none() {
            call.overrun = call.time_limit.overrun();
        }
        call.overrun.is_none()
    }

    pub fn has_overrun(&self) -> bool {
        self.0.call.lock().overrun.is_some()
    }

    /// Makes room after a script has been stopped.
    ///
    /// `free` may use the reserve, and is told whether the scripts hold too much memory.
    /// If they still do afterwards, the reserve is released for good.
    pub fn reclaim_memory(&self, runtime: &Runtime, free: impl FnOnce(bool)) {
        let was_over_memory = self.is_over_memory(runtime);
        let released_before = self.0.released_reserve.swap(RESERVE_BYTES, Relaxed);
        free(was_over_memory);
        self.0.released_reserve.store(released_before, Relaxed);
        if self.is_over_memory(runtime) {
            self.0.released_reserve.store(RESERVE_BYTES, Relaxed);
        }
    }

    /// Returns whether this many more bytes may be allocated. A refusal is an overrun.
    pub fn may_allocate(&self, bytes: usize) -> bool {
        if self.0.used_bytes.load(Relaxed).saturating_add(bytes) > self.retained_limit() + TRANSIENT_BYTES {
            self.0.call.lock().overrun.get_or_insert_with(|| out_of_memory_message(self.0.max_bytes));
            return false;
        }
        bytes < LARGE_BLOCK_BYTES || self.may_continue()
    }

    pub fn record_allocated(&self, bytes: usize) {
        self.0.used_bytes.fetch_add(bytes, Relaxed);
    }

    pub fn record_freed(&self, bytes: usize) {
        self.0.used_bytes.fetch_sub(bytes, Relaxed);
    }

    /// Returns the memory that scripts may hold after a collection.
    fn retained_limit(&self) -> usize {
        self.0.max_bytes - TRANSIENT_BYTES - RESERVE_BYTES + self.0.released_reserve.load(Relaxed)
    }

    /// Returns whether scripts hold too much memory even after a collection.
    fn is_over_memory(&self, runtime: &Runtime) -> bool {
        let is_over = || self.0.used_bytes.load(Relaxed) > self.retained_limit();
        if !is_over() {
            return false;
        }
        runtime.run_gc();
        is_over()
    }
}
