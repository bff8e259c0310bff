//! The threads that run the stage and the scenes on a real window system and the real clock.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread::Thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use calloop::EventLoop;
use calloop::channel::{self, Channel, Sender};
use parking_lot::Mutex;
use walld_base::limits;
use walld_display::{Output, Reconnection};
use walld_render::DeviceProvider;

use super::clock::{Deadline, now};
use super::mailbox::Notice;
use super::messages::{Command, Event};
use super::report::Report;
use super::scene::{SceneLoop, SceneStart};
use super::stage::{Inbox, Stage};
use crate::{crash_site, desktop, logging, malloc};
use walld_base::retries::Retries;

/// The names of the threads, and their labels in the idle trace.
const STAGE_THREAD: &str = "stage";
const SCENE_THREAD: &str = "scene";
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

/// Each thread holds a clone until it ends. Nothing is sent, so the receiver wakes only once all of them have.
type RunningToken = mpsc::Sender<()>;

pub enum ThreadMessage {
    Event(Event),
    /// The render loop has ended, so the daemon should end too.
    Ended(Result<()>),
}

/// The daemon's handle to the stage's thread, and through it to those of the scenes.
pub struct RenderThread {
    devices: Arc<DeviceProvider>,
    /// The stage ends when this sender is dropped.
    commands: Sender<Command>,
    report: Arc<Mutex<Report>>,
    thread: Thread,
    all_ended: mpsc::Receiver<()>,
}

impl RenderThread {
    /// Connects to the window system, and also returns its outputs. Nothing is drawn before the first plan.
    pub fn start(daemon: Sender<ThreadMessage>) -> Result<(Self, Vec<Output>)> {
        let (commands, command_channel) = channel::channel();
        let (notices, notice_channel) = channel::channel();
        let (running, all_ended) = mpsc::channel();
        let mut stage = Stage::new(desktop::connect()?, notices, now());
        send_events(&daemon, stage.take_events());
        let devices = stage.devices().clone();
        let report = stage.report().clone();
        let outputs = stage.outputs();
        let main = move || {
            crash_site::mark_thread(crash_site::NO_SCENE);
            let run = || run_stage(&mut stage, command_channel, notice_channel, &daemon, &running);
            let result = catch_unwind(AssertUnwindSafe(run))
                .unwrap_or_else(|_| Err(anyhow!("the stage's thread crashed; please report this")));
            daemon.send(ThreadMessage::Ended(result)).ok();
            // A driver may crash as it disconnects from a compositor that is gone. So the scenes end only after `stop`,
            // when none of them can be blamed any more.
            std::thread::park();
            stage.stop();
            // This covers the scenes that have stalled, and those whose last save failed.
            walld_runtime::script::save_all_storage();
        };
        let thread = std::thread::Builder::new().name(STAGE_THREAD.into()).spawn(main)?.thread().clone();
        Ok((Self { devices, commands, report, thread, all_ended }, outputs))
    }

    pub fn devices(&self) -> &Arc<DeviceProvider> {
        &self.devices
    }

    /// A command for a stage that has ended is dropped. [`ThreadMessage::Ended`] reports that case.
    pub fn send(&self, command: Command) {
        self.commands.send(command).ok();
    }

    pub fn report(&self) -> Report {
        // A load takes and releases the GPU without a step of any scene.
        Report { gpu: self.devices.in_use(), ..self.report.lock().clone() }
    }

    /// Gives the scenes a moment to save their storage. One that has stalled is still running when this returns.
    pub fn stop(self) {
        drop(self.commands);
        self.thread.unpark();
        self.all_ended.recv_timeout(STOP_TIMEOUT).ok();
    }
}

/// Sleeps until the next deadline or until something arrives, steps, and repeats.
fn run_stage(
    stage: &mut Stage,
    commands: Channel<Command>,
    notices: Channel<Notice>,
    daemon: &Sender<ThreadMessage>,
    running: &RunningToken,
) -> Result<()> {
    let inbox = RefCell::new(Inbox::default());
    let is_stopped = Cell::new(false);
    let mut event_loop = EventLoop::try_new()?;
    let handle = event_loop.handle();
    let receive_command = |event, _: &mut (), _: &mut ()| match event {
        channel::Event::Msg(command) => inbox.borrow_mut().commands.push(command),
        channel::Event::Closed => is_stopped.set(true),
    };
    handle.insert_source(commands, receive_command).map_err(|error| error.error)?;
    let receive_notice = |event, _: &mut (), _: &mut ()| {
        if let channel::Event::Msg(notice) = event {
            inbox.borrow_mut().notices.push(notice);
        }
    };
    handle.insert_source(notices, receive_notice).map_err(|error| error.error)?;

    let mut reconnections = Retries::default();
    loop {
        stage.backend_mut().sync_event_sources(&handle)?;
        let deadline = stage.next_deadline();
        if let Err(error) = event_loop.dispatch(deadline.map(Deadline::timeout), &mut ()) {
            let Reconnection::Connected(cause) = stage.backend_mut().reconnect(&handle) else {
                tracing::info!("the compositor is gone ({error})");
                return Ok(());
            };
            reconnections.record_failure(now());
            ensure!(!reconnections.is_exhausted(), "{cause:#}, again and again");
            reconnections.record_success(now());
            tracing::warn!("{cause:#}; connected again");
        }
        if is_stopped.get() {
            return Ok(());
        }
        let inbox = Inbox { display_events: stage.backend_mut().take_events(), ..inbox.take() };
        logging::trace_wakeup(STAGE_THREAD, || describe_wake_up(deadline, stage_causes(&inbox)));
        send_events(daemon, stage.step(inbox, now()));
        for start in stage.take_new_scenes() {
            spawn_scene(start, running.clone());
        }
    }
}

/// A scene that panics, or gets no thread, leaves its last picture on screen and costs nothing else.
fn spawn_scene(start: SceneStart, running: RunningToken) {
    let id = start.scene.id;
    let shared = start.shared.clone();
    let shared_on_thread = shared.clone();
    let main = move || {
        crash_site::mark_thread(id);
        if catch_unwind(AssertUnwindSafe(|| run_scene(start))).is_err() {
            shared_on_thread.notify(Notice::Crashed(id));
        }
        drop(running);
        malloc::trim_heap();
    };
    // Scripts import layers while the scene plays.
    let builder = std::thread::Builder::new().name(SCENE_THREAD.into()).stack_size(limits::IMPORT_STACK);
    if let Err(error) = builder.spawn(main) {
        tracing::warn!("cannot start a thread for a scene: {error}");
        shared.notify(Notice::Crashed(id));
    }
}

fn run_scene(SceneStart { scene, mailbox, shared }: SceneStart) {
    if let Some(page) = &scene.resources.page {
        let mailbox = mailbox.clone();
        page.set_waker(move || mailbox.wake("word from a web page"));
    }
    let mut scene = SceneLoop::new(scene, shared, now());
    let mut was_at_rest = true;
    loop {
        let deadline = scene.next_deadline();
        let is_at_rest = deadline.is_none() && !scene.holds_gpu();
        if is_at_rest && !was_at_rest {
            malloc::trim_heap();
        }
        was_at_rest = is_at_rest;

        let inbox = mailbox.receive(deadline.map(Deadline::timeout));
        logging::trace_wakeup(SCENE_THREAD, || describe_wake_up(deadline, inbox.causes.clone()));
        if scene.step(inbox, now(), &now).is_break() {
            return scene.finish();
        }
    }
}

fn send_events(daemon: &Sender<ThreadMessage>, events: Vec<Event>) {
    for event in events {
        daemon.send(ThreadMessage::Event(event)).ok();
    }
}

fn stage_causes(inbox: &Inbox) -> Vec<&'static str> {
    let mut causes = Vec::new();
    if !inbox.commands.is_empty() {
        causes.push("a command");
    }
    causes.extend(inbox.notices.iter().map(|notice| match notice {
        Notice::Audio(_) | Notice::Spectrum | Notice::NowPlaying(_) => "word of a sound or a player",
        _ => "word from a scene",
    }));
    causes.extend(inbox.display_events.iter().map(walld_display::Event::trace_label));
    causes
}

fn describe_wake_up(deadline: Option<Deadline>, mut causes: Vec<&'static str>) -> String {
    if let Some(deadline) = deadline.filter(|deadline| deadline.at <= now()) {
        causes.insert(0, deadline.purpose);
    }
    causes.dedup();
    if causes.is_empty() { "word of a window or a buffer".into() } else { causes.join(", ") }
}
