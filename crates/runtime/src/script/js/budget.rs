//! Holds one call into QuickJS to its limits of time and memory.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rquickjs::Runtime;
use rquickjs::allocator::{Allocator, RustAllocator};
use walld_base::limits;
use walld_base::limits::MIB;

use crate::script::time_limit::{Stopwatch, out_of_memory};

/// What a call may take for a moment, above what scripts may keep.
const MARGIN: usize = 4 * MIB as usize;
const MOST_EVER_KEPT: usize = limits::SCRIPT_MEMORY as usize - MARGIN;
/// QuickJS never frees a module's own variables, so the other scripts need a reserve to go on after one has filled them.
const MOST_KEPT_AT_FIRST: usize = MOST_EVER_KEPT - 2 * MARGIN;
/// QuickJS checks the time once in 10,000 steps, and a step that fills a block this large is slow.
const LARGE_BLOCK: usize = 16 * 1024;

#[derive(Clone, Default)]
pub struct Budget(Arc<Shared>);

#[derive(Default)]
struct Shared {
    used: AtomicUsize,
    /// What has been opened of the reserve.
    granted: AtomicUsize,
    /// With why it was cut off.
    call: Mutex<(Stopwatch, Option<String>)>,
}

impl Budget {
    pub fn runtime(&self) -> rquickjs::Result<Runtime> {
        let (runtime, budget) = (Runtime::new_with_alloc(self.clone())?, self.clone());
        runtime.set_interrupt_handler(Some(Box::new(move || !budget.check())));
        Ok(runtime)
    }

    pub fn begin(&self, limit: Duration) {
        *self.call() = (Stopwatch::new(limit), None);
    }

    /// Returns why the call overran, if it did.
    pub fn end(&self, runtime: &Runtime) -> Option<String> {
        std::mem::take(&mut *self.call()).1.or_else(|| self.is_short(runtime).then(out_of_memory))
    }

    /// False once the call has overrun. A script can catch what that throws, but is stopped all the same.
    pub fn check(&self) -> bool {
        let (stopwatch, overrun) = &mut *self.call();
        if overrun.is_none() {
            *overrun = stopwatch.overrun();
        }
        overrun.is_none()
    }

    pub fn has_overrun(&self) -> bool {
        self.call().1.is_some()
    }

    /// Makes room after a script has been stopped. `free` is told whether memory is short.
    pub fn recover(&self, runtime: &Runtime, free: impl FnOnce(bool)) {
        let (is_short, granted) = (self.is_short(runtime), self.0.granted.swap(2 * MARGIN, Relaxed));
        free(is_short);
        self.0.granted.store(granted, Relaxed);
        if self.is_short(runtime) {
            self.0.granted.store(2 * MARGIN, Relaxed);
        }
    }

    fn most_kept(&self) -> usize {
        MOST_KEPT_AT_FIRST + self.0.granted.load(Relaxed)
    }

    fn is_short(&self, runtime: &Runtime) -> bool {
        let is_over = || self.0.used.load(Relaxed) > self.most_kept();
        is_over() && {
            runtime.run_gc();
            is_over()
        }
    }

    fn allows(&self, bytes: usize) -> bool {
        if self.0.used.load(Relaxed).saturating_add(bytes) > self.most_kept() + MARGIN {
            self.call().1.get_or_insert_with(out_of_memory);
            return false;
        }
        bytes < LARGE_BLOCK || self.check()
    }

    /// `block` is null, or has just come from `RustAllocator`.
    fn count(&self, block: *mut u8) -> *mut u8 {
        if !block.is_null() {
            // SAFETY: as the comment above says.
            self.0.used.fetch_add(unsafe { RustAllocator::usable_size(block) }, Relaxed);
        }
        block
    }

    fn call(&self) -> MutexGuard<'_, (Stopwatch, Option<String>)> {
        self.0.call.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// SAFETY: every block comes from `RustAllocator` and goes back to it. This only counts them, and refuses some.
unsafe impl Allocator for Budget {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        if self.allows(size) { self.count(RustAllocator.alloc(size)) } else { std::ptr::null_mut() }
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        match self.allows(count.saturating_mul(size)) {
            true => self.count(RustAllocator.calloc(count, size)),
            false => std::ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: QuickJS passes only live blocks of this allocator.
        unsafe {
            self.0.used.fetch_sub(Self::usable_size(block), Relaxed);
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: as in `dealloc`.
        let old = unsafe { Self::usable_size(block) };
        if size > old && !self.allows(size - old) {
            return std::ptr::null_mut();
        }
        // SAFETY: as in `dealloc`.
        let moved = self.count(unsafe { RustAllocator.realloc(block, size) });
        self.0.used.fetch_sub(if moved.is_null() { 0 } else { old }, Relaxed);
        moved
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: as in `dealloc`.
        unsafe { RustAllocator::usable_size(block) }
    }
}
