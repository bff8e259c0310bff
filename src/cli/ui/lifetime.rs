//! Decides when the picker ends: once no page and no request has held it for a minute.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

/// This outlasts the reload of a page, and the start of a browser.
const GRACE_PERIOD: Duration = Duration::from_mins(1);

/// Counts the holds.
#[derive(Default)]
pub struct Lifetime(watch::Sender<usize>);

pub struct Hold(watch::Sender<usize>);

impl Lifetime {
    pub fn hold(&self) -> Hold {
        self.0.send_modify(|count| *count += 1);
        Hold(self.0.clone())
    }

    pub async fn ended(&self) {
        let mut holds = self.0.subscribe();
        loop {
            holds.wait_for(|count| *count == 0).await.ok();
            if timeout(GRACE_PERIOD, holds.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

#[cfg(test)]
mod tests {
    use futures_lite::future::zip;
    use tokio::time::{Instant, sleep};

    use super::*;

    #[test]
    fn it_ends_a_minute_after_the_last_hold() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        runtime.block_on(async {
            let (lifetime, began) = (Lifetime::default(), Instant::now());
            let pages = async {
                for (closed_seconds, open_seconds) in [(59, 3600), (59, 0)] {
                    sleep(Duration::from_secs(closed_seconds)).await;
                    let _hold = lifetime.hold();
                    sleep(Duration::from_secs(open_seconds)).await;
                }
            };
            let end = async {
                lifetime.ended().await;
                began.elapsed().as_secs()
            };
            assert_eq!(zip(pages, end).await.1, 59 + 3600 + 59 + 60);
        });
    }
}
