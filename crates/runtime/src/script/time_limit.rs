//! Times one call of a script.

use std::cell::Cell;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use walld_base::limits;
use walld_base::limits::MIB;

/// Reading the thread's clock is a system call, which only a call that lasts this long pays for.
const SHORT_CALL: Duration = Duration::from_millis(1);
/// Past this, even excused time counts.
const LONGEST_CALL: Duration = Duration::from_secs(20);

thread_local! {
    static EXCUSED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub struct Stopwatch {
    limit: Duration,
    first_check: Option<Instant>,
    /// The thread's CPU time, since a busy machine is not the script's fault.
    cpu_start: Option<Duration>,
}

impl Default for Stopwatch {
    fn default() -> Self {
        Self::new(Duration::MAX)
    }
}

impl Stopwatch {
    pub fn new(limit: Duration) -> Self {
        Self { limit, first_check: None, cpu_start: None }
    }

    pub fn overrun(&mut self) -> Option<String> {
        let elapsed = self.first_check.get_or_insert_with(Instant::now).elapsed();
        if elapsed < SHORT_CALL || (self.cpu_start.is_some() && elapsed < self.limit) {
            return None;
        }
        let cpu = cpu_time().saturating_sub(EXCUSED.get());
        let used = cpu.saturating_sub(*self.cpu_start.get_or_insert(cpu));
        let passed = [(used, self.limit), (elapsed, LONGEST_CALL.max(self.limit))]
            .into_iter()
            .find(|(time, limit)| time >= limit);
        passed.map(|(_, limit)| format!("it ran past the limit of {} ms", limit.as_millis()))
    }
}

/// For walld's own work on a script's behalf, such as reading the files of a new layer.
pub fn excused<T>(work: impl FnOnce() -> T) -> T {
    let (start, outcome) = (cpu_time(), work());
    EXCUSED.set(EXCUSED.get() + cpu_time().saturating_sub(start));
    outcome
}

pub fn out_of_memory() -> String {
    format!("its memory is over the limit of {} MiB", limits::SCRIPT_MEMORY / MIB)
}

fn cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}
