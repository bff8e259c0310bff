//! The render loop's description of what is on screen.

use std::collections::BTreeMap;

use walld_base::diagnostic::Diagnostic;
use walld_display::Capabilities;
use walld_render::DeviceProvider;
use walld_runtime::player::Timebase;
use walld_runtime::script::ScreenUse;

use super::plan::SceneId;

/// The stage and each scene renew their parts of the report after each step, so the daemon never has to wait for them.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// The description of the GPU, while a device exists.
    pub gpu: Option<String>,
    pub capabilities: Capabilities,
    /// The problems that belong to no scene on screen, such as those of audio output and capture.
    pub problems: Vec<String>,
    /// What works less well on this desktop than it could.
    pub hint: Option<String>,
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
    pub approximated: Vec<String>,
    pub hints: Vec<Diagnostic>,
    /// The hosts that a web page without network has asked for.
    pub blocked_hosts: Vec<String>,
    /// Whether the scene needs the plan's `minute`.
    pub follows_minutes: bool,
    pub screen_use: ScreenUse,
    pub uses_spectrum: bool,
    pub uses_pointer: bool,
}

impl Report {
    /// Returns whether more than the times and the frame count have changed.
    pub(super) fn update_output(&mut self, connector: &str, new: OutputReport) -> bool {
        let has_changed = self.outputs.get(connector).is_none_or(|old| old.health != new.health);
        self.outputs.insert(connector.into(), new);
        has_changed
    }

    /// Returns whether the GPU has changed.
    pub(super) fn update_gpu(&mut self, devices: &DeviceProvider) -> bool {
        std::mem::replace(&mut self.gpu, devices.in_use()) != self.gpu
    }

    /// Returns the scene that is on an output, once its transition is over.
    pub fn presented_scene(&self, connector: &str) -> Option<SceneId> {
        let health = &self.outputs.get(connector)?.health;
        health.is_presented.then_some(health.scene)
    }
}
