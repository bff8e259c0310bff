//! The state of the render loop, and the step that brings it up to date.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use calloop::channel::Sender;
use image::RgbaImage;
use parking_lot::Mutex;
use walld_base::anim::Ramp;
use walld_display::{Backend, Event as DisplayEvent, Output, OutputId, Subscription};
use walld_render::DeviceProvider;

use super::active_scene::ActiveScene;
use super::clock::{Clock, Deadline};
use super::media::{Media, MediaEvent};
use super::messages::{Command, Event, LoadedScene, ScreenshotCallback};
use super::output::{DrawContext, OutputState};
use super::plan::{Plan, SceneId};
use super::playback;
use super::report::Report;
use crate::desktop::DesktopEvent;
use crate::malloc;
use crate::power::{DesktopFlag, IdleRamp};

/// What has arrived since the last step.
#[derive(Default)]
pub struct Inbox {
    pub commands: Vec<Command>,
    pub media_events: Vec<MediaEvent>,
    pub display_events: Vec<DisplayEvent>,
}

/// The owner calls [`step`](Self::step) whenever something has arrived or the [next deadline](Self::next_deadline)
/// has come. Without either, the loop has nothing to do.
pub struct RenderLoop {
    outputs: BTreeMap<OutputId, OutputState>,
    scenes: BTreeMap<SceneId, ActiveScene>,
    media: Media,
    devices: Arc<DeviceProvider>,
    plan: Plan,
    is_user_idle: bool,
    idle_ramp: IdleRamp,
    last_step_at: f64,
    report: Arc<Mutex<Report>>,
    /// The events that the running step will return.
    events: Vec<Event>,
    /// This field is last, so that the connection outlives whatever draws on it.
    backend: Box<dyn Backend>,
}

impl RenderLoop {
    /// The owner passes what arrives from `media_events` back in through the [`Inbox`].
    pub fn new(mut backend: Box<dyn Backend>, media_events: Sender<MediaEvent>, now: f64) -> Self {
        let first_events = backend.take_events();
        let mut render_loop = Self {
            outputs: BTreeMap::new(),
            scenes: BTreeMap::new(),
            media: Media::new(media_events),
            devices: Arc::new(backend.display_handle().map(DeviceProvider::for_display).unwrap_or_default()),
            plan: Plan::default(),
            is_user_idle: false,
            idle_ramp: IdleRamp::default(),
            last_step_at: now,
            report: Arc::default(),
            events: Vec::new(),
            backend,
        };
        for event in first_events {
            render_loop.handle_display_event(event, now);
        }
        render_loop
    }

    pub fn backend_mut(&mut self) -> &mut dyn Backend {
        &mut *self.backend
    }

    pub fn devices(&self) -> &Arc<DeviceProvider> {
        &self.devices
    }

    pub fn report(&self) -> &Arc<Mutex<Report>> {
        &self.report
    }

    pub fn outputs(&self) -> Vec<Output> {
        self.outputs.values().map(|state| state.output.clone()).collect()
    }

    /// Takes the events that have not been returned by a step, such as a lock screen that was up from the start.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Handles the inbox, ticks the scenes that are due, draws the outputs that are due, and returns the events for
    /// the daemon.
    ///
    /// All of the step happens at `now`. Drawing can be slow, though, so the wait for a frame callback and the progress
    /// of a transition are measured on `clock`. Otherwise a slow frame would make its output count as hidden.
    pub fn step(&mut self, inbox: Inbox, now: f64, clock: Clock) -> Vec<Event> {
        self.handle_display_events(inbox.display_events, now);
        let screenshots = self.handle_commands(inbox.commands, now);
        for output in self.outputs.values_mut() {
            output.apply_plan(&self.plan, &mut *self.backend, now);
        }
        self.poll_desktop(now);
        self.media.feed_scenes(inbox.media_events, &mut self.scenes, now);
        self.play_and_draw(now, clock);
        self.media.sync_with_scenes(&mut self.scenes, &self.plan, now);
        for (output, callback) in screenshots {
            callback(self.screenshot(&output));
        }
        self.last_step_at = now;
        self.publish_report();
        self.take_events()
    }

    /// Returns when the next step is due even if nothing arrives. The time may be in the past.
    pub fn next_deadline(&self) -> Option<Deadline> {
        let of_outputs = self.outputs.values().flat_map(|output| output.deadlines(self.plan.idle.release_gpu));
        let of_scenes = self.scenes.values().flat_map(ActiveScene::deadlines);
        let parks_at = self.idle_ramp.parks_at().filter(|&at| at > self.last_step_at);
        let all = of_outputs.chain(of_scenes).chain([Deadline::maybe(parks_at, "parking is complete")]);
        all.flatten().min_by(|a, b| a.at.total_cmp(&b.at))
    }

    fn handle_display_events(&mut self, events: Vec<DisplayEvent>, now: f64) {
        let mut outputs_changed = false;
        for event in events {
            outputs_changed |= matches!(event, DisplayEvent::Output(_) | DisplayEvent::OutputRemoved(_));
            self.handle_display_event(event, now);
        }
        if outputs_changed {
            self.events.push(Event::Outputs(self.outputs()));
        }
    }

    fn handle_display_event(&mut self, event: DisplayEvent, now: f64) {
        match event {
            DisplayEvent::Output(output) => match self.outputs.get_mut(&output.id) {
                Some(state) => state.output = output,
                None => {
                    self.outputs.insert(output.id, OutputState::new(output));
                }
            },
            DisplayEvent::OutputRemoved(id) => {
                self.outputs.remove(&id);
            }
            DisplayEvent::Surface(surface, event) => {
                if let Some(output) = self.outputs.values_mut().find(|output| output.surface_id() == Some(surface)) {
                    output.handle_event(event, now);
                }
            }
            DisplayEvent::Gpu(address) => self.devices.choose(|choice| choice.compositor = Some(address)),
            DisplayEvent::Idle(is_idle) => self.is_user_idle = is_idle,
            DisplayEvent::Locked(is_locked) => {
                self.events.push(Event::Desktop(DesktopEvent::Flag(DesktopFlag::CompositorLocked, is_locked)));
            }
            DisplayEvent::CoveringWindows(windows) => {
                self.events.push(Event::Desktop(DesktopEvent::CoveringWindows(windows)));
            }
        }
    }

    /// Returns the requests for screenshots, which must wait until the outputs have been drawn.
    fn handle_commands(&mut self, commands: Vec<Command>, now: f64) -> Vec<(String, ScreenshotCallback)> {
        let mut screenshots = Vec::new();
        for command in commands {
            match command {
                Command::ApplyPlan { plan, new_scenes } => self.apply_plan(plan, new_scenes, now),
                Command::WithScenes { scenes, callback } => {
                    let chosen = self.scenes.iter_mut().filter(|(id, _)| scenes.contains(id));
                    callback(chosen.map(|(&id, scene)| (id, scene.player.edit(now, |instance| instance))).collect());
                }
                Command::Screenshot { output, callback } => screenshots.push((output, callback)),
            }
        }
        screenshots
    }

    fn apply_plan(&mut self, plan: Plan, new_scenes: Vec<LoadedScene>, now: f64) {
        for new in new_scenes {
            let replaced = new.replaces.and_then(|id| self.scenes.get_mut(&id));
            let scene = ActiveScene::new(new.instance, new.resources, replaced, now);
            self.scenes.insert(new.id, scene);
        }
        self.drop_unplanned_scenes(&plan);
        for (id, scene) in &mut self.scenes {
            scene.set_properties(&plan.scenes[id].properties, !plan.reduced_motion, now);
        }
        self.plan = plan;
    }

    /// Dropping a scene runs its scripts' `destroy` and syncs their storage, so this can block.
    fn drop_unplanned_scenes(&mut self, plan: &Plan) {
        let count_before = self.scenes.len();
        self.scenes.retain(|id, _| plan.scenes.contains_key(id));
        if self.scenes.len() < count_before {
            malloc::trim_heap();
        }
    }

    /// Watches for covering windows and for the user leaving, as far as the plan asks.
    fn poll_desktop(&mut self, now: f64) {
        let hidden = self.outputs.values().filter(|state| state.is_hidden());
        let hidden_outputs: Vec<_> = hidden.map(|state| state.output.name.as_str()).collect();
        self.backend.subscribe(&Subscription {
            covering_windows: self.plan.watches_windows,
            idle_after: self.plan.idle.after,
            hidden_outputs: &hidden_outputs,
        });
        let events = self.backend.take_events();
        self.handle_display_events(events, now);

        self.idle_ramp.set_idle(self.is_user_idle, &self.plan.idle, now);
        if self.plan.reduced_motion {
            self.idle_ramp = IdleRamp::default();
        }
    }

    fn play_and_draw(&mut self, now: f64, clock: Clock) {
        let release_gpu = self.plan.idle.release_gpu;
        let mut context = DrawContext { backend: &mut *self.backend, devices: &self.devices, now, clock };
        for (&id, scene) in &mut self.scenes {
            let mut outputs: Vec<_> = self.outputs.values_mut().filter(|output| output.scene() == Some(id)).collect();
            let plan = &self.plan.scenes[&id];
            let time_scale = if self.plan.reduced_motion { Ramp::ZERO } else { self.idle_ramp.time_scale(plan.idle) };
            playback::play(scene, &mut outputs, plan.speed, time_scale, now);
            for event in scene.player.instance_mut().take_events() {
                self.events.push(Event::Timeline(id, event));
            }
            for index in 0..outputs.len() {
                let (already_drawn, remaining) = outputs.split_at_mut(index);
                let output = &mut remaining[0];
                output.set_parking(self.idle_ramp.fade(plan.idle), self.idle_ramp.is_parked(now));
                output.draw(scene, already_drawn, &mut context);
                output.release_idle_gpu(release_gpu, &mut context);
            }
            playback::release_unused_resources(scene, &outputs, release_gpu, now);
        }
    }

    fn screenshot(&mut self, connector: &str) -> Result<RgbaImage> {
        let message = || format!("nothing is on show on {connector} yet");
        let output = self.outputs.values().find(|state| state.output.name == connector).with_context(message)?;
        let scene = output.scene().and_then(|id| self.scenes.get_mut(&id)).with_context(message)?;
        output.screenshot(scene, &self.devices)
    }

    fn publish_report(&mut self) {
        let mut outputs = BTreeMap::new();
        for state in self.outputs.values() {
            if let Some((&id, scene)) = state.scene().and_then(|id| self.scenes.get_key_value(&id)) {
                outputs.insert(state.output.name.clone(), state.report(id, scene));
            }
        }
        let gpu = self.devices.current().map(|gpu| gpu.name().into());
        let report = Report { gpu, problems: self.media.problems(), outputs };
        let mut published = self.report.lock();
        if report.differs_from(&published) {
            self.events.push(Event::ReportChanged);
        }
        *published = report;
    }
}
