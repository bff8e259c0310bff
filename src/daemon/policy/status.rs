//! Builds the status that the daemon reports, and signals its changes.

use std::collections::BTreeSet;

use walld_display::Output;

use super::context::Context;
use super::log::Log;
use super::snapshot::Snapshot;
use crate::config::Monitor;
use crate::dbus::{Activity, LogKind, OutputStatus, Signal, Status};
use crate::page;
use crate::playlist::PlaylistKey;
use crate::power::PauseMode;
use crate::render_loop::{OutputReport, Plan, Report};
use crate::state::Origin;

/// Describes one output. `loading` is the spec of the scene that is on its way there, and `now` is on the steady clock.
pub fn output_status(
    snapshot: Snapshot,
    (output, monitor): (&Output, &Monitor),
    plan: &Plan,
    report: &Report,
    loading: Option<String>,
    now: f64,
) -> OutputStatus {
    let preferences = snapshot.preferences;
    let assignment = snapshot.assignments.get(&monitor.connector);
    let scene = assignment.map(|assignment| &assignment.scene);
    let info = snapshot.scene_on(monitor).map(|(_, info)| info);
    let any_report = report.outputs.get(&monitor.connector);
    // The render loop may not have got to the latest plan yet, in which case its report is about another scene.
    let is_about_scene = |report: &&OutputReport| {
        info.is_some_and(|info| report.health.scene == info.id || Some(report.health.scene) == info.replaces)
    };
    let scene_report = any_report.filter(is_about_scene);

    let speed =
        scene.map_or(1.0, |scene| preferences.speed(scene, &info.map(|info| info.scene.player).unwrap_or_default()));
    let outcome = snapshot.rule_outcome(monitor);
    let is_still = match scene_report {
        Some(report) => report.health.is_still,
        None => info.is_none_or(|info| !info.is_animated),
    };
    let state = match outcome.pause {
        Some(PauseMode::Stop) => Activity::Stopped,
        Some(PauseMode::Pause) => Activity::Paused,
        None if any_report.is_some_and(|report| report.health.is_hidden) => Activity::Hidden,
        None if scene_report.is_some_and(|report| report.health.is_parked) => Activity::Parked,
        None if is_still || speed == 0.0 || snapshot.reduces_motion() => Activity::Still,
        None => Activity::Playing,
    };
    let reasons_from_calls = snapshot.outputs.pauses.of(&monitor.connector).names().map(String::as_str);
    let reasons: BTreeSet<_> = reasons_from_calls.chain(outcome.reasons).collect();

    let mut errors = assignment.map(|assignment| assignment.errors.clone()).unwrap_or_default();
    let mut gaps = info.map(|info| info.scene.gaps.clone()).unwrap_or_default();
    if let Some(report) = scene_report {
        errors.extend_from_slice(&report.health.problems);
        gaps.extend_from_slice(&report.health.new_gaps);
    }
    if let (Some(scene), Some(info)) = (scene, info) {
        // A chosen value that no longer fits is no error. It is kept, in case the scene takes it again.
        let (_, setting_errors) = info.scene.properties.values(&preferences.config.scene(scene).properties);
        errors.extend(setting_errors);
    }
    let approximated =
        scene_report.map(|report| &report.health.approximated).or(info.map(|info| &info.scene.approximated));
    let scene_hints = scene_report.map(|report| &report.health.hints).or(info.map(|info| &info.scene.hints));
    let mut hints: Vec<_> = scene_hints.into_iter().flatten().map(ToString::to_string).collect();
    if !preferences.config.audio_capture && scene_report.is_some_and(|report| report.health.uses_spectrum) {
        hints.push("this scene reacts to sound, which takes `audio_capture = true` in the config".into());
    }
    if let (Some(scene), Some(report)) = (scene, scene_report) {
        hints.extend(page::describe_blocked(&report.health.blocked_hosts, &scene.name));
    }
    hints.extend(scene.and_then(|scene| preferences.finder.scan.library.describe_if_hidden(scene)));
    let size = snapshot.outputs.pixels(Some(monitor));
    let corner = output.logical.map(|area| area.corner).unwrap_or_default();
    let framing = snapshot.framing(monitor);
    OutputStatus {
        name: monitor.connector.clone(),
        description: output.description.clone(),
        scene: scene.map(|scene| scene.name.clone()),
        path: scene.and_then(|scene| scene.location.path()).map(walld_base::text::of_path),
        source: assignment.map_or(Origin::Config, |assignment| assignment.origin),
        playlist: snapshot.playlist_on(monitor).map(|key| PlaylistKey::name_in(&key).into()),
        fit: framing.fit,
        span: plan.outputs.get(&monitor.connector).is_some_and(|plan| plan.span.is_some()),
        state,
        reasons: reasons.into_iter().map(String::from).collect(),
        time: scene_report.map_or(0.0, |report| report.timebase.at(now)),
        speed,
        frames: any_report.map_or(0, |report| report.frames),
        gaps,
        errors,
        hints,
        approximated: approximated.cloned().unwrap_or_default(),
        title: scene.map(|scene| info.map_or(scene.name.clone(), |info| info.title(scene))),
        fps: preferences.fps(monitor, snapshot.outputs.monitors()),
        width: size.x,
        height: size.y,
        scale: output.scale(),
        x: corner.x,
        y: corner.y,
        spec: scene.map(|scene| scene.spec.clone()),
        loading,
        scene_size: info.and_then(|info| info.scene.size).map(Into::into),
        adjustments: framing.into(),
    }
}

/// Signals the status when it changes in more than its times and frame counts.
#[derive(Default)]
pub struct StatusPublisher {
    /// The last status that was signalled, with its times and frame counts set to zero.
    last: Option<Status>,
}

impl StatusPublisher {
    /// Also logs and signals each error and hint that is new in the status.
    pub fn publish(&mut self, status: Status, log: &mut Log, cx: &mut Context) {
        let comparable = status.without_counters();
        if self.last.as_ref() == Some(&comparable) {
            return;
        }
        let mut known: BTreeSet<_> = self.last.iter().flat_map(messages).map(|(_, message)| message).collect();
        for (kind, message) in messages(&status).filter(|(_, message)| known.insert(*message)) {
            tracing::warn!("{message}");
            if kind == LogKind::Error {
                cx.emit(Signal::Problem(message.clone()));
            }
            log.add(kind, origin_of(message, &status), message.clone(), cx);
        }
        cx.emit(Signal::Status(status));
        self.last = Some(comparable);
    }
}

fn messages(status: &Status) -> impl Iterator<Item = (LogKind, &String)> {
    let errors = status.errors.iter().chain(status.outputs.iter().flat_map(|output| &output.errors));
    let hints = status.hints.iter().chain(status.outputs.iter().flat_map(|output| &output.hints));
    errors.map(|error| (LogKind::Error, error)).chain(hints.map(|hint| (LogKind::Hint, hint)))
}

/// Returns the scene and the outputs that have a message.
fn origin_of(message: &String, status: &Status) -> Option<(String, Vec<String>)> {
    let outputs =
        || status.outputs.iter().filter(|output| output.errors.contains(message) || output.hints.contains(message));
    Some((outputs().next()?.scene.clone()?, outputs().map(|output| output.name.clone()).collect()))
}
