//! A scene being played. Nothing here reads a clock or draws: `now` is seconds on any steady clock.
//!
//! An [`SceneInstance`] runs ticks and can tell how many may pass before the next one matters.
//! A [`Player`] lays those ticks on real time, and sleeps through the rest.

#[cfg(test)]
mod allocation_tests;
mod draw_list_cache;
mod instance;
mod scheduler;
#[cfg(test)]
mod tests;

pub use instance::animations::{AnimationCall, AnimationInfo};
pub use instance::{SceneInstance, TimelineEvent};
pub use scheduler::{PlaybackSettings, Player, Timebase};
