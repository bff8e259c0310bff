//! Stands in for the daemon's event loop. Time is simulated, and a test decides when each load finishes.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use async_channel::Receiver;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use serde_json::json;
use tempfile::TempDir;
use walld_display::CoveringWindow;
use walld_fixtures::{folder, scene, solid, write_files};
use walld_scene::Scene;

use crate::daemon::files::{Read, Reader, Subject, Watcher};
use crate::daemon::io::{loader, render_requests};
use crate::daemon::policy::{Action, Event, LoadRequest, Now, OnChangeCommand, Policy, Suspects, System};
use crate::dbus::{Call, Error, OutputStatus, Reply, Request, Response, SetOptions, SetTarget, Signal, Status};
use crate::library::Location;
use crate::power::PauseMode;
use crate::render_loop::testing::{Color, Simulation, flat_png, pulsing_scene};
use crate::render_loop::{Command, Plan, Report};
use crate::state::State;

pub const LEFT: &str = "DP-1";
pub const RIGHT: &str = "DP-2";
/// The library has a flat image of each name and colour. It also has `pulse`, which moves, and `broken`.
pub const STILLS: [(&str, Color); 3] = [("green", [0, 255, 0]), ("cyan", [0, 255, 255]), ("white", [255; 3])];
/// The wall clock's time at the start of the simulation.
const EPOCH_MILLISECONDS: i64 = 1_800_000_000_000;

pub type CallId = usize;

pub struct TestDaemon {
    pub simulation: Simulation,
    /// Whether loads wait for [`Self::finish_load`]. Otherwise they finish at once.
    pub delays_loads: bool,
    pub loads: VecDeque<LoadRequest>,
    /// The reads of these subjects wait until they are taken out of the set. Any other finishes at once.
    pub slow_subjects: BTreeSet<Subject>,
    reads: VecDeque<Read>,
    /// A save does not end while this is `None`.
    pub save_result: Option<Result<(), String>>,
    running_save: Option<State>,
    pub effects: Effects,
    policy: Policy,
    system: TestSystem,
    /// It reads a temporary folder, and neither the user's scenes nor Steam's.
    reader: Reader,
    files: TempDir,
    calls: Vec<Receiver<Result<Response, Error>>>,
}

/// What the policy's actions have left behind.
#[derive(Default)]
pub struct Effects {
    pub plan: Plan,
    pub signals: Vec<Signal>,
    /// The answers that no test has taken yet, in the order in which they were sent.
    pub answers: Vec<(CallId, Result<Response, Error>)>,
    pub saved_state: State,
    pub save_count: usize,
    /// The subject of every read that has started.
    pub reads: Vec<Subject>,
    pub suspects: Suspects,
    pub wall_timer: Option<Timestamp>,
    pub on_change_runs: Vec<OnChangeCommand>,
    /// Every load that has succeeded. A scene can be upgraded for as long as it is in memory.
    pub loaded_scenes: Vec<Weak<Scene>>,
}

impl TestDaemon {
    /// Starts with two outputs, and runs for a second.
    pub fn start(config: &str) -> Self {
        Self::start_with(config, State::default(), &[])
    }

    /// Does the same with a saved state and further files.
    pub fn start_with(config: &str, state: State, more_files: &[(&str, &[u8])]) -> Self {
        let files = folder(&[("scenes/pulse/scene.json", &pulsing_scene()), ("scenes/broken.png", b"no image")]);
        for (name, color) in STILLS {
            write_files(files.path(), &[(&format!("scenes/{name}.png"), &flat_png(color))]);
        }
        write_files(files.path(), &[("config.toml", config.as_bytes())]);
        write_files(files.path(), more_files);
        Self::start_in(files, state, &[])
    }

    /// Starts again with the same files, and with the state as it was written.
    pub fn restart(self, crashed_scenes: &[String]) -> Self {
        let state = serde_json::from_value(serde_json::to_value(&self.effects.saved_state).unwrap()).unwrap();
        Self::start_in(self.files, state, crashed_scenes)
    }

    fn start_in(files: TempDir, state: State, crashed_scenes: &[String]) -> Self {
        let simulation = Simulation::new(&[LEFT, RIGHT]);
        let effects = Effects { saved_state: state.clone(), ..Effects::default() };
        let mut daemon = Self {
            policy: Policy::new(
                state,
                crashed_scenes,
                simulation.stage.outputs(),
                files.path().join("scenes"),
                now_at(0.0),
            ),
            system: TestSystem(simulation.stage.report().clone()),
            reader: Reader {
                config_path: files.path().join("config.toml"),
                search_roots: Default::default(),
                watcher: Watcher::new(),
            },
            files,
            slow_subjects: BTreeSet::new(),
            reads: VecDeque::new(),
            running_save: None,
            simulation,
            delays_loads: false,
            loads: VecDeque::new(),
            save_result: Some(Ok(())),
            effects,
            calls: Vec::new(),
        };

        daemon.handle(Event::FilesChanged([Subject::Config].into()));
        daemon.run(1.0);
        daemon
    }

    /// Writes a file without telling the policy.
    pub fn write(&self, name: &str, bytes: &[u8]) {
        write_files(self.files.path(), &[(name, bytes)]);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.files.path().join(name)
    }

    /// Starts with one scene on every output: a solid layer with the script `a.lua` on its colour.
    pub fn with_script(config: &str, script: &str) -> Self {
        let objects = json!([solid(json!({"color": {"value": "1 1 1", "lua": "a.lua"}}))]);
        let files = [("scenes/mine/scene.json", &scene(objects)[..]), ("scenes/mine/a.lua", script.as_bytes())];
        Self::start_with(&format!("default.scene = 'mine'\n{config}"), State::default(), &files)
    }

    /// Returns the spec of a file in the library.
    pub fn spec(&self, file_name: &str) -> String {
        self.path("scenes").join(file_name).to_string_lossy().into()
    }

    pub fn remove(&mut self, name: &str) {
        std::fs::remove_file(self.path(name)).ok();
        self.handle(Event::FilesChanged(self.reader.watcher.take_changes()));
    }

    /// Writes a file, and tells the policy what its watches have seen.
    pub fn edit(&mut self, name: &str, bytes: &[u8]) {
        self.write(name, bytes);
        self.handle(Event::FilesChanged(self.reader.watcher.take_changes()));
    }

    /// Replaces an image of the library. The file always grows, since a fingerprint's times are coarser than a test.
    pub fn edit_image(&mut self, name: &str, mut bytes: Vec<u8>) {
        let file = format!("scenes/{name}.png");
        let old_len = self.path(&file).metadata().map_or(0, |old| old.len() as usize);
        bytes.resize(bytes.len().max(old_len + 1), 0);
        self.edit(&file, &bytes);
    }

    pub fn edit_config(&mut self, config: &str) {
        self.edit("config.toml", config.as_bytes());
    }

    /// Puts a fullscreen window on exactly these outputs.
    pub fn cover<'a>(&mut self, outputs: impl IntoIterator<Item = &'a str>) {
        let window =
            |output: &str| CoveringWindow { output: output.into(), app_id: "game".into(), is_fullscreen: true };
        self.simulation.display.set_covering_windows(outputs.into_iter().map(window).collect());
        self.simulation.wake();
    }

    /// Makes a call, and does not wait for its answer.
    pub fn send(&mut self, outputs: &[&str], request: Request) -> CallId {
        let (reply, receiver) = Reply::channel();
        let id = self.calls.len();
        self.calls.push(receiver);
        self.handle(Event::Call(Call { outputs: outputs.iter().map(|&name| name.into()).collect(), request, reply }));
        id
    }

    /// Makes a call, runs for a second, and returns the answer.
    pub fn call(&mut self, outputs: &[&str], request: Request) -> Result<Response, Error> {
        let id = self.send(outputs, request);
        self.run(1.0);
        self.take_answer(id).expect("the call is answered")
    }

    pub fn take_answer(&mut self, id: CallId) -> Option<Result<Response, Error>> {
        let index = self.effects.answers.iter().position(|(answered, _)| *answered == id)?;
        Some(self.effects.answers.remove(index).1)
    }

    pub fn status(&mut self) -> Status {
        let id = self.send(&[], Request::Status);
        let Some(Ok(Response::Status(status))) = self.take_answer(id) else { panic!("a status comes at once") };
        status
    }

    pub fn output(&mut self, name: &str) -> OutputStatus {
        self.status().outputs.into_iter().find(|output| output.name == name).unwrap()
    }

    /// Returns the name of the scene on each output.
    pub fn scenes(&mut self) -> Vec<String> {
        self.status().outputs.into_iter().map(|output| output.scene.unwrap_or_default()).collect()
    }

    /// Finishes the load at this position among the running ones.
    pub fn finish_load(&mut self, index: usize) {
        let mut request = self.loads.remove(index).unwrap();
        // A test must not write to the user's own folders.
        request.options.shader_cache = None;
        request.environment.storage_path = None;
        let finished = loader::load(request, self.simulation.stage.devices(), &self.reader.watcher);
        if let Ok(parts) = &finished.result {
            self.effects.loaded_scenes.push(Arc::downgrade(parts.0.scene()));
        }
        self.handle(Event::LoadFinished(finished));
    }

    pub fn run(&mut self, seconds: f64) {
        self.run_until(self.simulation.now + seconds);
    }

    pub fn run_until(&mut self, end: f64) {
        loop {
            self.finish_disk_work();
            while !self.delays_loads && !self.loads.is_empty() {
                self.finish_load(0);
            }
            let timer = self.effects.wall_timer.map(|at| (at.as_millisecond() - EPOCH_MILLISECONDS) as f64 / 1000.0);
            let timer = timer.into_iter().chain(self.policy.next_deadline()).filter(|&at| at < end).reduce(f64::min);
            match self.simulation.step_before(timer.unwrap_or(end)) {
                Some(events) => {
                    for event in events {
                        self.handle(Event::RenderLoop(event));
                    }
                }
                None if timer.is_some() => self.handle(Event::Deadline),
                None => return,
            }
        }
    }

    pub fn handle(&mut self, event: Event) {
        self.update(event);
        self.finish_disk_work();
    }

    pub fn next_deadline(&self) -> Option<f64> {
        self.policy.next_deadline()
    }

    fn update(&mut self, event: Event) {
        for action in self.policy.update(event, now_at(self.simulation.now), &mut self.system) {
            self.execute(action);
        }
        self.collect_answers();
    }

    fn finish_disk_work(&mut self) {
        loop {
            let ready = self.reads.iter().position(|read| !self.slow_subjects.contains(&read.subject()));
            if let Some(read) = ready.and_then(|index| self.reads.remove(index)) {
                self.update(Event::ReadFinished(Box::new(self.reader.read(read))));
            } else if let Some(result) = self.save_result.clone()
                && let Some(state) = self.running_save.take()
            {
                self.effects.save_count += 1;
                if result.is_ok() {
                    self.effects.saved_state = state;
                }
                self.update(Event::StateSaved(result));
            } else {
                return;
            }
        }
    }

    /// Returns whether the last save failed, and so is left for the exit.
    pub fn has_unsaved_state_at_exit(self) -> bool {
        self.policy.shut_down().is_some()
    }

    fn execute(&mut self, action: Action) {
        match action {
            Action::Reply(reply, result) => {
                reply.send(result);
                // A call's channel holds one answer, so a second one would otherwise go unseen.
                self.collect_answers();
            }
            Action::Emit(signal) => self.effects.signals.push(signal),
            Action::SendPlan { plan, new_scenes } => {
                self.effects.plan = plan.clone();
                self.simulation.send(Command::ApplyPlan { plan, new_scenes });
            }
            Action::Forward(reply, request) => self.simulation.send(render_requests::to_command(request, reply)),
            Action::Read(read) => {
                self.effects.reads.push(read.subject());
                self.reads.push_back(read);
            }
            Action::Load(request) => {
                let is_color = matches!(request.location, Location::Color(_));
                assert!(
                    is_color || self.effects.suspects.by_load.contains_key(&request.id),
                    "a load is a suspect first"
                );
                self.loads.push_back(request);
            }
            Action::RunOnChange(command) => self.effects.on_change_runs.push(*command),
            Action::SaveFrame(..) => self.update(Event::FrameSaved(Ok(()))),
            Action::SaveState(state) => assert!(self.running_save.replace(*state).is_none(), "one save runs at a time"),
            Action::ClearStorage(reply) => self.update(Event::StorageCleared(reply, Ok(false))),
            Action::SetSuspects(suspects) => self.effects.suspects = suspects,
            Action::SetWallTimer(time) => self.effects.wall_timer = time,
            Action::ChooseGpu(_) | Action::Discard(_) | Action::Quit => {}
        }
    }

    fn collect_answers(&mut self) {
        for (id, receiver) in self.calls.iter().enumerate() {
            if let Ok(answer) = receiver.try_recv() {
                self.effects.answers.push((id, answer));
            }
        }
    }
}

fn now_at(steady: f64) -> Now {
    Now { steady, wall: Timestamp::from_millisecond(EPOCH_MILLISECONDS + (steady * 1000.0).round() as i64).unwrap() }
}

pub fn set(scene: &str) -> Request {
    Request::Set { target: SetTarget::Scene(scene.into()), options: SetOptions::default() }
}

pub fn set_playlist(name: &str) -> Request {
    Request::Set { target: SetTarget::Playlist(name.into()), options: SetOptions::default() }
}

pub fn pause(reason: &str, mode: Option<PauseMode>) -> Request {
    Request::Pause { reason: reason.into(), mode }
}

struct TestSystem(Arc<Mutex<Report>>);

impl System for TestSystem {
    fn render_report(&self) -> Report {
        self.0.lock().clone()
    }

    fn time_zone(&self) -> TimeZone {
        TimeZone::UTC
    }
}
