//! When to draw and when not to: pure state machines. `now` is seconds on any steady clock.

mod pacing;
mod parking;
mod reasons;
mod rules;

pub use pacing::{Backoff, FramePacer};
pub use parking::{IdleRamp, IdleTimes, next_fade_step};
pub use reasons::{PauseMode, PauseReasons};
pub use rules::{Action, DesktopFlag, DesktopState, Rules, Verdict};
