//! The render loop's description of what is on screen.

use std::collections::BTreeMap;

use walld_runtime::player::Timebase;

use super::plan::SceneId;

/// The render loop renews its report after each step, so the daemon never has to wait for an answer.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// The name of the GPU, while a device exists.
    pub gpu: Option<String>,
    /// The problems of audio output and capture.
    pub problems: Vec<String>,
    /// Indexed by connector.
    pub outputs: BTreeMap<String, OutputReport>,
}

#[derive(Debug, Clone)]
pub struct OutputReport {
    pub health: OutputHealth,
    pub frames: u64,
    pub timebase: Timebase,
}

/// The part of an output's report whose changes wake the daemon.
#[derive(Debug, Clone, PartialEq)]
pub struct OutputHealth {
    pub scene: SceneId,
    /// Whether the scene is on screen and its transition is over. A hidden output counts as presented.
    pub is_presented: bool,
    pub is_hidden: bool,
    pub is_still: bool,
    pub is_parked: bool,
    pub problems: Vec<String>,
    /// The unsupported features that the scene's scripts have asked for since it was loaded.
    pub new_gaps: Vec<String>,
}

impl Report {
    /// Returns whether the two reports differ in more than their times and frame counts.
    pub fn differs_from(&self, other: &Self) -> bool {
        let own_health = self.outputs.values().map(|output| &output.health);
        let other_health = other.outputs.values().map(|output| &output.health);
        self.gpu != other.gpu || self.problems != other.problems || own_health.ne(other_health)
    }

    /// Returns the scene that is on an output, once its transition is over.
    pub fn presented_scene(&self, connector: &str) -> Option<SceneId> {
        let health = &self.outputs.get(connector)?.health;
        health.is_presented.then_some(health.scene)
    }
}
