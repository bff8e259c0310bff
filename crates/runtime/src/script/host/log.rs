//! Writes what scripts print to the log, at a limited rate.

use std::cmp::Ordering;
use std::time::{Duration, Instant};

use super::Host;

const WINDOW: Duration = Duration::from_secs(60);
/// A `print` in `update` must not flood the journal.
const MAX_LINES_PER_WINDOW: u32 = 600;
const MAX_LINE_BYTES: usize = 2000;

#[derive(Default)]
pub struct RateLimiter {
    window_start: Option<Instant>,
    lines: u32,
}

impl RateLimiter {
    /// Counts a line, and returns how many the current window has had.
    fn count_line(&mut self) -> u32 {
        if self.window_start.is_none_or(|start| start.elapsed() > WINDOW) {
            *self = Self { window_start: Some(Instant::now()), lines: 0 };
        }
        self.lines = self.lines.saturating_add(1);
        self.lines
    }
}

impl Host {
    pub fn log(&mut self, text: &[u8]) {
        let text = match self.log_limiter.count_line().cmp(&MAX_LINES_PER_WINDOW) {
            Ordering::Less => String::from_utf8_lossy(&text[..text.len().min(MAX_LINE_BYTES)]),
            Ordering::Equal => "too much is printed; the rest of this minute is left out".into(),
            Ordering::Greater => return,
        };
        let line = format!("{}: {text}", self.current_script_name());
        tracing::info!("{line}");
        // Only the daemon takes the lines.
        if self.printed.len() < MAX_LINES_PER_WINDOW as usize {
            self.printed.push(line);
        }
    }
}
