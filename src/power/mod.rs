//! When to draw and when not to: pure state machines. `now` is seconds on any steady clock.

mod pacing;
mod parking;
mod reasons;
mod rules;

pub use pacing::{Backoff, Pacer};
pub use parking::{IdleTimes, Parking, next_fade_step};
pub use reasons::{Hold, Reasons};
pub use rules::{Action, Circumstances, Fact, Rules, Verdict};
