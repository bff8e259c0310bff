//! Ticks the scenes and draws them on the outputs, as the daemon's latest [`Plan`] says.
//!
//! `RenderLoop` holds the logic, and has no event loop and no clock of its own. [`RenderThread`] gives it both.

mod active_scene;
mod clock;
mod media;
mod messages;
mod output;
mod plan;
mod playback;
mod presenter;
mod report;
mod sound;
mod step;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod thread;

pub use clock::now;
pub use messages::{Command, Event, LoadedScene};
pub use plan::{OutputPlan, Plan, SceneId, ScenePlan};
pub use report::{OutputReport, Report};
pub use thread::{Crashed, RenderThread, ThreadMessage};
