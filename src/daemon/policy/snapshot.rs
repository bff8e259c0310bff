//! A read-only view of the policy, from which the plan and the status are derived.

use std::collections::BTreeSet;

use glam::UVec2;
use walld_base::options::Framing;
use walld_display::{LogicalArea, Output};
use walld_render::Span;
use walld_scene::SceneKind;

use super::assignments::{Assignment, Assignments};
use super::crash_marker::{CrashMarker, Suspects};
use super::outputs::Outputs;
use super::preferences::Preferences;
use super::scenes::{SceneInfo, SceneStore};
use crate::config::{Monitor, PLAYLIST_PREFIX};
use crate::dbus::Error;
use crate::library::{Location, SceneRef};
use crate::power::RuleOutcome;

#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub preferences: &'a Preferences,
    pub outputs: &'a Outputs,
    pub scenes: &'a SceneStore,
    pub assignments: &'a Assignments,
}

impl<'a> Snapshot<'a> {
    /// Returns what a monitor is assigned, if that scene is loaded.
    pub fn scene_on(self, monitor: &Monitor) -> Option<(&'a Assignment, &'a SceneInfo)> {
        let assignment = self.assignments.get(&monitor.connector)?;
        Some((assignment, self.scenes.instance(&assignment.scene.location, self.screen_size(monitor))?))
    }

    /// Returns whether a monitor's scene has loaded, but not yet the instance for its size.
    pub fn awaits_instance(self, monitor: &Monitor) -> bool {
        let assignment = self.assignments.get(&monitor.connector);
        assignment.is_some_and(|assignment| {
            self.scenes.awaits_instance(&assignment.scene.location, self.screen_size(monitor))
        })
    }

    /// Returns the size in pixels that scripts see on a monitor.
    pub fn screen_size(self, monitor: &Monitor) -> UVec2 {
        self.span_of(monitor).map_or_else(|| self.outputs.pixels(Some(monitor)), |(span, _)| span.total_size)
    }

    /// Returns how many pixels make a logical one on a screen of this size. A span has those of its densest output.
    pub fn scale_of_screen(self, size: UVec2) -> f64 {
        let of_size = self
            .outputs
            .iter()
            .filter(|(output, monitor)| self.screen_size(monitor) == size || output.pixels == Some(size));
        of_size.map(|(output, _)| output.scale()).reduce(f64::max).unwrap_or(1.0)
    }

    /// A scene is spread across the spanning outputs that show it. Returns a monitor's part, and the first of them.
    pub fn span_of(self, monitor: &Monitor) -> Option<(Span, &'a Monitor)> {
        let spanned_scene = |monitor: &Monitor| {
            let assignment = self.assignments.get(&monitor.connector)?;
            self.preferences.spans(monitor, self.outputs.monitors()).then_some(&assignment.scene.location)
        };
        let scene = spanned_scene(monitor)?;
        let area_of = |(output, other): (&Output, &'a Monitor)| {
            let LogicalArea { corner, size } = output.logical.filter(|area| area.size.min_element() > 0)?;
            let area = (corner.as_vec2(), size.as_vec2(), output.pixels.unwrap_or(size.as_uvec2()));
            (spanned_scene(other) == Some(scene)).then_some((other, area))
        };
        let (members, areas): (Vec<_>, Vec<_>) = self.outputs.iter().filter_map(area_of).unzip();
        let index = members.iter().position(|member| *member == monitor).filter(|_| members.len() > 1)?;
        Some((Span::across(&areas)[index], members[0]))
    }

    /// The outputs of a span all take the framing of the first.
    pub fn framing(self, monitor: &Monitor) -> Framing {
        let monitor = self.span_of(monitor).map_or(monitor, |(_, first)| first);
        let Some(assignment) = self.assignments.get(&monitor.connector) else {
            return self.preferences.config.for_monitor(monitor, |section| section.fit).unwrap_or_default().into();
        };
        let own = self.scene_on(monitor).map(|(_, info)| info.scene.player).unwrap_or_default();
        self.preferences.framing(assignment, &own, monitor, self.outputs.monitors())
    }

    /// Returns the scenes that these monitors show, each once. Having none is an error.
    pub fn scenes_on(self, monitors: &[Monitor]) -> Result<Vec<(SceneRef, &'a SceneInfo)>, Error> {
        let mut scenes: Vec<(SceneRef, &SceneInfo)> = Vec::new();
        for (assignment, info) in monitors.iter().filter_map(|monitor| self.scene_on(monitor)) {
            if scenes.iter().all(|(scene, _)| scene.location != assignment.scene.location) {
                scenes.push((assignment.scene.clone(), info));
            }
        }
        if scenes.is_empty() { Err(Error::Failed("no scene is on show yet".into())) } else { Ok(scenes) }
    }

    /// Returns the key of the playlist that is a monitor's best candidate, or else the one that it has fallen back to.
    pub fn playlist_on(self, monitor: &Monitor) -> Option<String> {
        let candidates = self.preferences.candidates(monitor, self.outputs.monitors());
        if let Some(name) = candidates.first()?.spec.strip_prefix(PLAYLIST_PREFIX) {
            return Some(name.into());
        }
        self.assignments.get(&monitor.connector).filter(|assignment| assignment.is_fallback)?.playlist.clone()
    }

    /// Returns whether a monitor has yet to get its first item of the playlist that it should play.
    pub fn awaits_playlist(self, monitor: &Monitor) -> bool {
        let assignment = self.assignments.get(&monitor.connector).filter(|assignment| assignment.errors.is_empty());
        let wanted = self.playlist_on(monitor);
        wanted.is_some() && assignment.is_some_and(|assignment| assignment.playlist != wanted)
    }

    /// Returns the playlists that follow the clock, which are those on an output that does not suspend them.
    pub fn timed_playlists(self) -> BTreeSet<String> {
        let rules = &self.preferences.config.rules;
        let monitors = self.outputs.monitors().iter();
        let running = monitors.filter(|monitor| !self.outputs.suspends_playlist(rules, &monitor.connector));
        running.filter_map(|monitor| self.playlist_on(monitor)).collect()
    }

    /// Returns the combined effect of the rules and of the pauses from calls.
    pub fn rule_outcome(self, monitor: &Monitor) -> RuleOutcome {
        self.outputs.evaluate(&self.preferences.config.rules, &monitor.connector)
    }

    pub fn reduces_motion(self) -> bool {
        self.preferences.config.rules.reduces_motion(&self.outputs.desktop)
    }

    /// Returns whether any assigned scene can move. If none can, walld watches neither windows nor idleness.
    pub fn can_move(self) -> bool {
        let mut loaded =
            self.assignments.iter().filter_map(|assignment| self.scenes.loaded(&assignment.scene.location));
        !self.reduces_motion() && loaded.any(SceneInfo::can_move)
    }

    /// A colour is never blamed for a crash, because it is the last fallback. An image that has loaded uses no driver.
    pub fn suspects(self) -> Suspects {
        let spec = |scene: &SceneRef| (!matches!(scene.location, Location::Color(_))).then(|| scene.spec.clone());
        let uses_gpu = |scene: &&SceneRef| {
            self.scenes.loaded(&scene.location).is_some_and(|info| info.scene.kind != SceneKind::Image)
        };
        let assigned = self.assignments.iter().map(|assignment| &assignment.scene);
        Suspects {
            by_load: self.scenes.loads().filter_map(|(id, scene)| Some((id, spec(scene)?))).collect(),
            otherwise: CrashMarker {
                starting: self.scenes.starting().filter_map(spec).collect(),
                assigned: assigned.filter(uses_gpu).filter_map(spec).collect(),
            },
        }
    }
}
