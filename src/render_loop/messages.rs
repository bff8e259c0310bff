//! What the daemon and the render loop send each other.

use walld_display::Output;
use walld_render::SceneResources;
use walld_runtime::player::{SceneInstance, TimelineEvent};

use super::plan::{Plan, SceneId};
use super::request::{SceneCallback, ScreenshotCallback};
use crate::desktop::DesktopEvent;

pub enum Command {
    /// `new_scenes` are the scenes that no earlier plan has named.
    ApplyPlan { plan: Plan, new_scenes: Vec<LoadedScene> },
    /// Runs each callback on its scene's thread. The callback of a scene that is gone is dropped.
    WithScenes(Vec<(SceneId, SceneCallback)>),
    /// Passes the callback an image of the scene on the output with this connector.
    Screenshot { output: String, callback: ScreenshotCallback },
}

/// A scene on its way from a loader to the render loop.
pub struct LoadedScene {
    pub id: SceneId,
    pub instance: SceneInstance,
    pub resources: SceneResources,
    /// The earlier load of the same scene, whose clocks this one takes over.
    pub replaces: Option<SceneId>,
}

pub enum Event {
    /// The complete list of outputs, which replaces the last one.
    Outputs(Vec<Output>),
    Desktop(DesktopEvent),
    /// The report has changed in more than its times and frame counts.
    ReportChanged,
    Timeline(SceneId, TimelineEvent),
    /// The lines that a scene's scripts have printed.
    Printed(SceneId, Vec<String>),
}
