//! The thread that runs the render loop on a real window system and the real clock.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::Result;
use calloop::EventLoop;
use calloop::channel::{self, Channel, Sender};
use parking_lot::Mutex;
use walld_base::limits;
use walld_display::Output;
use walld_render::DeviceProvider;

use super::clock::{Deadline, now};
use super::media::MediaEvent;
use super::messages::{Command, Event};
use super::report::Report;
use super::step::{Inbox, RenderLoop};
use crate::{logging, malloc};

/// The name of the thread, and its label in the idle trace.
const THREAD_NAME: &str = "stage";
const STOP_TIMEOUT: Duration = Duration::from_secs(2);
/// A distant deadline must still fit a `Duration`.
const MAX_SLEEP_SECONDS: f64 = 1e6;

#[derive(Debug, thiserror::Error)]
#[error("the drawing thread crashed; please report this")]
pub struct Crashed;

pub enum ThreadMessage {
    Event(Event),
    /// The render loop has ended, so the daemon should end too.
    Ended(Result<()>),
}

/// The daemon's handle to the render thread.
pub struct RenderThread {
    devices: Arc<DeviceProvider>,
    /// The loop ends when this sender is dropped.
    commands: Sender<Command>,
    report: Arc<Mutex<Report>>,
    thread: JoinHandle<()>,
}

impl RenderThread {
    /// Connects to the window system, and also returns its outputs. Nothing is drawn before the first plan.
    pub fn start(daemon: Sender<ThreadMessage>) -> Result<(Self, Vec<Output>)> {
        let (commands, command_channel) = channel::channel();
        let (media_events, media_channel) = channel::channel();
        let mut render_loop = RenderLoop::new(walld_display::connect()?, media_events, now());
        send_events(&daemon, render_loop.take_events());
        let devices = render_loop.devices().clone();
        let report = render_loop.report().clone();
        let outputs = render_loop.outputs();
        let main = move || {
            let result =
                catch_unwind(AssertUnwindSafe(|| run(&mut render_loop, command_channel, media_channel, &daemon)));
            daemon.send(ThreadMessage::Ended(result.unwrap_or_else(|_| Err(Crashed.into())))).ok();
            // A driver may crash as it disconnects from a compositor that is gone. So the loop is dropped only after
            // `stop`, when the crash marker has been removed and no scene can be blamed.
            std::thread::park();
        };
        let thread =
            std::thread::Builder::new().name(THREAD_NAME.into()).stack_size(limits::IMPORT_STACK).spawn(main)?;
        Ok((Self { devices, commands, report, thread }, outputs))
    }

    pub fn devices(&self) -> &Arc<DeviceProvider> {
        &self.devices
    }

    /// A command for a loop that has ended is dropped. [`ThreadMessage::Ended`] reports that case.
    pub fn send(&self, command: Command) {
        self.commands.send(command).ok();
    }

    pub fn report(&self) -> Report {
        self.report.lock().clone()
    }

    /// Waits a moment for the thread to release the driver, which may crash if the process exits while it is in use.
    pub fn stop(self) {
        let Self { commands, thread, .. } = self;
        drop(commands);
        thread.thread().unpark();
        let (joined, wait) = mpsc::channel();
        std::thread::spawn(move || joined.send(thread.join()));
        wait.recv_timeout(STOP_TIMEOUT).ok();
    }
}

/// Sleeps until the next deadline or until something arrives, steps, and repeats.
fn run(
    render_loop: &mut RenderLoop,
    commands: Channel<Command>,
    media_events: Channel<MediaEvent>,
    daemon: &Sender<ThreadMessage>,
) -> Result<()> {
    let inbox = RefCell::new(Inbox::default());
    let is_stopped = Cell::new(false);
    let mut event_loop = EventLoop::try_new()?;
    let handle = event_loop.handle();
    render_loop.backend_mut().register(&handle)?;
    let receive_command = |event, _: &mut (), _: &mut ()| match event {
        channel::Event::Msg(command) => inbox.borrow_mut().commands.push(command),
        channel::Event::Closed => is_stopped.set(true),
    };
    handle.insert_source(commands, receive_command).map_err(|error| error.error)?;
    let receive_media_event = |event, _: &mut (), _: &mut ()| {
        if let channel::Event::Msg(event) = event {
            inbox.borrow_mut().media_events.push(event);
        }
    };
    handle.insert_source(media_events, receive_media_event).map_err(|error| error.error)?;

    let mut was_at_rest = false;
    loop {
        let deadline = render_loop.next_deadline();
        let is_at_rest = deadline.is_none() && render_loop.devices().current().is_none();
        if is_at_rest && !was_at_rest {
            malloc::trim_heap();
        }
        was_at_rest = is_at_rest;

        let timeout = deadline.map(|deadline| (deadline.at - now()).clamp(0.0, MAX_SLEEP_SECONDS));
        if let Err(error) = event_loop.dispatch(timeout.map(Duration::from_secs_f64), &mut ()) {
            if let Some(cause) = render_loop.backend_mut().connection_error() {
                return Err(cause);
            }
            tracing::info!("the compositor is gone ({error})");
            return Ok(());
        }
        if is_stopped.get() {
            return Ok(());
        }
        let inbox = Inbox { display_events: render_loop.backend_mut().take_events(), ..inbox.take() };
        logging::trace_wakeup(THREAD_NAME, || describe_wake_up(deadline, &inbox));
        send_events(daemon, render_loop.step(inbox, now(), &now));
    }
}

fn send_events(daemon: &Sender<ThreadMessage>, events: Vec<Event>) {
    for event in events {
        daemon.send(ThreadMessage::Event(event)).ok();
    }
}

fn describe_wake_up(deadline: Option<Deadline>, inbox: &Inbox) -> String {
    let mut causes = Vec::new();
    if let Some(deadline) = deadline.filter(|deadline| deadline.at <= now()) {
        causes.push(deadline.purpose);
    }
    if !inbox.commands.is_empty() {
        causes.push("a command");
    }
    if !inbox.media_events.is_empty() {
        causes.push("word of a sound or a player");
    }
    causes.extend(inbox.display_events.iter().map(walld_display::Event::trace_label));
    if causes.is_empty() { "word of a window or a buffer".into() } else { causes.join(", ") }
}
