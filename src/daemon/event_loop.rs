//! The main thread's event loop. It passes each event to the policy, and carries out the actions that come back.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use calloop::channel::{self, Sender};
use calloop::signals::{Signal, Signals};
use calloop::{EventLoop, LoopHandle};
use jiff::Timestamp;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sd_notify::NotifyState;

use super::io::{LiveSystem, WallTimer, Watcher, crash_guard, loader, on_change, render_requests};
use super::policy::{Action, Event, LoadResult, Now, Policy};
use crate::dbus::Server;
use crate::render_loop::{Command, Crashed, RenderThread, ThreadMessage};
use crate::state::State;
use crate::{crash_site, desktop, logging, malloc, paths, render_loop};

struct Daemon {
    policy: Policy,
    system: LiveSystem,
    server: Server,
    wall_timer: WallTimer,
    load_results: Sender<LoadResult>,
    on_change_results: Sender<Result<()>>,
    /// The idle trace's labels for what has woken the loop this time.
    wake_causes: Vec<&'static str>,
    /// The daemon's result, once it should exit.
    exit: Option<Result<()>>,
}

/// Runs the daemon until it is told to quit, or until the compositor or the bus goes away.
pub fn run(config_path: PathBuf) -> Result<()> {
    // This comes before any thread starts, so that each thread inherits the blocked signals.
    let signals = Signals::new(&[Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP])?;
    // A scene keeps each of its texture files open, to read it again after the GPU was released.
    let open_files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: open_files.maximum, ..open_files }).ok();
    malloc::pin_mmap_threshold();
    crash_site::mark_thread(crash_site::NO_SCENE);

    let mut event_loop = EventLoop::<Daemon>::try_new()?;
    let handle = event_loop.handle();
    let quit = |_, _: &mut (), daemon: &mut Daemon| {
        daemon.wake_causes.push("a signal");
        daemon.exit = Some(Ok(()));
    };
    handle.insert_source(signals, quit).map_err(|error| error.error)?;

    let mut daemon = Daemon::start(config_path, &handle)?;
    sd_notify::notify(&[NotifyState::Ready]).context("cannot tell systemd that walld is ready")?;
    loop {
        if let Some(result) = daemon.exit.take() {
            daemon.shut_down(&result);
            return result;
        }
        event_loop.dispatch(daemon.system.watcher.timeout(render_loop::now()), &mut daemon)?;
        let causes = std::mem::take(&mut daemon.wake_causes);
        logging::trace_wakeup("main", || {
            if causes.is_empty() { "changed files have settled".into() } else { causes.join(", ") }
        });
        if daemon.system.watcher.take_settled(render_loop::now()) {
            daemon.handle(Event::FilesChanged);
        }
    }
}

impl Daemon {
    fn start(config_path: PathBuf, handle: &LoopHandle<Self>) -> Result<Self> {
        let render_messages = add_channel(handle, "word from the stage", |daemon, message| match message {
            Some(ThreadMessage::Event(event)) => daemon.handle(Event::RenderLoop(event)),
            Some(ThreadMessage::Ended(result)) => daemon.exit = Some(result),
            None => {}
        })?;
        let (render_thread, outputs) = RenderThread::start(render_messages)?;
        let calls = add_channel(handle, "a call", |daemon, call| match call {
            Some(call) => daemon.handle(Event::Call(call)),
            None if daemon.exit.is_none() => daemon.exit = Some(Err(anyhow!("the session bus is gone"))),
            None => {}
        })?;
        let server = Server::start(calls)?;
        let load_results = add_event_channel(handle, "a finished load", Event::LoadFinished)?;
        let desktop_events = add_event_channel(handle, "news of the desktop", Event::Desktop)?;
        let file_changes =
            add_channel(handle, "a changed file", |daemon, _| daemon.system.watcher.note_change(render_loop::now()))?;
        let on_change_results = add_event_channel(handle, "the end of on_change", Event::OnChangeFinished)?;
        let wall_timer = WallTimer::new(handle, |daemon| {
            daemon.wake_causes.push("a playlist's step");
            daemon.handle(Event::WallTimer);
        })?;

        // The user needs somewhere to drop scenes.
        std::fs::create_dir_all(paths::drop_folder()).ok();
        let state = State::load(&paths::state_file());
        let crashed_scenes = crash_guard::take_crashed_scenes();
        crash_guard::install_signal_handlers();
        desktop::watch_services(desktop_events.clone())?;
        let mut daemon = Self {
            policy: Policy::new(state, crashed_scenes, outputs),
            system: LiveSystem::new(config_path, render_thread, Watcher::new(file_changes), desktop_events),
            server,
            wall_timer,
            load_results,
            on_change_results,
            wake_causes: Vec::new(),
            exit: None,
        };
        daemon.handle(Event::FilesChanged);
        Ok(daemon)
    }

    fn handle(&mut self, event: Event) {
        let now = Now { steady: render_loop::now(), wall: Timestamp::now() };
        let actions = self.policy.update(event, now, &mut self.system);
        let results: Vec<_> = actions.into_iter().filter_map(|action| self.execute(action)).collect();
        for result in results {
            self.handle(result);
        }
    }

    /// Returns the event that answers the action, if the action has finished on this thread.
    fn execute(&mut self, action: Action) -> Option<Event> {
        let render_thread = &self.system.render_thread;
        match action {
            Action::Reply(reply, result) => reply.send(result),
            Action::Emit(signal) => self.server.emit(signal),
            Action::SendPlan { plan, new_scenes } => render_thread.send(Command::ApplyPlan { plan, new_scenes }),
            Action::Forward(reply, request) => render_thread.send(render_requests::to_command(request, reply)),
            Action::ChooseGpu(name) => render_thread.devices().choose(|choice| choice.name = name),
            Action::Load(request) => loader::spawn(request, render_thread.devices().clone(), &self.load_results),
            Action::Discard(scene) => loader::discard(*scene),
            Action::RunOnChange(command) => on_change::spawn(command, render_thread, self.on_change_results.clone()),
            Action::SaveState(state) => return Some(Event::StateSaved(save_state(&state))),
            Action::WriteCrashMarker(marker) => crash_guard::write_marker(&marker),
            Action::SetWallTimer(time) => self.wall_timer.set(time),
            Action::Quit => self.exit = Some(Ok(())),
        }
        None
    }

    fn shut_down(mut self, result: &Result<()>) {
        sd_notify::notify(&[NotifyState::Stopping]).ok();
        if result.as_ref().is_err_and(anyhow::Error::is::<Crashed>) {
            crash_guard::record_crash();
        }
        crash_guard::remove_marker();
        if let Some(unsaved) = self.policy.shut_down() {
            save_state(unsaved).ok();
        }
        self.server.stop();
        self.system.render_thread.stop();
    }
}

/// Writes and syncs the state file, which blocks the main thread.
fn save_state(state: &State) -> Result<(), String> {
    let path = paths::state_file();
    state.save(&path).map_err(|error| format!("{}: {error}; choices will be forgotten", path.display()))
}

/// Returns a sender whose messages go to `receive`, which gets `None` when the last sender is dropped.
/// `cause` is the channel's label in the idle trace.
fn add_channel<T: 'static>(
    handle: &LoopHandle<Daemon>,
    cause: &'static str,
    receive: impl Fn(&mut Daemon, Option<T>) + 'static,
) -> Result<Sender<T>> {
    let (sender, channel) = channel::channel();
    let deliver = move |event, _: &mut (), daemon: &mut Daemon| {
        daemon.wake_causes.push(cause);
        match event {
            channel::Event::Msg(message) => receive(daemon, Some(message)),
            channel::Event::Closed => receive(daemon, None),
        }
    };
    handle.insert_source(channel, deliver).map_err(|error| error.error)?;
    Ok(sender)
}

/// Returns a sender whose messages go straight to the policy.
fn add_event_channel<T: 'static>(
    handle: &LoopHandle<Daemon>,
    cause: &'static str,
    to_event: fn(T) -> Event,
) -> Result<Sender<T>> {
    add_channel(handle, cause, move |daemon, message| {
        if let Some(message) = message {
            daemon.handle(to_event(message));
        }
    })
}
