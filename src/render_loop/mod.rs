//! Ticks the scenes and draws them on the outputs, as the daemon's latest [`Plan`] says.
//!
//! The `stage` talks to the daemon and the window system, and waits for no scene. Each `scene` plays on a thread of its
//! own, and draws on the outputs that the stage has handed it. Neither has an event loop or a clock in its logic.
//! [`RenderThread`] gives them both.

mod clock;
mod mailbox;
mod messages;
mod output;
mod plan;
mod presenter;
mod report;
mod request;
mod scene;
mod shared_surface;
mod stage;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod thread;

pub use clock::now;
pub use messages::{Command, Event, LoadedScene};
pub use plan::{OutputPlan, Plan, SceneId, ScenePlan};
pub use report::{OutputHealth, OutputReport, Report};
pub use request::SceneCallback;
pub use thread::{RenderThread, ThreadMessage};
