//! The main thread's event loop. It passes each event to the policy, and carries out the actions that come back.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use calloop::channel::{self, Sender};
use calloop::generic::{Generic, NoIoDrop};
use calloop::signals::{Signal, Signals};
use calloop::{EventLoop, Interest, LoopHandle, Mode, PostAction};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use walld_runtime::script;

use super::files::{Changes, MountTable, ReadResult, Reader, Subject, Watcher};
use super::io::{LiveSystem, StateFile, WallTimer, Workers, crash_guard, frame, loader, on_change, render_requests};
use super::policy::{Action, Event, LoadResult, Now, Policy};
use crate::dbus::{Call, Reply, Request, Server};
use crate::desktop::DesktopEvent;
use crate::library::SearchRoots;
use crate::render_loop::{Command, RenderThread, ThreadMessage};
use crate::state::State;
use crate::systemd::notify;
use crate::{crash_site, desktop, logging, malloc, paths, render_loop};

struct Daemon {
    policy: Policy,
    system: LiveSystem,
    server: Server,
    wall_timer: WallTimer,
    reader: Arc<Reader>,
    changes: Changes,
    workers: Workers,
    state_file: StateFile,
    read_results: Sender<Box<ReadResult>>,
    load_results: Sender<LoadResult>,
    on_change_results: Sender<Result<()>>,
    frame_results: Sender<Result<()>>,
    storage_results: Sender<(Reply, Result<bool, String>)>,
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
    walld_base::process::raise_file_limit();
    malloc::configure();
    crash_site::mark_thread(crash_site::NO_SCENE);

    let mut event_loop = EventLoop::<Daemon>::try_new()?;
    let handle = event_loop.handle();
    let quit = |_, _: &mut (), daemon: &mut Daemon| {
        daemon.wake_causes.push("a signal");
        daemon.exit = Some(Ok(()));
    };
    handle.insert_source(signals, quit).map_err(|error| error.error)?;

    let mut daemon = Daemon::start(config_path, &handle)?;
    notify::ready();
    loop {
        if let Some(result) = daemon.exit.take() {
            daemon.shut_down();
            return result;
        }
        let deadline = daemon.changes.settle_at().into_iter().chain(daemon.policy.next_deadline()).reduce(f64::min);
        let timeout = deadline.map(|at| Duration::from_secs_f64((at - render_loop::now()).max(0.0)));
        event_loop.dispatch(timeout, &mut daemon)?;
        daemon.handle_deadlines();
        let causes = std::mem::take(&mut daemon.wake_causes);
        logging::trace_wakeup("main", || causes.join(", "));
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
            Some(call) => daemon.handle_call(call),
            None if daemon.exit.is_none() => daemon.exit = Some(Err(anyhow!("the session bus is gone"))),
            None => {}
        })?;
        let server = Server::start(calls)?;
        let load_results = add_event_channel(handle, "a finished load", Event::LoadFinished)?;
        let desktop_events = add_channel(handle, "news of the desktop", |daemon, event| {
            if let Some(DesktopEvent::TimeZone(name)) = &event {
                daemon.system.new_time_zone = TimeZone::get(name).ok();
            }
            event.into_iter().for_each(|event| daemon.handle(Event::Desktop(event)));
        })?;
        let read_results = add_event_channel(handle, "a finished read", Event::ReadFinished)?;
        let save_results = add_event_channel(handle, "a finished save", Event::StateSaved)?;
        let storage_errors = add_event_channel(handle, "a finished save", Event::StorageErrors)?;
        script::watch_storage_errors(move |errors| drop(storage_errors.send(errors)));
        let watcher = Watcher::new();
        if let Some(descriptor) = watcher.descriptor() {
            let note_changes = |_, _: &mut _, daemon: &mut Self| {
                daemon.wake_causes.push("a changed file");
                daemon.note_changes();
                Ok(PostAction::Continue)
            };
            let source = Generic::new(descriptor, Interest::READ, Mode::Level);
            handle.insert_source(source, note_changes).map_err(|error| error.error)?;
        }
        if let Ok(mounts) = MountTable::open() {
            let note_mounts = |_, mounts: &mut NoIoDrop<MountTable>, daemon: &mut Self| {
                daemon.wake_causes.push("a changed mount");
                daemon.note_mounts(&mounts.take_changes());
                Ok(PostAction::Continue)
            };
            handle
                .insert_source(Generic::new(mounts, Interest::READ, Mode::Edge), note_mounts)
                .map_err(|error| error.error)?;
        }
        let storage_results =
            add_event_channel(handle, "cleared storage", |(reply, result)| Event::StorageCleared(reply, result))?;
        let on_change_results = add_event_channel(handle, "the end of on_change", Event::OnChangeFinished)?;
        let frame_results = add_event_channel(handle, "a saved frame", Event::FrameSaved)?;
        let wall_timer = WallTimer::new(handle, |daemon| {
            daemon.wake_causes.push("a playlist's step");
            daemon.handle(Event::WallTimer);
        })?;

        // The user needs somewhere to drop scenes.
        std::fs::create_dir_all(paths::drop_folder()).ok();
        let state = State::load(&paths::state_file());
        let crashed_scenes = crash_guard::take_crashed_scenes();
        crash_guard::install_signal_handlers();
        desktop::watch_services(desktop_events)?;
        let mut daemon = Self {
            policy: Policy::new(state, &crashed_scenes, outputs, paths::drop_folder(), now()),
            system: LiveSystem { render_thread, new_time_zone: None },
            server,
            wall_timer,
            reader: Arc::new(Reader { config_path, search_roots: SearchRoots::of_user(), watcher }),
            changes: Changes::default(),
            workers: Workers::new("work"),
            state_file: StateFile::new(save_results),
            read_results,
            load_results,
            on_change_results,
            frame_results,
            storage_results,
            wake_causes: Vec::new(),
            exit: None,
        };
        daemon.handle_changes([Subject::Config].into());
        Ok(daemon)
    }

    fn handle(&mut self, event: Event) {
        for action in self.policy.update(event, now(), &mut self.system) {
            self.execute(action);
        }
    }

    fn handle_call(&mut self, call: Call) {
        // The caller may have put a scene in the library this very moment.
        if matches!(call.request, Request::Set { .. } | Request::List | Request::Properties { scene: Some(_) }) {
            self.note_changes();
            let subjects = self.changes.take_library();
            self.handle_changes(subjects);
        }
        self.handle(Event::Call(call));
    }

    fn note_changes(&mut self) {
        self.changes.add(self.reader.watcher.take_changes(), render_loop::now());
    }

    fn note_mounts(&mut self, mount_points: &[PathBuf]) {
        if !mount_points.is_empty() {
            // Steam may have a library on the disk, and the search for those watches nothing.
            let subjects = self.reader.watcher.subjects_under(mount_points).into_iter().chain([Subject::OtherPrograms]);
            self.changes.add(subjects.collect(), render_loop::now());
        }
    }

    fn handle_changes(&mut self, subjects: BTreeSet<Subject>) {
        if !subjects.is_empty() {
            self.handle(Event::FilesChanged(subjects));
        }
    }

    fn handle_deadlines(&mut self) {
        let has_come = |deadline: Option<f64>| deadline.is_some_and(|at| at <= render_loop::now());
        if has_come(self.changes.settle_at()) {
            self.wake_causes.push("changed files have settled");
            let subjects = self.changes.take();
            self.handle_changes(subjects);
        }
        if has_come(self.policy.next_deadline()) {
            self.wake_causes.push("the end of a wait for the disk");
            self.handle(Event::Deadline);
        }
    }

    /// Whatever may block gets a thread, and its result comes back as an event.
    fn execute(&mut self, action: Action) {
        let render_thread = &self.system.render_thread;
        match action {
            Action::Reply(reply, result) => reply.send(result),
            Action::Emit(signal) => self.server.emit(signal),
            Action::SendPlan { plan, new_scenes } => render_thread.send(Command::ApplyPlan { plan, new_scenes }),
            Action::Forward(reply, request) => render_thread.send(render_requests::to_command(request, reply)),
            Action::ChooseGpu(name) => render_thread.devices().choose(|choice| choice.name = name),
            Action::Load(request) => {
                let devices = render_thread.devices().clone();
                let watcher = self.reader.watcher.clone();
                let results = self.load_results.clone();
                self.workers
                    .run_for_scene(request.id, move || drop(results.send(loader::load(request, &devices, &watcher))));
            }
            Action::Read(read) => {
                let reader = self.reader.clone();
                let results = self.read_results.clone();
                self.workers.run(move || drop(results.send(Box::new(reader.read(read)))));
            }
            Action::Discard(remains) => self.workers.run(move || {
                drop(remains);
                malloc::trim_heap();
            }),
            Action::RunOnChange(command) => on_change::spawn(*command, render_thread, self.on_change_results.clone()),
            Action::SaveFrame(path, request) => {
                let (devices, results) = (render_thread.devices().clone(), self.frame_results.clone());
                self.workers.run_for_scene(request.plan.scene, move || {
                    let result = frame::draw_to_file(&path, &request, &devices);
                    malloc::trim_heap();
                    results.send(result).ok();
                });
            }
            Action::ClearStorage(reply) => {
                let results = self.storage_results.clone();
                self.workers
                    .run(move || drop(results.send((reply, script::clear_screen_storage(&paths::storage_folder())))));
            }
            Action::SaveState(state) => self.state_file.save(*state),
            Action::SetSuspects(suspects) => crash_guard::set_suspects(suspects),
            Action::SetWallTimer(time) => self.wall_timer.set(time),
            Action::Quit => self.exit = Some(Ok(())),
        }
    }

    fn shut_down(mut self) {
        notify::stopping();
        // A driver may crash as it disconnects from a compositor that is gone, and no scene is to blame for that.
        crash_guard::set_suspects(Default::default());
        if let Some(unsaved) = self.policy.shut_down() {
            self.state_file.save(unsaved);
        }
        self.server.stop();
        self.system.render_thread.stop();
        self.state_file.wait_for_saves();
    }
}

fn now() -> Now {
    Now { steady: render_loop::now(), wall: Timestamp::now() }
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
