//! The thread that talks to the compositor, ticks the scenes and draws them.
//!
//! Each turn of its loop takes what has arrived, brings everything up to date, and sleeps until the
//! earliest deadline of a scene or a screen. With no deadline it sleeps until something arrives.

#[path = "presenter/shm_animation.rs"]
mod flipbook;
#[path = "output/transition.rs"]
mod handover;
#[path = "output/layout.rs"]
mod layout;
#[path = "output/appearance.rs"]
mod look;
mod media;
mod plan;
#[path = "presenter/mod.rs"]
mod presenter;
#[path = "output/mod.rs"]
mod screen;
#[path = "active_scene.rs"]
mod show;
mod sound;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use calloop::EventLoop;
use calloop::channel::{self, Channel, Sender};
use media::{Media, MediaNews};
pub use plan::*;
use screen::Screen;
use show::Show;
use smithay_client_toolkit::reexports::calloop_wayland_source::WaylandSource;
use walld_base::anim::Ramp;
use walld_base::limits;
use walld_display::{Output, Shell};
use walld_render::DeviceProvider;
use wayland_client::EventQueue;

use crate::desktop::DesktopEvent;
use crate::power::{DesktopFlag, IdleRamp};
use crate::{logging, malloc};

/// Seconds on the steady clock that the stage and its reports use. It stands still in a suspend.
pub fn now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

#[derive(Debug, thiserror::Error)]
#[error("the drawing thread crashed; please report this")]
pub struct Crashed;

/// A compositor drops a client whose events overflow its socket. Mesa leaves a few `wl_registry` objects behind
/// with each swapchain, and each is told of a hotplug, so after some hundred swapchains one hotplug is enough.
#[derive(Debug, thiserror::Error)]
#[error("the compositor is running, but has dropped walld's connection")]
pub struct ConnectionDropped;

/// When to wake, and what for.
type Deadline = (f64, &'static str);

/// The daemon's end of the stage.
pub struct StageHandle {
    pub gpus: Arc<DeviceProvider>,
    commands: Sender<Command>,
    report: Arc<Mutex<Report>>,
    thread: JoinHandle<()>,
}

impl StageHandle {
    /// Connects to the compositor, and returns its outputs too. Nothing is drawn before the first plan.
    pub fn start(events: Sender<Event>) -> Result<(Self, Vec<Output>)> {
        let (shell, queue) = Shell::connect()?;
        let (commands, inbox) = channel::channel();
        let (media_news, media_inbox) = channel::channel();
        let mut stage = RenderLoop {
            media: Media::new(media_news),
            gpus: Arc::new(DeviceProvider::for_display(shell.connection().backend())),
            screens: BTreeMap::new(),
            shows: BTreeMap::new(),
            plan: Plan::default(),
            parking: IdleRamp::default(),
            last_turn: now(),
            report: Arc::default(),
            commands: Vec::new(),
            events: events.clone(),
            shell,
        };
        stage.take_shell_events(now());
        let (gpus, report, outputs) = (stage.gpus.clone(), stage.report.clone(), stage.outputs());
        let run = move || {
            let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| stage.run(queue, inbox, media_inbox)));
            events.send(Event::Ended(ended.unwrap_or_else(|_| Err(Crashed.into())))).ok();
            // A driver may crash as it lets go of a compositor that is gone. By `stop`, no scene is blamed for that.
            std::thread::park();
        };
        let thread = std::thread::Builder::new().name("stage".into()).stack_size(limits::IMPORT_STACK).spawn(run)?;
        Ok((Self { gpus, commands, report, thread }, outputs))
    }

    /// A stage that has ended says so by its own event.
    pub fn send(&self, command: Command) {
        self.commands.send(command).ok();
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits a moment for the stage to let go of the driver, which may crash if the process ends under it.
    pub fn stop(self) {
        self.send(Command::Quit);
        self.thread.thread().unpark();
        let (ended, waiting) = std::sync::mpsc::channel();
        std::thread::spawn(move || ended.send(self.thread.join()));
        waiting.recv_timeout(Duration::from_secs(2)).ok();
    }
}

struct RenderLoop {
    screens: BTreeMap<u32, Screen>,
    shows: BTreeMap<SceneId, Show>,
    media: Media,
    gpus: Arc<DeviceProvider>,
    plan: Plan,
    parking: IdleRamp,
    last_turn: f64,
    report: Arc<Mutex<Report>>,
    commands: Vec<Command>,
    events: Sender<Event>,
    /// Last, so that the connection outlives whatever draws on it.
    shell: Shell,
}

impl RenderLoop {
    fn run(
        &mut self,
        queue: EventQueue<Shell>,
        inbox: Channel<Command>,
        media_inbox: Channel<MediaNews>,
    ) -> Result<()> {
        let mut event_loop = EventLoop::<Self>::try_new()?;
        let compositor = WaylandSource::new(self.shell.connection().clone(), queue);
        let handle = event_loop.handle();
        handle
            .insert_source(compositor, |(), queue, stage| queue.dispatch_pending(&mut stage.shell))
            .map_err(|e| e.error)?;
        let receive = |event, _: &mut (), stage: &mut Self| match event {
            channel::Event::Msg(command) => stage.commands.push(command),
            channel::Event::Closed => stage.commands.push(Command::Quit),
        };
        handle.insert_source(inbox, receive).map_err(|e| e.error)?;
        let receive = |event, _: &mut (), stage: &mut Self| {
            if let channel::Event::Msg(news) = event {
                stage.media.inbox.push(news);
            }
        };
        handle.insert_source(media_inbox, receive).map_err(|e| e.error)?;

        let mut was_at_rest = false;
        loop {
            let deadline = self.deadline();
            let is_at_rest = deadline.is_none() && self.gpus.current().is_none();
            if !std::mem::replace(&mut was_at_rest, is_at_rest) && is_at_rest {
                malloc::return_gaps();
            }
            let timeout = deadline.map(|(deadline, _)| Duration::from_secs_f64((deadline - now()).clamp(0.0, 1e6)));
            if let Err(error) = event_loop.dispatch(timeout, self) {
                return match self.shell.connection().protocol_error() {
                    Some(fault) => Err(fault).context("the compositor hung up on walld"),
                    None if walld_display::is_compositor_running() => Err(ConnectionDropped.into()),
                    None => {
                        tracing::info!("the compositor is gone ({error})");
                        Ok(())
                    }
                };
            }
            if self.commands.iter().any(|command| matches!(command, Command::Quit)) {
                return Ok(());
            }
            logging::woke("stage", || self.describe_wake_up(deadline));
            self.turn(now());
        }
    }

    fn turn(&mut self, now: f64) {
        if self.take_shell_events(now) {
            self.events.send(Event::Outputs(self.outputs())).ok();
        }
        let mut screenshots = Vec::new();
        for command in std::mem::take(&mut self.commands) {
            match command {
                Command::Plan(plan, new_shows) => self.adopt(plan, new_shows, now),
                Command::Visit(ids, visit) => {
                    let shows = self.shows.iter_mut().filter(|(id, _)| ids.contains(id));
                    visit(shows.map(|(&id, show)| (id, show.player.edit(now, |instance| instance))).collect());
                }
                Command::Screenshot(output, reply) => screenshots.push((output, reply)),
                Command::Quit => {}
            }
        }

        for screen in self.screens.values_mut() {
            screen.follow_plan(&self.plan, &self.shell, now);
        }
        self.sense(now);
        self.media.deliver(&mut self.shows, now);
        for (&id, show) in &mut self.shows {
            let mut screens: Vec<_> = self.screens.values_mut().filter(|screen| screen.show() == Some(id)).collect();
            let plan = &self.plan.shows[&id];
            let pace = if self.plan.reduced_motion { Ramp::DOWN } else { self.parking.pace(plan.idle) };
            show.play(&mut screens, plan.speed, pace, now);
            for event in show.player.instance_mut().take_events() {
                self.events.send(Event::Timeline(id, event)).ok();
            }
            for index in 0..screens.len() {
                let (earlier, [screen, ..]) = screens.split_at_mut(index) else { break };
                screen.park(self.parking.fade(plan.idle), self.parking.is_parked(now));
                screen.draw(show, earlier, &self.shell, &self.gpus, now);
                screen.rest(&self.shell, self.plan.idle.release_gpu, now);
            }
            show.rest(&screens, self.plan.idle.release_gpu, now);
        }
        self.media.follow(&mut self.shows, &self.plan, now);
        for (output, reply) in screenshots {
            reply(self.screenshot(&output));
        }
        self.last_turn = now;
        self.publish_report();
    }

    /// Follows the windows and the user's idleness, as far as the plan asks.
    fn sense(&mut self, now: f64) {
        self.shell.watch_windows(self.plan.watches_windows);
        let hidden = self.screens.values().filter(|screen| screen.is_hidden()).map(|screen| &screen.output.name);
        if let Some(covers) = self.shell.take_covers(&hidden.collect::<Vec<_>>()) {
            self.events.send(Event::Desktop(DesktopEvent::CoveringWindows(covers))).ok();
        }
        self.parking.set_idle(self.shell.is_idle_for(self.plan.idle.after), &self.plan.idle, now);
        if self.plan.reduced_motion {
            self.parking = IdleRamp::default();
        }
    }

    fn adopt(&mut self, plan: Plan, new_shows: Vec<LoadedScene>, now: f64) {
        for new in new_shows {
            let show =
                Show::new(new.instance, new.artwork, new.continues.and_then(|old| self.shows.get_mut(&old)), now);
            self.shows.insert(new.id, show);
        }
        if self.shows.extract_if(.., |id, _| !plan.shows.contains_key(id)).count() > 0 {
            malloc::return_gaps();
        }
        self.shows
            .iter_mut()
            .for_each(|(id, show)| show.set_properties(&plan.shows[id].properties, !plan.reduced_motion, now));
        self.plan = plan;
    }

    /// Returns whether the outputs changed.
    fn take_shell_events(&mut self, now: f64) -> bool {
        let mut outputs_changed = false;
        for event in std::mem::take(&mut self.shell.events) {
            outputs_changed |= matches!(event, walld_display::Event::Output(_) | walld_display::Event::OutputGone(_));
            match event {
                walld_display::Event::Output(output) => {
                    self.screens.entry(output.id).or_insert_with(|| Screen::new(output.clone())).output =
                        output.clone();
                }
                walld_display::Event::OutputGone(id) => drop(self.screens.remove(&id)),
                walld_display::Event::Surface(id, event) => {
                    self.screens
                        .values_mut()
                        .filter(|screen| screen.owns(&id))
                        .for_each(|screen| screen.notice(event, now));
                }
                walld_display::Event::Gpu(address) => self.gpus.choose(|choice| choice.compositor = Some(address)),
                walld_display::Event::Locked(is_locked) => {
                    self.events.send(Event::Desktop(DesktopEvent::Flag(DesktopFlag::CompositorLocked, is_locked))).ok();
                }
                walld_display::Event::Idleness => {}
            }
        }
        outputs_changed
    }

    fn outputs(&self) -> Vec<Output> {
        self.screens.values().map(|screen| screen.output.clone()).collect()
    }

    fn deadline(&self) -> Option<Deadline> {
        let screens = self.screens.values().flat_map(|screen| screen.deadlines(self.plan.idle.release_gpu));
        let parked = (self.parking.parks_at().filter(|&at| at > self.last_turn), "parking is complete");
        let all = screens.chain(self.shows.values().flat_map(Show::deadlines)).chain([parked]);
        all.filter_map(|(at, purpose)| Some((at?, purpose))).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn describe_wake_up(&self, deadline: Option<Deadline>) -> String {
        let timer = deadline.filter(|&(at, _)| at <= now()).map(|(_, purpose)| purpose);
        let commands = (!self.commands.is_empty()).then_some("a command");
        let media = (!self.media.inbox.is_empty()).then_some("word of a sound or a player");
        let causes: Vec<_> = timer
            .into_iter()
            .chain(commands)
            .chain(media)
            .chain(self.shell.events.iter().map(walld_display::Event::describe))
            .collect();
        if causes.is_empty() { "word of a window or a buffer".into() } else { causes.join(", ") }
    }

    fn screenshot(&mut self, output: &str) -> Result<image::RgbaImage> {
        let nothing = || format!("nothing is on show on {output} yet");
        let screen = self.screens.values().find(|screen| screen.output.name == output).with_context(nothing)?;
        let show = screen.show().and_then(|id| self.shows.get_mut(&id)).with_context(nothing)?;
        screen.screenshot(show, &self.gpus)
    }

    fn publish_report(&mut self) {
        let describe =
            |screen: &Screen| Some((screen.output.name.clone(), screen.report(self.shows.get(&screen.show()?)?)?));
        let report = Report {
            gpu: self.gpus.current().map(|gpu| gpu.name().into()),
            problems: self.media.problems(),
            outputs: self.screens.values().filter_map(describe).collect(),
        };
        let mut shared = self.report.lock().unwrap_or_else(PoisonError::into_inner);
        let old = std::mem::replace(&mut *shared, report);
        let same_conditions = old
            .outputs
            .values()
            .map(|output| &output.condition)
            .eq(shared.outputs.values().map(|output| &output.condition));
        if old.gpu != shared.gpu || old.problems != shared.problems || !same_conditions {
            self.events.send(Event::Report).ok();
        }
    }
}
