//! Derives all that follows from the policy's state, and acts on whatever differs from the last time.

use std::collections::BTreeSet;

use walld_base::options::TransitionKind;
use walld_runtime::script::ScriptEnvironment;

use super::Policy;
use super::context::Context;
use super::crash_marker::CrashMarker;
use super::messages::Action;
use super::pending_sets::FinishedSet;
use super::plan::build_plan;
use super::status::{StatusPublisher, output_status};
use crate::config::PLAYLIST_PREFIX;
use crate::dbus::Status;
use crate::library::SceneRef;
use crate::paths;
use crate::render_loop::{Plan, Report};
use crate::state::State;

/// What the render loop, the bus and the disk were last given.
pub struct Published {
    pub plan: Plan,
    status: StatusPublisher,
    state: State,
    crash_marker: CrashMarker,
}

impl Published {
    pub fn new(state: State) -> Self {
        Self { plan: Plan::default(), status: StatusPublisher::default(), state, crash_marker: CrashMarker::default() }
    }
}

impl Policy {
    /// Every event that can change what an output shows ends here, and nothing else sends a plan.
    pub(super) fn reconcile(&mut self, cx: &mut Context) {
        self.advance_playlists(cx);
        let finished_sets = self.commit_finished_sets();
        let last_success = finished_sets.iter().rfind(|finished| finished.error.is_none());
        let transition = last_success.and_then(|finished| finished.set.options.transition);

        let considered =
            self.assignments.update(self.outputs.monitors(), &self.preferences, &self.playlists, &self.scenes, cx);
        self.send_plan(transition, cx);
        self.load_wanted_scenes(considered, cx);
        self.sync_with_report(cx);
        let next_step_at = self.playlists.next_step_at(&self.snapshot().timed_playlists(), &self.preferences, cx);
        cx.push(Action::SetWallTimer(next_step_at));
        // The answers come last, so that a caller finds the state saved when its call returns.
        self.answer_waiting_calls(finished_sets, cx);
    }

    /// Does the part of reconciling that depends on how far the render loop has got.
    pub(super) fn sync_with_report(&mut self, cx: &mut Context) {
        let report = cx.system.render_report();
        let monitors = self.outputs.monitors();
        for id in monitors.iter().filter_map(|monitor| report.presented_scene(&monitor.connector)) {
            self.scenes.mark_presented(id);
        }
        self.write_crash_marker(cx);
        let monitors = self.outputs.monitors();
        self.on_change.run_if_due(&mut self.preferences, monitors, &self.assignments, &self.scenes, &report, cx);
        if self.preferences.state != self.published.state {
            self.published.state = self.preferences.state.clone();
            cx.push(Action::SaveState(Box::new(self.preferences.state.clone())));
        }
        self.publish_status(&report, cx);
    }

    pub(super) fn publish_status(&mut self, report: &Report, cx: &mut Context) {
        let status = self.status(report, cx.now.steady);
        self.published.status.publish(status, cx);
    }

    pub(super) fn status(&self, report: &Report, now: f64) -> Status {
        let preferences = &self.preferences;
        let mut errors = Vec::from_iter(preferences.config_error.clone());
        errors.extend_from_slice(&preferences.config.warnings);
        errors.extend(preferences.save_error.clone());
        errors.extend(self.on_change.error().cloned());
        errors.extend_from_slice(&report.problems);
        errors.extend(self.playlists.errors());
        let describe = |output| output_status(self.snapshot(), output, &self.published.plan, report, now);
        Status {
            outputs: self.outputs.iter().map(describe).collect(),
            errors,
            gpu: report.gpu.clone(),
            volume: preferences.state.volume.level(),
            muted: preferences.state.volume.is_muted(),
        }
    }

    /// Brings each playlist that an output or a `Set` call names to the item that should play now.
    fn advance_playlists(&mut self, cx: &mut Context) {
        let monitors = self.outputs.monitors();
        let candidates: Vec<_> =
            monitors.iter().flat_map(|monitor| self.preferences.candidates(monitor, monitors)).collect();
        let specs = candidates.iter().map(|candidate| candidate.spec.as_str());
        let specs = specs.chain(self.pending_sets.choices().map(|choice| choice.spec()));
        let wanted: BTreeSet<_> =
            specs.filter_map(|spec| spec.strip_prefix(PLAYLIST_PREFIX)).map(String::from).collect();
        let timed = self.snapshot().timed_playlists();
        if self.playlists.advance(&wanted, &timed, &mut self.preferences, &self.scenes, cx) {
            self.watch_scenes(cx);
        }
    }

    /// Turns each `Set` whose scene has loaded into a choice. Returns those, and the ones that have failed.
    fn commit_finished_sets(&mut self) -> Vec<FinishedSet> {
        let present = self.outputs.monitors().to_vec();
        let mut all = Vec::new();
        while let Some(finished) = self.pending_sets.pop_finished(&self.preferences, &self.playlists, &self.scenes) {
            if finished.error.is_none() {
                self.on_change.note_set(&finished.set.targets, &self.preferences.config, &present);
                finished.set.commit(&mut self.preferences, &mut self.outputs.pauses, &present);
            }
            all.push(finished);
        }
        all
    }

    fn send_plan(&mut self, transition: Option<TransitionKind>, cx: &mut Context) {
        let needs_windows = self.preferences.config.rules.depend_on_windows() && self.snapshot().can_move();
        let desktop_reports_windows = cx.system.watch_windows(needs_windows);
        let watches_windows = needs_windows && !desktop_reports_windows;
        let plan = build_plan(self.snapshot(), &self.published.plan, transition, watches_windows);
        if plan != self.published.plan {
            self.published.plan = plan.clone();
            let new_scenes = self.scenes.hand_over(&plan);
            cx.push(Action::SendPlan { plan, new_scenes });
        }
    }

    /// Loads what the `Set` calls and the outputs need, in that order. Every other scene is dropped.
    fn load_wanted_scenes(&mut self, considered: Vec<SceneRef>, cx: &mut Context) {
        let choices = self.pending_sets.choices();
        let mut wanted: Vec<_> =
            choices.filter_map(|choice| choice.scene(&self.preferences, &self.playlists).ok()).collect();
        wanted.extend(considered);
        wanted.extend(self.assignments.iter().map(|assignment| assignment.scene.clone()));
        if self.scenes.set_wanted(wanted, cx) {
            self.watch_scenes(cx);
        }
        // The marker must be on the disk before a load can crash.
        self.write_crash_marker(cx);

        let first_output_size = self.outputs.iter().next().and_then(|(output, _)| output.pixels);
        let screen_size = first_output_size.map_or(ScriptEnvironment::default().screen_size, |size| size.as_vec2());
        let preferences = &self.preferences;
        let load_inputs = |scene: &SceneRef| {
            let options =
                preferences.config.import_options(preferences.property_settings(scene), &preferences.library.steam);
            let storage_path = Some(paths::storage_file(&scene.spec));
            (options, ScriptEnvironment { screen_size, is_live: true, storage_path, ..ScriptEnvironment::default() })
        };
        self.scenes.start_loads(load_inputs, cx);
    }

    fn write_crash_marker(&mut self, cx: &mut Context) {
        let marker = self.snapshot().crash_marker();
        if marker != self.published.crash_marker {
            self.published.crash_marker = marker.clone();
            cx.push(Action::WriteCrashMarker(marker));
        }
    }

    fn answer_waiting_calls(&mut self, finished_sets: Vec<FinishedSet>, cx: &mut Context) {
        let are_loads_settled = self.scenes.are_settled();
        if are_loads_settled {
            self.playlists.answer_steps(&self.preferences, &self.scenes, cx);
        }
        for FinishedSet { set, error } in finished_sets {
            cx.reply_to_load(set.reply, error);
        }
        if are_loads_settled {
            let scene_error = self.assignments.iter().find_map(|assignment| assignment.errors.first());
            let error = self.preferences.config_error.as_ref().or(scene_error);
            for reply in self.pending_reloads.drain(..) {
                cx.reply_to_load(reply, error.cloned());
            }
        }
    }
}
