//! Notices a page that never draws, no longer answers, or takes too much memory. Only the time in which it runs counts.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use walld_base::limits::MIB;

const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// A software driver may hold a page's thread for some seconds while it compiles a shader.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(45);

pub struct Watchdog {
    memory_budget: u64,
    next_check_at: Instant,
    /// The id of the call that the page has yet to answer, and for how long it has not.
    ping: Option<(u32, Duration)>,
    time_without_frame: Duration,
}

impl Watchdog {
    pub fn new(memory_budget: u64, now: Instant) -> Self {
        Self { memory_budget, next_check_at: now + CHECK_INTERVAL, ping: None, time_without_frame: Duration::ZERO }
    }

    pub fn next_check_at(&self) -> Instant {
        self.next_check_at
    }

    pub fn note_reply(&mut self, id: u32) {
        self.ping.take_if(|(awaited, _)| *awaited == id);
    }

    /// Fails if the page must be ended. `ping` makes a call that only a page with a free thread answers.
    pub fn check(
        &mut self,
        memory: u64,
        has_drawn: bool,
        ping: impl FnOnce() -> Option<u32>,
        now: Instant,
    ) -> Result<()> {
        self.next_check_at = now + CHECK_INTERVAL;
        let [used, budget] = [memory, self.memory_budget].map(|bytes| bytes / MIB);
        ensure!(
            used <= budget,
            "the page's browser takes {used} MiB, which is over the `memory_budget` of {budget} MiB"
        );

        self.time_without_frame = if has_drawn { Duration::ZERO } else { self.time_without_frame + CHECK_INTERVAL };
        ensure!(
            self.time_without_frame < FIRST_FRAME_TIMEOUT,
            "the page has not loaded within {} s",
            FIRST_FRAME_TIMEOUT.as_secs()
        );

        self.ping = match self.ping {
            Some((id, waited)) => Some((id, waited + CHECK_INTERVAL)),
            None => ping().map(|id| (id, Duration::ZERO)),
        };
        ensure!(
            self.ping.is_none_or(|(_, waited)| waited < ANSWER_TIMEOUT),
            "the page has not answered for {} s",
            ANSWER_TIMEOUT.as_secs()
        );
        Ok(())
    }
}
