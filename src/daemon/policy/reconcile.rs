//! Derives all that follows from the policy's state, and acts on whatever differs from the last time.

use std::collections::BTreeSet;

use walld_base::options::TransitionKind;
use walld_runtime::script::ScriptEnvironment;

use super::Policy;
use super::assignments::Considered;
use super::context::Context;
use super::crash_marker::Suspects;
use super::messages::Action;
use super::pending_sets::FinishedSet;
use super::plan::build_plan;
use super::set_choice::SetChoice;
use super::status::{StatusPublisher, output_status};
use crate::config::PLAYLIST_PREFIX;
use crate::dbus::Status;
use crate::library::SceneRef;
use crate::paths;
use crate::render_loop::{Plan, Report};

/// What the render loop, the bus and the crash guard were last given.
#[derive(Default)]
pub struct Published {
    pub plan: Plan,
    status: StatusPublisher,
    suspects: Suspects,
}

impl Policy {
    /// Every event that can change what an output shows ends here, and nothing else sends a plan.
    pub(super) fn reconcile(&mut self, cx: &mut Context) {
        self.reconciled_at = cx.now.steady;
        if self.config_watch.is_none() {
            return;
        }
        self.preferences.finder.scan.advance(cx);
        self.pending_sets.resolve(&mut self.preferences, &self.playlists, &mut self.scenes, cx);
        self.advance_playlists(cx);
        let finished_sets = self.commit_finished_sets();
        let last_success = finished_sets.iter().rfind(|finished| finished.error.is_none());
        let transition = last_success.and_then(|finished| finished.transition);
        self.prepare_specs(cx);

        let considered =
            self.assignments.update(self.outputs.monitors(), &self.preferences, &self.playlists, &self.scenes, cx);
        self.send_plan(transition, cx);
        self.load_wanted_scenes(&considered.scenes, cx);
        self.sync_with_report(cx);
        let next_step_at = self.playlists.next_step_at(&self.snapshot().timed_playlists(), &self.preferences, cx);
        cx.push(Action::SetWallTimer(next_step_at));
        self.answer_waiting_calls(finished_sets, &considered, cx);
    }

    /// Does the part of reconciling that depends on how far the render loop has got.
    pub(super) fn sync_with_report(&mut self, cx: &mut Context) {
        if self.config_watch.is_none() {
            return;
        }
        let report = cx.system.render_report();
        let monitors = self.outputs.monitors();
        for id in monitors.iter().filter_map(|monitor| report.presented_scene(&monitor.connector)) {
            self.scenes.mark_presented(id);
        }
        self.publish_suspects(cx);
        let monitors = self.outputs.monitors();
        self.on_change.run_if_due(&mut self.preferences, monitors, &self.assignments, &self.scenes, &report, cx);
        self.saver.save_if_due(&self.preferences.state, cx);
        let status = self.status(&report, cx);
        self.published.status.publish(status, cx);
    }

    pub(super) fn status(&self, report: &Report, cx: &Context) -> Status {
        let now = cx.now.steady;
        let preferences = &self.preferences;
        let mut errors = Vec::from_iter(preferences.config_error.clone());
        errors.extend_from_slice(&preferences.config.warnings);
        errors.extend(self.saver.error().cloned());
        errors.extend_from_slice(&self.storage_errors);
        errors.extend(cx.reads.problems(now));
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

    /// Returns the specs that the outputs and the `Set` calls name, and the names of the playlists among them.
    fn named_specs(&self) -> (BTreeSet<String>, BTreeSet<String>) {
        let monitors = self.outputs.monitors();
        let candidates = monitors.iter().flat_map(|monitor| self.preferences.candidates(monitor, monitors));
        let mut specs: BTreeSet<_> = candidates.map(|candidate| candidate.spec).collect();
        specs.extend(self.pending_sets.choices().filter_map(SetChoice::spec));
        let of_playlists = specs.extract_if(.., |spec| spec.starts_with(PLAYLIST_PREFIX));
        let mut playlists: BTreeSet<_> = of_playlists.map(|spec| spec[PLAYLIST_PREFIX.len()..].into()).collect();
        playlists.extend(self.pending_sets.choices().filter_map(SetChoice::playlist).cloned());
        (specs, playlists)
    }

    /// Brings each playlist that an output or a `Set` call names to the item that should play now.
    fn advance_playlists(&mut self, cx: &mut Context) {
        let (_, wanted) = self.named_specs();
        let timed = self.snapshot().timed_playlists();
        self.playlists.advance(&wanted, &timed, &mut self.preferences, &self.scenes, cx);
    }

    /// Asks the disk for whatever is missing to resolve the specs in use.
    fn prepare_specs(&mut self, cx: &mut Context) {
        let (mut specs, playlists) = self.named_specs();
        specs
            .extend(playlists.iter().filter_map(|name| Some(self.preferences.state.playlists.get(name)?.item.clone())));
        let lookups = self.pending_sets.choices().filter_map(SetChoice::lookup).chain(self.waiting_calls.lookups());
        self.preferences.finder.prepare(&specs, lookups, cx);
    }

    /// Turns each `Set` whose scene has loaded into a choice. Returns those, and the ones that have failed.
    fn commit_finished_sets(&mut self) -> Vec<FinishedSet> {
        let present = self.outputs.monitors().to_vec();
        let mut all = Vec::new();
        while let Some(finished) =
            self.pending_sets.pop_finished(&mut self.preferences, &self.playlists, &self.scenes, &present)
        {
            if finished.error.is_none() {
                self.on_change.note_set(&finished.targets, &self.preferences.config, &present);
                self.outputs.lift_stop(&finished.targets);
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
            let new_scenes = self.scenes.hand_over(&plan, cx);
            cx.push(Action::SendPlan { plan, new_scenes });
        }
    }

    /// Loads what the `Set` calls and the outputs need, in that order. Every other scene is dropped.
    fn load_wanted_scenes(&mut self, considered: &[SceneRef], cx: &mut Context) {
        let choices = self.pending_sets.choices();
        let mut wanted: Vec<_> =
            choices.filter_map(|choice| choice.scene(&self.preferences, &self.playlists)?.ok()).collect();
        wanted.extend_from_slice(considered);
        wanted.extend(self.assignments.iter().map(|assignment| assignment.scene.clone()));
        wanted.extend(self.assignments.kept_scenes().cloned());
        self.scenes.set_wanted(wanted, cx);
        let scan = &self.preferences.finder.scan;
        // A scene may take textures from Steam's folders.
        if !scan.progress.knows_steam {
            return;
        }

        let first_output_size = self.outputs.iter().next().and_then(|(output, _)| output.pixels);
        let screen_size = first_output_size.map_or(ScriptEnvironment::default().screen_size, |size| size.as_vec2());
        let preferences = &self.preferences;
        let load_inputs = |scene: &SceneRef| {
            let options = preferences.config.import_options(preferences.property_settings(scene), &scan.steam);
            let storage_path = Some(paths::storage_file(&scene.spec));
            (options, ScriptEnvironment { screen_size, is_live: true, storage_path, ..ScriptEnvironment::default() })
        };
        let requests = self.scenes.start_loads(load_inputs, cx);
        // The crash guard must know of a load before that can crash.
        self.publish_suspects(cx);
        cx.actions.extend(requests.into_iter().map(Action::Load));
    }

    fn publish_suspects(&mut self, cx: &mut Context) {
        let suspects = self.snapshot().suspects();
        if suspects != self.published.suspects {
            self.published.suspects = suspects.clone();
            cx.push(Action::SetSuspects(suspects));
        }
    }

    fn answer_waiting_calls(&mut self, finished_sets: Vec<FinishedSet>, considered: &Considered, cx: &mut Context) {
        self.playlists.answer_steps(&self.preferences, &self.scenes, cx);
        for FinishedSet { reply, error, .. } in finished_sets {
            cx.reply_to_load(reply, error);
        }
        let mut shown = considered.scenes.iter().chain(self.assignments.iter().map(|assignment| &assignment.scene));
        let have_loaded = !considered.is_incomplete && shown.all(|scene| self.scenes.is_settled(scene));
        let scene_error = self.assignments.iter().find_map(|assignment| assignment.errors.first());
        let result = self.preferences.config_error.as_ref().or(scene_error).cloned().map_or(Ok(()), Err);
        self.waiting_calls.advance(have_loaded.then_some(result), &mut self.preferences, cx);
    }
}
