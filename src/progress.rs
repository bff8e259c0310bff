//! Shows the progress of a batch on stderr: in one line on a terminal, and otherwise in a line for each item.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use walld_base::text::printable;

/// Keeps the line short, since one that wraps cannot be overwritten.
const MAX_NAME_CHARS: usize = 28;
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress {
    verb: &'static str,
    started: AtomicUsize,
    total: usize,
}

impl Progress {
    pub fn new(verb: &'static str, total: usize) -> Self {
        Self { verb, started: AtomicUsize::new(0), total }
    }

    /// Announces that work on an item starts. Several threads may call this.
    pub fn begin(&self, name: &str) {
        // The lock is taken before the count, so that the numbers appear in order.
        let mut out = stderr().lock();
        let number = self.started.fetch_add(1, Relaxed) + 1;
        let name: String = printable(name).chars().take(MAX_NAME_CHARS).collect();
        let line = format!("{} {number} of {}: {name}", self.verb, self.total);
        if out.is_terminal() {
            write!(out, "{ERASE_LINE}{line}").ok();
        } else {
            writeln!(out, "{line}").ok();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if stderr().is_terminal() {
            write!(stderr(), "{ERASE_LINE}").ok();
        }
    }
}
