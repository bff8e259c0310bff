//! Measures one call into a script against its time limit.
//!
//! The limit is on the thread's CPU time, since a busy machine is not the script's fault.

use std::cell::Cell;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// Reading the thread's CPU time is a system call, so only a call that has lasted this long pays for it.
const MIN_MEASURED_DURATION: Duration = Duration::from_millis(1);
/// A call is stopped after this much real time, even if it was spent in [`untimed`] work.
const MAX_REAL_DURATION: Duration = Duration::from_secs(20);

thread_local! {
    /// The CPU time that this thread has spent in [`untimed`].
    static UNTIMED_TOTAL: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub struct TimeLimit {
    limit: Duration,
    first_check: Option<Instant>,
    /// The thread's CPU time, without untimed work, when it was first read in this call.
    cpu_start: Option<Duration>,
}

impl Default for TimeLimit {
    /// Returns a limit that is never reached.
    fn default() -> Self {
        Self::new(Duration::MAX)
    }
}

impl TimeLimit {
    pub fn new(limit: Duration) -> Self {
        Self { limit, first_check: None, cpu_start: None }
    }

    /// Returns a message if the call has passed the limit.
    pub fn overrun(&mut self) -> Option<String> {
        let elapsed = self.first_check.get_or_insert_with(Instant::now).elapsed();
        if elapsed < MIN_MEASURED_DURATION || (self.cpu_start.is_some() && elapsed < self.limit) {
            return None;
        }
        let cpu_now = timed_cpu_time();
        let cpu_used = cpu_now.saturating_sub(*self.cpu_start.get_or_insert(cpu_now));
        let real_limit = MAX_REAL_DURATION.max(self.limit);
        let passed_limit = if cpu_used >= self.limit {
            self.limit
        } else if elapsed >= real_limit {
            real_limit
        } else {
            return None;
        };
        Some(format!("it ran past the limit of {} ms", passed_limit.as_millis()))
    }
}

/// Does work on a script's behalf, such as reading the files of a new layer, without charging the script for it.
pub fn untimed<T>(work: impl FnOnce() -> T) -> T {
    let start = thread_cpu_time();
    let result = work();
    UNTIMED_TOTAL.set(UNTIMED_TOTAL.get() + thread_cpu_time().saturating_sub(start));
    result
}

/// Returns the CPU time of the calling thread, without its [`untimed`] work.
pub fn timed_cpu_time() -> Duration {
    thread_cpu_time().saturating_sub(UNTIMED_TOTAL.get())
}

fn thread_cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}
