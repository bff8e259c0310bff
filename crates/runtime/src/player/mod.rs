//! Plays a scene over time.
//!
//! A [`SceneInstance`] runs ticks, and predicts how many may pass before one changes the draw list.
//! A [`Player`] schedules those ticks in real time, and sleeps through the ones that change nothing.
//!
//! Nothing here reads a clock or draws. Every `now` is in seconds, on any monotonic clock that the caller chooses.

#[cfg(test)]
mod allocation_tests;
mod draw_list_cache;
mod instance;
mod scheduler;
mod settings;
#[cfg(test)]
mod tests;
mod timebase;

pub use instance::{AnimationCommand, AnimationInfo, SETTLE_TICK_SECONDS, SceneInstance, TimelineEvent};
pub use scheduler::Player;
pub use settings::PlaybackSettings;
pub use timebase::Timebase;
