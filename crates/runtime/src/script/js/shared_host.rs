//! Shares the host between the engine and the functions that JavaScript calls.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use crate::script::host::Host;

/// Holds the real host while a script runs, and an empty placeholder at other times.
#[derive(Clone, Default)]
pub struct SharedHost(Arc<Mutex<Box<Host>>>);

impl SharedHost {
    /// No code of a script may run while the host is locked, since that code could lock it again.
    pub fn lock(&self) -> MutexGuard<'_, Box<Host>> {
        self.0.lock()
    }

    pub fn swap(&self, other: &mut Box<Host>) {
        std::mem::swap(other, &mut self.lock());
    }
}
