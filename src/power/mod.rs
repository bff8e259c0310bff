//! When to draw and when not to, as pure state machines. `now` is in seconds on any steady clock.

mod covering;
mod pacing;
mod parking;
mod pause;
mod rules;
mod sources;

pub use covering::{covering_windows, leave_no_gap};
pub use pacing::FramePacer;
pub use parking::{IdleRamp, IdleTimes, next_fade_step};
pub use pause::{PauseMode, PauseReasons};
pub use rules::{Cap, DesktopFlag, DesktopState, RuleAction, RuleOutcome, Rules, is_ignored_app};
pub use sources::RuleSource;
