//! Derives all that follows from the policy's state, and acts on whatever differs from the last time.

use std::collections::{BTreeMap, BTreeSet};

use walld_base::options::Transition;
use walld_scene::properties::PropertyValue;

use super::assignments::Considered;
use super::context::Context;
use super::crash_marker::Suspects;
use super::messages::{Action, LoadRequest};
use super::plan::build_plan;
use super::set_choice::SetChoice;
use super::status::{StatusPublisher, output_status};
use super::{Policy, minutes, on_change};
use crate::config::PLAYLIST_PREFIX;
use crate::dbus::{Signal, Status};
use crate::library::SceneRef;
use crate::power::{DesktopFlag, RuleSource};
use crate::render_loop::{Plan, Report, SceneId};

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
        self.preferences.prefers_dark = self.outputs.desktop.has(DesktopFlag::PrefersDark);
        self.preferences.follow_library(cx);
        let property_answers = self.waiting_calls.commit_properties(&mut self.preferences);
        self.pending_sets.resolve(&mut self.preferences, &self.playlists, &mut self.scenes, cx);
        self.advance_playlists(cx);
        self.commit_finished_sets();
        if !self.finished_sets.is_empty() {
            // A new choice may give each output a playlist of its own.
            self.advance_playlists(cx);
        }
        let last_success = self.finished_sets.iter().rfind(|finished| finished.error.is_none());
        let requested = last_success.into_iter().flat_map(|finished| finished.transition.iter().copied());
        let transition =
            self.preferences.config.transition.with(requested).resolved(cx.now.wall.as_microsecond() as u32);
        self.prepare_specs(cx);

        let considered =
            self.assignments.update(self.outputs.monitors(), &self.preferences, &self.playlists, &self.scenes, cx);
        self.provide_instances(cx);
        self.send_plan(transition, cx);
        self.load_wanted_scenes(&considered, cx);
        self.sync_with_report(cx);
        let next_step_at = self.playlists.next_step_at(&self.snapshot().timed_playlists(), &self.preferences, cx);
        let next_minute_at = self.published.plan.minute.and_then(minutes::end_of);
        cx.push(Action::SetWallTimer(
            [next_step_at, next_minute_at, self.scenes.next_expiry()].into_iter().flatten().min(),
        ));
        for (reply, answer) in property_answers {
            cx.reply(reply, answer);
        }
        self.answer_waiting_calls(&considered, cx);
    }

    /// The render loop learns some things about a scene only as it plays, and those bear on the plan.
    pub(super) fn handle_new_report(&mut self, cx: &mut Context) {
        let report = cx.system.render_report();
        let mut changes_plan = minutes::current(&report, cx.now.wall).is_some() != self.published.plan.minute.is_some();
        for output in report.outputs.values() {
            changes_plan |= self.scenes.note_health(&output.health);
        }
        if changes_plan { self.reconcile(cx) } else { self.sync_with_report(cx) }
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
        let mut saved_frames = std::mem::take(&mut self.saved_frames);
        saved_frames.save_if_due(self.snapshot(), &self.published.plan, &report, cx);
        self.saved_frames = saved_frames;
        // The command may read the saved frame.
        if !self.saved_frames.is_busy() {
            let mut last_seen = self.preferences.state.last_on_change.take();
            let mut on_change = std::mem::take(&mut self.on_change);
            on_change.run_if_due(self.snapshot(), &mut last_seen, &self.published.plan, &report, cx);
            (self.on_change, self.preferences.state.last_on_change) = (on_change, last_seen);
        }
        self.saver.save_if_due(&self.preferences.state, cx);
        let status = self.status(&report, cx);
        self.published.status.publish(status, &mut self.log, cx);
    }

    pub(super) fn status(&self, report: &Report, cx: &Context) -> Status {
        let now = cx.now.steady;
        let preferences = &self.preferences;
        let monitors = self.outputs.monitors();
        let shown: Vec<_> = self.assignments.iter().map(|assignment| &assignment.scene).collect();
        let mut errors = preferences.config_state.problems(monitors, &shown);
        errors.extend(self.saver.error().cloned());
        errors.extend_from_slice(&self.storage_errors);
        errors.extend(cx.reads.problems(now));
        errors.extend(self.on_change.error().cloned());
        errors.extend(self.saved_frames.errors());
        errors.extend_from_slice(&report.problems);
        errors.extend(self.playlists.errors());
        let config = &preferences.config;
        let sources =
            RuleSource::list(&config.rules, config.idle.after > 0.0, &self.outputs.desktop, &report.capabilities);
        let mut hints: Vec<_> = sources.iter().filter_map(RuleSource::describe_if_off).collect();
        hints.extend(report.hint.clone());
        hints.extend(preferences.config_state.hint());
        hints.extend(self.playlists.hints());
        hints.extend(on_change::describe_stand_in(&preferences.config, monitors));
        let describe = |(output, monitor)| {
            let loading = self.pending_sets.loading_for(monitor, preferences, &self.playlists).map(|scene| scene.spec);
            output_status(self.snapshot(), (output, monitor), &self.published.plan, report, loading, now)
        };
        Status {
            outputs: self.outputs.iter().map(describe).collect(),
            errors,
            hints,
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
        specs.extend(self.preferences.config_state.specs().chain(self.preferences.state.names_to_migrate()).cloned());
        let lookups = self.pending_sets.choices().filter_map(SetChoice::lookup).chain(self.waiting_calls.lookups());
        self.preferences.finder.prepare(&specs, lookups, cx);
    }

    /// Turns each `Set` whose scene has loaded into a choice.
    fn commit_finished_sets(&mut self) {
        let present = self.outputs.monitors().to_vec();
        while let Some(finished) =
            self.pending_sets.pop_finished(&mut self.preferences, &self.playlists, &self.scenes, &present)
        {
            if finished.error.is_none() {
                self.on_change.note_set(&finished.targets, &self.preferences.config, &present);
                self.outputs.lift_stop(&finished.targets);
            }
            if let Some(spec) = &finished.new_spec {
                self.remember_replaced(&finished.targets, spec);
            }
            self.finished_sets.push(finished);
        }
    }

    /// Asks for an instance of each scene for each size of screen that shows it.
    fn provide_instances(&mut self, cx: &mut Context) {
        let mut screens = BTreeMap::<_, Vec<_>>::new();
        for monitor in self.outputs.monitors() {
            if let Some(assignment) = self.assignments.get(&monitor.connector) {
                screens
                    .entry(assignment.scene.location.clone())
                    .or_default()
                    .push(self.snapshot().screen_size(monitor));
            }
        }
        self.scenes.set_screens(&screens, cx);
    }

    fn send_plan(&mut self, transition: Transition, cx: &mut Context) {
        let minute = minutes::current(&cx.system.render_report(), cx.now.wall);
        let plan = build_plan(self.snapshot(), &self.published.plan, transition, minute);
        if plan != self.published.plan {
            if properties_in(&plan).ne(properties_in(&self.published.plan)) {
                cx.emit(Signal::UserPropertiesChanged);
            }
            self.published.plan = plan.clone();
            let new_scenes = self.scenes.hand_over(&plan, cx);
            cx.push(Action::SendPlan { plan, new_scenes });
        }
    }

    /// Loads what the `Set` calls and the outputs need, in that order. Every other scene is dropped.
    fn load_wanted_scenes(&mut self, considered: &Considered, cx: &mut Context) {
        let of_calls = self.pending_sets.choices_with_targets().filter_map(|(choice, targets)| {
            Some((choice.scene(&self.preferences, &self.playlists)?.ok()?, targets.monitors.first()))
        });
        let of_outputs = considered.scenes.iter().map(|(scene, monitor)| (scene.clone(), Some(monitor)));
        let (mut wanted, monitors): (Vec<_>, Vec<_>) = of_calls.chain(of_outputs).unzip();
        let mut sizes = BTreeMap::new();
        for (scene, monitor) in wanted.iter().zip(monitors) {
            sizes.entry(scene.location.clone()).or_insert_with(|| self.outputs.pixels(monitor));
        }
        wanted.extend(self.assignments.iter().map(|assignment| assignment.scene.clone()));
        wanted.extend(self.assignments.kept_scenes().cloned());
        self.scenes.set_wanted(wanted, cx);
        // A scene may take textures from Steam's folders.
        if !self.preferences.finder.scan.progress.knows_other_programs {
            return;
        }

        let size_of =
            |scene: &SceneRef| sizes.get(&scene.location).copied().unwrap_or_else(|| self.outputs.pixels(None));
        let mut requests = self.scenes.start_loads(|scene| self.preferences.import_options(scene), size_of, cx);
        for LoadRequest { environment, .. } in &mut requests {
            environment.screen_scale = self.snapshot().scale_of_screen(environment.screen_size.as_uvec2()) as f32;
        }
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

    fn answer_waiting_calls(&mut self, considered: &Considered, cx: &mut Context) {
        self.playlists.answer_steps(&self.preferences, &self.scenes, cx);
        for set in std::mem::take(&mut self.finished_sets) {
            let snapshot = self.snapshot();
            let is_waiting = |monitor| snapshot.awaits_instance(monitor) || snapshot.awaits_playlist(monitor);
            if set.error.is_none()
                && (set.targets.monitors.iter().any(is_waiting) || self.pending_sets.has_part_of(&set.reply))
            {
                self.finished_sets.push(set);
            } else {
                cx.reply_to_load(set.reply, set.error);
            }
        }
        let mut shown = considered
            .scenes
            .iter()
            .map(|(scene, _)| scene)
            .chain(self.assignments.iter().map(|assignment| &assignment.scene));
        let have_loaded = !considered.is_incomplete && shown.all(|scene| self.scenes.is_settled(scene));
        let scene_error = self.assignments.iter().find_map(|assignment| assignment.errors.first());
        let result = self.preferences.config_state.first_error().or(scene_error.cloned()).map_or(Ok(()), Err);
        self.waiting_calls.advance(have_loaded.then_some(result), &mut self.preferences, cx);
    }
}

/// Returns each output whose scene has properties, with the load that declares them and their values.
fn properties_in(plan: &Plan) -> impl Iterator<Item = (&String, SceneId, &[PropertyValue])> {
    let outputs =
        plan.outputs.iter().map(|(name, output)| (name, output.scene, &plan.scenes[&output.scene].properties[..]));
    outputs.filter(|(_, _, values)| !values.is_empty())
}
