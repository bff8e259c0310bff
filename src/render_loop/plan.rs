//! The daemon's description of all that should be on screen.

use std::collections::BTreeMap;

use walld_av::page::protocol::PropertyValues;
use walld_base::options::{Framing, IdleBehavior, StackingLayer, Transition};
use walld_base::theme::Theme;
use walld_render::Span;
use walld_scene::properties::PropertyValue;

use crate::power::{IdleTimes, PauseMode};

/// Identifies one load of a scene. A reload gets a new id.
pub type SceneId = u64;

/// Each plan replaces the last one whole, so the threads cannot drift apart.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    /// Indexed by connector. An output that is missing here has no surface.
    pub outputs: BTreeMap<String, OutputPlan>,
    /// The render loop drops every scene that is missing here. One that no output names only stands still.
    pub scenes: BTreeMap<SceneId, ScenePlan>,
    pub layer: StackingLayer,
    pub idle: IdleTimes,
    pub reduced_motion: bool,
    /// Whether to tell the daemon which windows cover an output.
    pub watches_windows: bool,
    /// Whether an output counts as hidden under windows that leave no gap, other than those of `ignored_apps`.
    pub hides_covered: bool,
    pub ignored_apps: Vec<String>,
    /// The gain of all sound, from 0 to 1.
    pub gain: f32,
    pub audio_capture: bool,
    /// The minutes since 1970, while some scene that stands still tells the time.
    pub minute: Option<i64>,
}

impl Plan {
    pub(super) fn gain_of(&self, scene: SceneId) -> f32 {
        if self.scenes[&scene].is_silent { 0.0 } else { self.gain }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OutputPlan {
    pub scene: SceneId,
    pub framing: Framing,
    pub span: Option<Span>,
    /// The rate that the config asks for.
    pub fps: f64,
    /// A rule's cap, which leaves out frames but no ticks.
    pub fps_cap: Option<f64>,
    pub resolution_scale: f32,
    pub theme: Theme,
    pub pause: Option<PauseMode>,
    /// The transition to use if the output shows another scene so far.
    pub transition: Transition,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ScenePlan {
    pub speed: f64,
    pub properties: Vec<PropertyValue>,
    /// For a web page, the same values in the form that it is sent.
    pub page_properties: Option<PropertyValues>,
    pub idle: IdleBehavior,
    /// Of several instances of one scene, only one plays its sound.
    pub is_silent: bool,
}
