//! When to draw and when not to: pure state machines. `now` is seconds on any steady clock.

mod pacing;
mod reasons;

pub use pacing::{Backoff, Pacer};
pub use reasons::{Hold, Reasons};
