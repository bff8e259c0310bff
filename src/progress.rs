//! Tells on stderr how far a batch has got: in one line on a terminal, and otherwise in a line for each item.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use walld_base::text::printable;

/// A line that wraps cannot be overwritten.
const LONGEST_NAME: usize = 28;
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress {
    verb: &'static str,
    begun: AtomicUsize,
    total: usize,
}

impl Progress {
    pub fn new(verb: &'static str, total: usize) -> Self {
        Self { verb, begun: AtomicUsize::new(0), total }
    }

    pub fn begin(&self, name: &str) {
        let (mut out, name) = (stderr().lock(), String::from_iter(printable(name).chars().take(LONGEST_NAME)));
        let (before, after) = if out.is_terminal() { (ERASE_LINE, "") } else { ("", "\n") };
        write!(out, "{before}{} {} of {}: {name}{after}", self.verb, self.begun.fetch_add(1, Relaxed) + 1, self.total)
            .ok();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if stderr().is_terminal() {
            write!(stderr(), "{ERASE_LINE}").ok();
        }
    }
}
