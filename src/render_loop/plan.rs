//! What the daemon and the stage tell each other.

use std::collections::BTreeMap;

use image::RgbaImage;
use walld_base::options::{Fit, IdleBehavior, StackingLayer, Transition};
use walld_base::theme::Theme;
use walld_display::Output;
use walld_render::{SceneResources, Span};
use walld_runtime::player::{SceneInstance, TimelineEvent};
use walld_scene::properties::PropertyValue;

use crate::desktop::DesktopEvent;
use crate::power::{IdleTimes, PauseMode};

/// Names one loaded instance of a scene. A reload gets a new one.
pub type SceneId = u64;

pub type Visitor = Box<dyn FnOnce(Vec<(SceneId, &mut SceneInstance)>) + Send>;

pub enum Command {
    /// With the shows that it is the first to name.
    Plan(Plan, Vec<LoadedScene>),
    /// Runs on the instances of these shows, once they have caught up.
    Visit(Vec<SceneId>, Visitor),
    Screenshot(String, Box<dyn FnOnce(anyhow::Result<RgbaImage>) + Send>),
    Quit,
}

pub struct LoadedScene {
    pub id: SceneId,
    pub instance: SceneInstance,
    pub artwork: SceneResources,
    /// The show whose clocks this one takes over.
    pub continues: Option<SceneId>,
}

/// All that should be on screen.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    pub outputs: BTreeMap<String, OutputPlan>,
    pub shows: BTreeMap<SceneId, ShowPlan>,
    pub layer: StackingLayer,
    pub idle: IdleTimes,
    pub reduced_motion: bool,
    /// Whether to tell the daemon which windows cover an output.
    pub watches_windows: bool,
    /// Of all sound, from 0 to 1.
    pub gain: f32,
    pub audio_capture: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OutputPlan {
    pub show: SceneId,
    pub fit: Fit,
    pub span: Option<Span>,
    pub fps: f64,
    pub resolution_scale: f32,
    pub theme: Theme,
    pub hold: Option<PauseMode>,
    /// How to get there from another show.
    pub transition: Transition,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ShowPlan {
    pub speed: f64,
    pub properties: Vec<PropertyValue>,
    pub idle: IdleBehavior,
}

pub enum Event {
    Outputs(Vec<Output>),
    Desktop(DesktopEvent),
    /// The report has changed in more than its times and counts.
    Report,
    Timeline(SceneId, TimelineEvent),
    /// The stage is gone, and with it the wallpaper.
    Ended(anyhow::Result<()>),
}

/// What is on screen. The stage keeps it current, so that nobody need wait for the stage to read it.
#[derive(Debug, Clone, Default)]
pub struct Report {
    pub gpu: Option<String>,
    /// Of sound and capture.
    pub problems: Vec<String>,
    pub outputs: BTreeMap<String, OutputReport>,
}

#[derive(Debug, Clone)]
pub struct OutputReport {
    pub condition: Condition,
    pub frames: u64,
    pub timebase: walld_runtime::player::Timebase,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub show: SceneId,
    /// It is on screen and its transition is over, or nobody can see the output.
    pub has_arrived: bool,
    pub hidden: bool,
    pub still: bool,
    pub parked: bool,
    pub problems: Vec<String>,
    /// What its scripts have asked for in vain since it was loaded.
    pub new_gaps: Vec<String>,
}
