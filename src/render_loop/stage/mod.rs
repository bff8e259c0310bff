//! Starts and stops the scenes, keeps a surface on each output, and hands each output to the scene that it should show.
//!
//! Nothing here waits for a scene, a disk or a driver, so a scene that has stalled can always be replaced.

mod media;
mod pointer;
mod requests;
mod scenes;
mod slot;
mod windows;

use std::collections::BTreeMap;
use std::sync::Arc;

use calloop::channel::Sender;
use media::Media;
use parking_lot::Mutex;
use pointer::DesktopPointer;
use requests::Requests;
use scenes::Scenes;
use slot::OutputSlot;
use walld_display::{Backend, Event as DisplayEvent, Output, OutputId, Subscription};
use walld_render::DeviceProvider;
use windows::Windows;

use super::clock::Deadline;
use super::mailbox::{Conditions, Notice, Shared};
use super::messages::{Command, Event};
use super::plan::Plan;
use super::report::Report;
use super::scene::SceneStart;
use crate::desktop::DesktopEvent;
use crate::power::{DesktopFlag, IdleRamp};

/// What has arrived since the last step.
#[derive(Default)]
pub struct Inbox {
    pub commands: Vec<Command>,
    pub notices: Vec<Notice>,
    pub display_events: Vec<DisplayEvent>,
}

/// The owner calls [`step`](Self::step) whenever something has arrived or the [next deadline](Self::next_deadline)
/// has come, and then runs the [new scenes](Self::take_new_scenes). Without either, the stage has nothing to do.
pub struct Stage {
    slots: BTreeMap<OutputId, OutputSlot>,
    scenes: Scenes,
    requests: Requests,
    media: Media,
    shared: Shared,
    plan: Plan,
    windows: Windows,
    pointer: DesktopPointer,
    /// What keeps the wallpaper from being seen on this desktop.
    desktop_problem: Option<String>,
    is_user_idle: bool,
    idle_ramp: IdleRamp,
    /// Whether the scenes have yet to hear of a change to the [`Conditions`].
    have_conditions_changed: bool,
    has_report_changed: bool,
    /// The events that the running step will return.
    events: Vec<Event>,
    backend: Box<dyn Backend>,
}

impl Stage {
    /// The owner passes what arrives from `notices` back in through the [`Inbox`].
    pub fn new(mut backend: Box<dyn Backend>, notices: Sender<Notice>, now: f64) -> Self {
        let first_events = backend.take_events();
        let mut stage = Self {
            slots: BTreeMap::new(),
            scenes: Scenes::default(),
            requests: Requests::default(),
            media: Media::new(notices.clone()),
            shared: Shared { devices: Arc::new(DeviceProvider::one_for_each_scene()), report: Arc::default(), notices },
            plan: Plan::default(),
            windows: Windows::default(),
            pointer: DesktopPointer::default(),
            desktop_problem: None,
            is_user_idle: false,
            idle_ramp: IdleRamp::default(),
            have_conditions_changed: false,
            has_report_changed: false,
            events: Vec::new(),
            backend,
        };
        stage.shared.report.lock().capabilities = stage.backend.capabilities();
        for event in first_events {
            stage.handle_display_event(event, now);
        }
        stage
    }

    pub fn backend_mut(&mut self) -> &mut dyn Backend {
        &mut *self.backend
    }

    pub fn devices(&self) -> &Arc<DeviceProvider> {
        &self.shared.devices
    }

    pub fn report(&self) -> &Arc<Mutex<Report>> {
        &self.shared.report
    }

    pub fn outputs(&self) -> Vec<Output> {
        self.slots.values().map(|slot| slot.output.clone()).collect()
    }

    /// Takes the events that have not been returned by a step, such as a lock screen that was up from the start.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    pub fn take_new_scenes(&mut self) -> Vec<SceneStart> {
        self.scenes.take_new()
    }

    /// Handles the inbox, tells the scenes what concerns them, and returns the events for the daemon.
    pub fn step(&mut self, inbox: Inbox, now: f64) -> Vec<Event> {
        self.handle_display_events(inbox.display_events, now);
        for notice in inbox.notices {
            self.handle_notice(notice);
        }
        for command in inbox.commands {
            self.handle_command(command, now);
        }
        self.poll_desktop(now);
        self.have_conditions_changed |= self.media.meet_demands(&self.scenes, &self.plan);
        // The conditions go first, since a scene hands back any output that they do not give it.
        self.send_conditions();
        for slot in self.slots.values_mut() {
            slot.apply_plan(&self.plan, &mut *self.backend, &self.scenes, &self.shared, now);
        }
        self.requests.forward(&self.plan, &self.slots, &self.scenes, now);
        self.publish_report();
        self.take_events()
    }

    /// Returns when the next step is due even if nothing arrives. The time may be in the past.
    pub fn next_deadline(&self) -> Option<Deadline> {
        let of_outputs = self.slots.values().flat_map(|slot| slot.deadlines(&self.plan));
        Deadline::earliest(of_outputs.chain([self.requests.deadline()]))
    }

    /// Takes the wallpaper off every output, and tells every scene to stop.
    pub fn stop(&mut self) {
        for slot in self.slots.values_mut() {
            slot.close(&self.scenes);
        }
        self.scenes.apply_plan(&Plan::default(), Vec::new(), &self.shared);
    }

    fn handle_display_events(&mut self, events: Vec<DisplayEvent>, now: f64) {
        let mut outputs_changed = false;
        for event in events {
            outputs_changed |= matches!(event, DisplayEvent::Output(_) | DisplayEvent::OutputRemoved(_));
            self.handle_display_event(event, now);
        }
        if outputs_changed {
            self.events.push(Event::Outputs(self.outputs()));
            self.have_conditions_changed = true;
        }
    }

    fn handle_display_event(&mut self, event: DisplayEvent, now: f64) {
        match event {
            DisplayEvent::Output(output) => match self.slots.get_mut(&output.id) {
                Some(slot) => slot.output = output,
                None => {
                    self.slots.insert(output.id, OutputSlot::new(output));
                }
            },
            DisplayEvent::OutputRemoved(id) => {
                if let Some(mut slot) = self.slots.remove(&id) {
                    slot.close(&self.scenes);
                    // The connector may be back within this step, and must not take over the report of its past.
                    self.has_report_changed |= self.shared.report.lock().outputs.remove(&slot.output.name).is_some();
                }
            }
            DisplayEvent::Surface(surface, event) => {
                for slot in self.slots.values_mut() {
                    slot.handle_event(surface, event, &self.scenes, now);
                }
            }
            DisplayEvent::Gpu(address) => {
                walld_av::set_video_gpu(&address);
                self.shared.devices.choose(|choice| choice.compositor = Some(address));
            }
            DisplayEvent::Pointer(event) => self.pointer.handle(event, &mut self.slots, &self.scenes, now),
            DisplayEvent::Windows(windows) => (self.windows.in_view, self.windows.is_stale) = (windows, true),
            DisplayEvent::Problem(problem) => self.desktop_problem = problem,
            DisplayEvent::Hint(hint) => {
                self.shared.report.lock().hint = hint;
                self.has_report_changed = true;
            }
            DisplayEvent::Idle(is_idle) => self.is_user_idle = is_idle,
            DisplayEvent::Locked(is_locked) => {
                self.events.push(Event::Desktop(DesktopEvent::Flag(DesktopFlag::CompositorLocked, is_locked)));
            }
            DisplayEvent::CoveringWindows(windows) => {
                self.events.push(Event::Desktop(DesktopEvent::CoveringWindows(windows)));
            }
        }
    }

    fn handle_notice(&mut self, notice: Notice) {
        match notice {
            Notice::HandedBack(output) => {
                if let Some(slot) = self.slots.get_mut(&output.output.id) {
                    slot.take_back(output);
                }
            }
            Notice::Demand(id, demand) => self.scenes.set_demand(id, demand),
            Notice::Timeline(id, event) => self.events.push(Event::Timeline(id, event)),
            Notice::Printed(id, lines) => self.events.push(Event::Printed(id, lines)),
            Notice::ReportChanged => self.has_report_changed = true,
            Notice::Progress => {}
            Notice::Crashed(id) => self.scenes.mark_crashed(id),
            Notice::Audio(event) => self.media.handle_audio_event(event, &self.scenes),
            Notice::Spectrum => self.scenes.wake_for_spectrum(),
            Notice::NowPlaying(now_playing) => self.have_conditions_changed |= self.media.set_now_playing(now_playing),
        }
    }

    fn handle_command(&mut self, command: Command, now: f64) {
        match command {
            Command::ApplyPlan { plan, new_scenes } => {
                self.scenes.apply_plan(&plan, new_scenes, &self.shared);
                self.plan = plan;
                self.have_conditions_changed = true;
            }
            Command::WithScenes(callbacks) => {
                for (scene, callback) in callbacks {
                    self.requests.add_call(scene, callback, now);
                }
            }
            Command::Screenshot { output, callback } => self.requests.add_screenshot(output, callback, now),
        }
    }

    /// Watches for windows, for the pointer and for the user leaving, as far as the plan asks.
    fn poll_desktop(&mut self, now: f64) {
        let report = self.shared.report.lock();
        let is_hidden = |name: &&str| report.outputs.get(*name).is_some_and(|output| output.health.is_hidden);
        let hidden_outputs: Vec<_> =
            self.slots.values().map(|slot| slot.output.name.as_str()).filter(is_hidden).collect();
        let uses_pointer = report.outputs.values().any(|output| output.health.uses_pointer);
        drop(report);
        self.backend.subscribe(&Subscription {
            covering_windows: self.plan.watches_windows,
            windows: self.plan.watches_windows || self.plan.hides_covered,
            pointer: uses_pointer,
            idle_after: self.plan.idle.after,
            hidden_outputs: &hidden_outputs,
        });
        let events = self.backend.take_events();
        self.handle_display_events(events, now);
        if self.windows.is_stale || self.have_conditions_changed {
            let changes = self.windows.update(&self.outputs(), &self.plan);
            self.have_conditions_changed |= changes.covered_outputs;
            self.events.extend(changes.covering.map(|windows| Event::Desktop(DesktopEvent::CoveringWindows(windows))));
        }

        let before = self.idle_ramp;
        self.idle_ramp.set_idle(self.is_user_idle, &self.plan.idle, now);
        if self.plan.reduced_motion {
            self.idle_ramp = IdleRamp::default();
        }
        self.have_conditions_changed |= self.idle_ramp != before;
    }

    fn send_conditions(&mut self) {
        if std::mem::take(&mut self.have_conditions_changed) {
            self.scenes.send_conditions(&Arc::new(Conditions {
                plan: self.plan.clone(),
                outputs: self.outputs(),
                covered_outputs: self.windows.covered_outputs.clone(),
                idle_ramp: self.idle_ramp,
                now_playing: self.media.now_playing().clone(),
                capture: self.media.capture(),
            }));
        }
    }

    fn publish_report(&mut self) {
        let mut problems = self.media.problems();
        problems.extend(self.desktop_problem.clone());
        problems.extend(self.slots.values().filter_map(|slot| slot.problem(&self.plan, &self.scenes)));

        let mut report = self.shared.report.lock();
        let count_before = report.outputs.len();
        report.outputs.retain(|name, _| self.slots.values().any(|slot| slot.output.name == *name && slot.is_open()));
        let has_changed = report.outputs.len() != count_before || report.problems != problems;
        report.problems = problems;
        if report.update_gpu(&self.shared.devices) | has_changed | std::mem::take(&mut self.has_report_changed) {
            self.events.push(Event::ReportChanged);
        }
    }
}
