//! Plays one scene, and draws it on the outputs that the stage has handed it. Anything here may take a long time.

mod active_scene;
mod media;
mod page;
mod playback;
mod sound;
mod standstill;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

pub use active_scene::ActiveScene;
use media::SceneMedia;
use standstill::Standstill;
use walld_av::page::Page;
use walld_base::anim::Ramp;
use walld_base::options::Transition;

use super::clock::{Clock, Deadline};
use super::mailbox::{Conditions, Mailbox, Notice, SceneInbox, Shared};
use super::messages::LoadedScene;
use super::output::{DrawContext, OutputState};
use super::plan::SceneId;
use super::request::Request;

/// A scene on its way from the stage to whatever will run it.
pub struct SceneStart {
    pub scene: LoadedScene,
    pub mailbox: Mailbox,
    pub shared: Shared,
}

/// The owner calls [`step`](Self::step) whenever something is in the mailbox or the
/// [next deadline](Self::next_deadline) has come, and [`finish`](Self::finish) once a step has said to stop.
pub struct SceneLoop {
    id: SceneId,
    scene: ActiveScene,
    /// The outputs, in the order of their ids.
    outputs: Vec<OutputState>,
    media: SceneMedia,
    standstill: Standstill,
    conditions: Arc<Conditions>,
    has_had_output: bool,
    last_step_at: f64,
    shared: Shared,
}

impl SceneLoop {
    pub fn new(LoadedScene { id, instance, resources, .. }: LoadedScene, shared: Shared, now: f64) -> Self {
        Self {
            id,
            scene: ActiveScene::new(instance, resources, now),
            outputs: Vec::new(),
            media: SceneMedia::default(),
            standstill: Standstill::default(),
            conditions: Arc::default(),
            has_had_output: false,
            last_step_at: now,
            shared,
        }
    }

    /// Handles the inbox, ticks the scene if that is due, and draws the outputs that are due.
    ///
    /// All of the step happens at `now`. Drawing can be slow, though, so the wait for a frame callback and the progress
    /// of a transition are measured on `clock`. Otherwise a slow frame would make its output count as hidden.
    pub fn step(&mut self, inbox: SceneInbox, now: f64, clock: Clock) -> ControlFlow<()> {
        if let Some(conditions) = inbox.conditions {
            self.conditions = conditions;
        }
        // If the earlier load has stalled, its clocks come too late, and would make this one jump.
        if let Some(state) = inbox.predecessor.filter(|_| !self.has_had_output) {
            self.scene.player.instance_mut().continue_from(&state);
        }
        for output in inbox.new_outputs {
            self.add_output(output);
        }
        self.outputs.retain(|output| !inbox.withdrawn_surfaces.contains(&output.surface_id()));
        if inbox.must_stop {
            self.stop(inbox.successor, &inbox.next_transitions, now);
            return ControlFlow::Break(());
        }

        let conditions = self.conditions.clone();
        let blank_before = self.count_blank_outputs();
        self.apply_conditions(&conditions, now);
        self.media.feed(&mut self.scene, inbox.ended_voices, &conditions, now);
        self.standstill.update(self.id, &mut self.scene, &self.outputs, &conditions, now);
        self.play_and_draw(&conditions, now, clock);
        if let Some(demand) = self.media.sync(self.id, &mut self.scene, &conditions, now) {
            self.shared.notify(Notice::Demand(self.id, demand));
        }
        for request in &inbox.requests {
            self.answer(request, now);
        }
        self.release_unused_resources(now);
        self.last_step_at = now;
        self.publish_report();
        if !inbox.requests.is_empty() || self.count_blank_outputs() < blank_before {
            self.shared.notify(Notice::Progress);
        }
        ControlFlow::Continue(())
    }

    /// Returns when the next step is due even if nothing arrives. The time may be in the past.
    pub fn next_deadline(&self) -> Option<Deadline> {
        let Conditions { plan, idle_ramp, .. } = &*self.conditions;
        let of_outputs = self.outputs.iter().flat_map(|output| output.deadlines(plan.idle.release_gpu));
        let parks_at = idle_ramp.parks_at().filter(|&at| at > self.last_step_at);
        let parking = Deadline::maybe(parks_at, "parking is complete");
        Deadline::earliest(of_outputs.chain(self.scene.deadlines()).chain([parking]))
    }

    pub fn holds_gpu(&self) -> bool {
        self.scene.resources.holds_gpu()
    }

    /// Runs the scripts' `destroy`, saves their storage, and waits for the driver to let go of the GPU.
    pub fn finish(self) {
        let shared = self.shared.clone();
        drop(self);
        if shared.report.lock().update_gpu(&shared.devices) {
            shared.notify(Notice::ReportChanged);
        }
    }

    fn add_output(&mut self, mut output: OutputState) {
        self.has_had_output = true;
        match self.outputs.binary_search_by_key(&output.output.id, |known| known.output.id) {
            Ok(index) => {
                std::mem::swap(&mut self.outputs[index], &mut output);
                self.outputs[index].continue_from(output);
            }
            Err(index) => self.outputs.insert(index, output),
        }
    }

    fn stop(&mut self, successor: Option<Mailbox>, next_transitions: &BTreeMap<String, Transition>, now: f64) {
        // The successor of a page can have its profile only after this.
        self.scene.resources.page.iter_mut().for_each(Page::stop);
        // The clocks go first, so that the successor has them when it gets an output.
        if let Some(successor) = successor {
            self.scene.player.catch_up(now);
            let state = self.scene.player.instance().state().clone();
            successor.post("a reload", |inbox| inbox.predecessor = Some(state));
        }
        for output in std::mem::take(&mut self.outputs) {
            let next_transition = next_transitions.get(&output.output.name).copied();
            self.hand_back(output, next_transition);
        }
    }

    fn hand_back(&mut self, mut output: OutputState, next_transition: Option<Transition>) {
        if output.is_withdrawn() {
            return;
        }
        if let Some(transition) = next_transition {
            output.redraw_for_transition(&mut self.scene, &self.shared.devices, transition);
        }
        output.leave_scene();
        self.shared.notify(Notice::HandedBack(Box::new(output)));
    }

    fn apply_conditions(&mut self, conditions: &Conditions, now: f64) {
        let plan = &conditions.plan;
        for mut output in std::mem::take(&mut self.outputs) {
            let output_plan = plan.outputs.get(&output.output.name);
            let Some(own_plan) = output_plan.filter(|own| own.scene == self.id) else {
                self.hand_back(output, output_plan.map(|next| next.transition));
                continue;
            };
            if let Some(latest) = conditions.outputs.iter().find(|latest| latest.id == output.output.id)
                && *latest != output.output
            {
                output.output = latest.clone();
            }
            output.handle_events();
            output.is_covered = conditions.covered_outputs.contains(&output.output.id);
            output.apply_plan(*own_plan, plan.reduced_motion, now);
            self.outputs.push(output);
        }
        self.scene.set_properties(&plan.scenes[&self.id].properties, !plan.reduced_motion, now);
        if let (Some(page), Some(properties)) = (&mut self.scene.resources.page, &plan.scenes[&self.id].page_properties)
        {
            page.set_properties(properties);
        }
    }

    fn play_and_draw(&mut self, Conditions { plan, idle_ramp, .. }: &Conditions, now: f64, clock: Clock) {
        let own_plan = &plan.scenes[&self.id];
        let time_scale = if plan.reduced_motion { Ramp::ZERO } else { idle_ramp.time_scale(own_plan.idle) };
        playback::play(&mut self.scene, &mut self.outputs, own_plan.speed, time_scale, plan.gain_of(self.id), now);
        for event in self.scene.player.instance_mut().take_events() {
            self.shared.notify(Notice::Timeline(self.id, event));
        }
        let printed = self.scene.take_printed();
        if !printed.is_empty() {
            self.shared.notify(Notice::Printed(self.id, printed));
        }
        let mut context = DrawContext { devices: &self.shared.devices, now, clock, gpu_fault: None };
        for index in 0..self.outputs.len() {
            let (already_drawn, remaining) = self.outputs.split_at_mut(index);
            let output = &mut remaining[0];
            output.set_parking(idle_ramp.fade(own_plan.idle), idle_ramp.is_parked(now));
            output.draw(&mut self.scene, already_drawn, &mut context);
            output.release_idle_gpu(plan.idle.release_gpu, now);
        }
    }

    fn answer(&mut self, request: &Request, now: f64) {
        match request {
            Request::WithScene(_, callback) => {
                if let Some(callback) = callback.take() {
                    callback(Ok(self.scene.player.edit(now, |instance| instance)));
                }
            }
            // If the output has moved on to another scene, the stage sends the request there.
            Request::Screenshot(connector, callback) => {
                if let Some(output) = self.outputs.iter().find(|output| output.output.name == *connector)
                    && let Some(callback) = callback.take()
                {
                    callback(output.screenshot(&mut self.scene, &self.shared.devices));
                }
            }
        }
    }

    fn release_unused_resources(&mut self, now: f64) {
        let Conditions { plan, outputs: connected, .. } = &*self.conditions;
        let planned = connected.iter().filter_map(|output| plan.outputs.get(&output.name));
        let awaits_output = planned.filter(|output| output.scene == self.id).count() > self.outputs.len();
        playback::release_unused_resources(&mut self.scene, &self.outputs, awaits_output, plan.idle.release_gpu, now);
    }

    fn count_blank_outputs(&self) -> usize {
        self.outputs.iter().filter(|output| !output.has_picture()).count()
    }

    fn publish_report(&self) {
        let reports: Vec<_> = self.outputs.iter().map(|output| (output, output.report(self.id, &self.scene))).collect();
        let mut report = self.shared.report.lock();
        let mut has_changed = report.update_gpu(&self.shared.devices);
        // The stage withdraws a surface before it takes this lock, so a report that it has removed cannot come back.
        for (output, new) in reports.into_iter().filter(|(output, _)| !output.is_withdrawn()) {
            has_changed |= report.update_output(&output.output.name, new);
        }
        if has_changed {
            self.shared.notify(Notice::ReportChanged);
        }
    }
}
