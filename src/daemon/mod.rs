//! The main thread. It owns the config, the library and the user's choices, and decides from them
//! what each output shows. Anything slow happens elsewhere, so it always answers at once.

#[path = "io/wall_timer.rs"]
mod alarm;
#[path = "policy/requests.rs"]
mod calls;
#[path = "policy/outputs.rs"]
mod circumstances;
#[path = "policy/assignments.rs"]
mod decide;
#[path = "policy/pauses.rs"]
mod holds;
#[path = "policy/plan.rs"]
mod plan;
#[path = "policy/playlists.rs"]
mod playlists;
#[path = "policy/scenes.rs"]
mod scenes;
#[path = "policy/pending_sets.rs"]
mod sets;
#[path = "policy/status.rs"]
mod status;
#[path = "io/crash_guard.rs"]
mod suspects;
#[path = "io/on_change.rs"]
mod theming;
#[path = "io/watcher.rs"]
mod watcher;

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use alarm::Alarm;
use anyhow::{Context, Result};
use calloop::signals::{Signal as UnixSignal, Signals};
use calloop::{EventLoop, LoopHandle, channel};
use circumstances::Senses;
use decide::{Showing, set_aside_notice};
use holds::Holds;
use playlists::Playlists;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use scenes::Scenes;
use sd_notify::NotifyState;
use sets::PendingSet;
use suspects::Suspects;
use theming::Theming;
use walld_display::Output;
use watcher::{Interests, Topic, Watcher};

use crate::config::{Config, Monitor};
use crate::dbus::{Reply, Server, Signal, Status};
use crate::library::{Library, SceneRef, Steam};
use crate::render_loop::{Plan, StageHandle};
use crate::state::State;
use crate::{logging, paths, render_loop};

struct Daemon {
    config_path: PathBuf,
    /// The last one that could be read.
    config: Config,
    config_files: Vec<PathBuf>,
    config_error: Option<String>,
    state: State,
    /// The state as it is on the disk.
    saved: State,
    save_error: Option<String>,
    library: Library,
    outputs: Vec<Output>,
    holds: Holds,
    senses: Senses,
    /// What woke the loop, this time.
    causes: Vec<&'static str>,
    scenes: Scenes,
    /// Those that the outputs and the `Set` calls need.
    wanted: Vec<SceneRef>,
    suspects: Suspects,
    playlists: Playlists,
    theming: Theming,
    /// By connector.
    showing: BTreeMap<String, Showing>,
    /// `Set` calls in the order they came, each waiting for its scene.
    sets: VecDeque<PendingSet>,
    /// `Reload` calls that wait for the scenes on show.
    reloads: Vec<Reply>,
    /// What the stage and the bus were last told.
    plan: Plan,
    announced: Option<Status>,
    stage: StageHandle,
    server: Server,
    watcher: Watcher,
    ending: Option<Result<()>>,
}

pub fn run(config_path: PathBuf) -> Result<()> {
    // Before any thread starts, so that each inherits the blocked signals.
    let signals = Signals::new(&[UnixSignal::SIGTERM, UnixSignal::SIGINT, UnixSignal::SIGHUP])?;
    // A scene keeps each of its texture files open, to read it again after the GPU was given back.
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).ok();

    crate::malloc::return_large_blocks();

    let mut event_loop = EventLoop::<Daemon>::try_new()?;
    let handle = event_loop.handle();
    let end = |_, _: &mut (), daemon: &mut Daemon| {
        daemon.causes.push("a signal");
        daemon.ending = Some(Ok(()));
    };
    handle.insert_source(signals, end).map_err(|error| error.error)?;

    let mut daemon = Daemon::start(config_path, &handle)?;
    sd_notify::notify(&[NotifyState::Ready]).context("cannot tell systemd that walld is ready")?;
    let outcome = loop {
        if let Some(outcome) = daemon.ending.take() {
            break outcome;
        }
        event_loop.dispatch(daemon.watcher.timeout(render_loop::now()), &mut daemon)?;
        let causes = std::mem::take(&mut daemon.causes);
        logging::woke(
            "main",
            || if causes.is_empty() { "changed files have settled".into() } else { causes.join(", ") },
        );
        if daemon.watcher.has_settled(render_loop::now()) {
            daemon.read_files();
            daemon.decide();
        }
    };
    let starts_again = outcome.as_ref().is_err_and(anyhow::Error::is::<render_loop::ConnectionDropped>);
    if !starts_again {
        sd_notify::notify(&[NotifyState::Stopping]).ok();
    }
    if outcome.as_ref().is_err_and(anyhow::Error::is::<render_loop::Crashed>) {
        Suspects::blame();
    }
    Suspects::clear();
    if daemon.save_error.is_some() {
        daemon.state.save(&paths::state_file()).ok();
    }
    daemon.sets.clear();
    daemon.server.stop();
    daemon.stage.stop();
    outcome
}

/// A channel whose messages go to `receive`. It gets `None` when the last sender is dropped.
fn inbox<T: 'static>(
    handle: &LoopHandle<Daemon>,
    cause: &'static str,
    receive: fn(&mut Daemon, Option<T>),
) -> Result<channel::Sender<T>> {
    let (sender, channel) = channel::channel();
    let deliver = move |event, _: &mut (), daemon: &mut Daemon| {
        daemon.causes.push(cause);
        match event {
            channel::Event::Msg(message) => receive(daemon, Some(message)),
            channel::Event::Closed => receive(daemon, None),
        }
    };
    handle.insert_source(channel, deliver).map_err(|error| error.error)?;
    Ok(sender)
}

impl Daemon {
    fn start(config_path: PathBuf, handle: &LoopHandle<Self>) -> Result<Self> {
        let stage_events = inbox(handle, "word from the stage", |daemon, event| {
            event.into_iter().for_each(|event| daemon.hear_stage(event))
        })?;
        let (stage, outputs) = StageHandle::start(stage_events)?;
        let calls = inbox(handle, "a call", |daemon, call| match call {
            Some(call) => daemon.answer(call),
            None => daemon.ending = daemon.ending.take().or(Some(Err(anyhow::anyhow!("the session bus is gone")))),
        })?;
        let server = Server::start(calls)?;
        let loads = inbox(handle, "a finished load", |daemon, outcome| {
            outcome.into_iter().for_each(|outcome| daemon.scenes.finish(outcome));
            daemon.decide();
        })?;
        let news = inbox(handle, "news of the desktop", |daemon, news| {
            news.into_iter().for_each(|news| daemon.hear_news(news))
        })?;
        let changes = inbox(handle, "a changed file", |daemon, _| daemon.watcher.note_change(render_loop::now()))?;
        let commands = inbox(handle, "the end of on_change", |daemon, outcome| {
            outcome.into_iter().for_each(|outcome| daemon.theming.finish(outcome));
            daemon.follow_stage();
        })?;

        // So that there is somewhere to drop scenes.
        std::fs::create_dir_all(paths::drop_folder()).ok();
        let state = State::load(&paths::state_file());
        let culprits = Suspects::take_culprits();
        Suspects::watch_for_crashes();
        let mut daemon = Self {
            config: Config::default(),
            config_files: vec![config_path.clone()],
            config_path,
            config_error: None,
            saved: state.clone(),
            state,
            save_error: None,
            library: Library::default(),
            outputs,
            holds: Holds::default(),
            senses: Senses::start(news)?,
            causes: Vec::new(),
            scenes: Scenes::new(stage.gpus.clone(), loads),
            wanted: Vec::new(),
            suspects: Suspects::default(),
            playlists: Playlists::new(Alarm::new(handle)?),
            theming: Theming::new(commands),
            showing: BTreeMap::new(),
            sets: VecDeque::new(),
            reloads: Vec::new(),
            plan: Plan::default(),
            announced: None,
            stage,
            server,
            watcher: Watcher::new(changes),
            ending: None,
        };
        culprits.iter().for_each(|spec| tracing::warn!("{}", set_aside_notice(spec)));
        daemon.state.set_aside.extend(culprits);
        daemon.watch_config();
        daemon.read_files();
        daemon.decide();
        Ok(daemon)
    }

    fn hear_stage(&mut self, event: render_loop::Event) {
        match event {
            render_loop::Event::Outputs(outputs) => {
                self.outputs = outputs;
                self.decide();
            }
            render_loop::Event::Desktop(news) => self.hear_news(news),
            render_loop::Event::Report => self.follow_stage(),
            render_loop::Event::Timeline(show, event) => {
                let outputs =
                    self.plan.outputs.iter().filter(|(_, plan)| plan.show == show).map(|(name, _)| name.clone());
                let outputs: Vec<_> = outputs.collect();
                if let Some(showing) = outputs.first().and_then(|name| self.showing.get(name)) {
                    self.server.emit(Signal::Timeline { scene: showing.source.name.clone(), outputs, event });
                }
            }
            render_loop::Event::Ended(outcome) => self.ending = Some(outcome),
        }
    }

    /// Reads the config and the library, and notes which scenes were edited.
    fn read_files(&mut self) {
        let (config, files) = Config::read(&self.config_path);
        self.config_files = files;
        self.config_error = config.as_ref().err().map(ToString::to_string);
        // A config that cannot be read has changed nothing, so it drops no choice.
        if let Ok(config) = config {
            self.state.follow(&config);
            self.stage.gpus.choose(|choice| choice.name.clone_from(&config.gpu));
            let (old, new) = (std::mem::replace(&mut self.config, config), &self.config);
            self.theming.is_asked_for |= !old.on_change.is_empty()
                && (&old.on_change, &old.on_change_output) != (&new.on_change, &new.on_change_output);
        }
        // Watch first, so that nothing written from here on is missed.
        self.watch_config();
        self.watch_library();
        self.watch_scenes();
        self.scan_library();
        self.scenes.notice_edits();
        self.playlists.read_again();
    }

    fn scan_library(&mut self) {
        let library = self.library.rescan(&self.config.scene_folders(), Steam::find());
        if std::mem::replace(&mut self.library, library).list() != self.library.list() {
            self.server.emit(Signal::LibraryChanged);
        }
    }

    fn watch_config(&mut self) {
        let mut interests = Interests::default();
        self.config_files.iter().for_each(|file| interests.add(file));
        self.watcher.watch(Topic::Config, interests);
    }

    fn watch_library(&mut self) {
        let mut interests = Interests::default();
        let folders = [self.config.scene_folders(), Steam::find().scene_folders].concat();
        folders.iter().for_each(|folder| interests.add_library(folder));
        self.watcher.watch(Topic::Library, interests);
    }

    fn watch_scenes(&mut self) {
        let mut interests = Interests::default();
        self.playlists.awaited.iter().for_each(|folder| interests.add(folder));
        self.scenes.paths().for_each(|path| interests.add_scene(path));
        self.watcher.watch(Topic::Scenes, interests);
    }

    fn save_state(&mut self) {
        if self.state != self.saved {
            let path = paths::state_file();
            let outcome = self.state.save(&path);
            self.save_error =
                outcome.err().map(|error| format!("{}: {error}; choices will be forgotten", path.display()));
            self.saved = self.state.clone();
        }
    }

    fn monitors(&self) -> Vec<Monitor> {
        self.outputs.iter().map(|output| Monitor::new(&output.name, &output.description)).collect()
    }
}
