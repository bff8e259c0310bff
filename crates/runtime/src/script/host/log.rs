use std::cmp::Ordering;
use std::time::{Duration, Instant};

use super::Host;

/// A `print` in `update` must not flood the journal.
const MOST_LINES_A_MINUTE: u32 = 600;
const LONGEST_LINE: usize = 2000;

/// When this minute began, and its count of lines.
#[derive(Default)]
pub struct Log(Option<(Instant, u32)>);

impl Host {
    pub fn log(&mut self, text: &[u8]) {
        self.log.0.take_if(|(minute, _)| minute.elapsed() > Duration::from_secs(60));
        let (_, lines) = self.log.0.get_or_insert_with(|| (Instant::now(), 0));
        *lines = lines.saturating_add(1);
        match (*lines).cmp(&MOST_LINES_A_MINUTE) {
            Ordering::Less => {
                tracing::info!(
                    "{}: {}",
                    self.caller_name(),
                    String::from_utf8_lossy(&text[..text.len().min(LONGEST_LINE)])
                )
            }
            Ordering::Equal => {
                tracing::warn!("{}: too much is printed; the rest of this minute is left out", self.caller_name())
            }
            Ordering::Greater => {}
        }
    }
}
