//! The daemon's decisions: from the config, the user's choices and the desktop to a plan for the render loop.
//!
//! [`Policy::update`] takes one event and returns the actions that follow from it. It reads no clock and no file, and
//! starts no thread.

mod assignments;
mod back;
mod collection;
mod config_state;
mod context;
mod crash_marker;
mod finder;
mod findings;
mod framing;
mod library_scan;
mod load_state;
mod log;
mod messages;
mod minutes;
mod on_change;
mod outputs;
mod pauses;
mod pending_sets;
mod plan;
mod playlists;
mod preferences;
mod properties;
mod reads;
mod reconcile;
mod requests;
mod saved_frames;
mod saver;
mod scenes;
mod set_choice;
mod sized_copies;
mod snapshot;
mod status;
mod waiting_calls;

use std::path::PathBuf;

use assignments::Assignments;
use context::Context;
pub use context::{Now, System};
pub use crash_marker::{CrashMarker, Suspects};
use finder::Finder;
use library_scan::LibraryScan;
use log::Log;
pub use messages::{Action, Event, FrameRequest, LoadRequest, LoadResult, OnChangeCommand, RenderRequest};
use on_change::OnChange;
use outputs::Outputs;
use pending_sets::{FinishedSet, PendingSets};
use playlists::Playlists;
use preferences::Preferences;
use reads::Reads;
use reconcile::Published;
use saved_frames::SavedFrames;
use saver::Saver;
use scenes::SceneStore;
use snapshot::Snapshot;
use waiting_calls::WaitingCalls;
use walld_display::Output;
use walld_runtime::player::TimelineEvent;

use crate::daemon::files::Watch;
use crate::dbus::{Call, LogKind, Signal};
use crate::render_loop::{self, SceneId};
use crate::state::State;

/// This file handles events, `requests` calls, and `findings` the news of the disk. `reconcile` derives all that
/// follows from them. Every other file holds one of the fields, or a function of a [`Snapshot`].
pub struct Policy {
    preferences: Preferences,
    /// This is `None` until the config has been read for the first time.
    config_watch: Option<Watch>,
    /// The calls that have come before then.
    early_calls: Vec<Call>,
    outputs: Outputs,
    scenes: SceneStore,
    assignments: Assignments,
    playlists: Playlists,
    pending_sets: PendingSets,
    /// The calls that have become choices, until each of their outputs has its instance of the scene.
    finished_sets: Vec<FinishedSet>,
    waiting_calls: WaitingCalls,
    on_change: OnChange,
    saved_frames: SavedFrames,
    /// The context holds these during an update.
    reads: Reads,
    saver: Saver,
    storage_errors: Vec<String>,
    log: Log,
    published: Published,
    reconciled_at: f64,
}

impl Policy {
    /// The first event must be an [`Event::FilesChanged`] for the config. `crashed_scenes` are the specs that are
    /// blamed for the end of the last daemon.
    pub fn new(
        saved_state: State,
        crashed_scenes: &[String],
        outputs: Vec<Output>,
        drop_folder: PathBuf,
        now: Now,
    ) -> Self {
        let mut state = saved_state.clone();
        state.crashes.record(crashed_scenes, now.wall);
        Self {
            preferences: Preferences::new(state, Finder::new(LibraryScan::new(drop_folder))),
            config_watch: None,
            early_calls: Vec::new(),
            outputs: Outputs::new(outputs),
            scenes: SceneStore::default(),
            assignments: Assignments::default(),
            playlists: Playlists::default(),
            pending_sets: PendingSets::default(),
            finished_sets: Vec::new(),
            waiting_calls: WaitingCalls::default(),
            on_change: OnChange::default(),
            saved_frames: SavedFrames::default(),
            reads: Reads::default(),
            saver: Saver::new(saved_state),
            storage_errors: Vec::new(),
            log: Log::default(),
            published: Published::default(),
            reconciled_at: now.steady,
        }
    }

    /// Returns the actions that follow from an event. They must be carried out in order.
    pub fn update(&mut self, event: Event, now: Now, system: &mut dyn System) -> Vec<Action> {
        let mut context = Context::new(now, system, std::mem::take(&mut self.reads));
        let cx = &mut context;
        match event {
            Event::Call(call) => self.handle_call(call, cx),
            Event::RenderLoop(render_loop::Event::Outputs(outputs)) => {
                self.outputs.replace(outputs);
                self.reconcile(cx);
            }
            Event::RenderLoop(render_loop::Event::Desktop(event)) | Event::Desktop(event) => {
                if self.outputs.update_desktop(event) {
                    self.reconcile(cx);
                }
            }
            Event::RenderLoop(render_loop::Event::ReportChanged) => self.handle_new_report(cx),
            Event::RenderLoop(render_loop::Event::Printed(scene, lines)) => {
                for line in lines {
                    self.log.add(LogKind::Print, self.name_and_outputs(scene), line, cx);
                }
            }
            Event::RenderLoop(render_loop::Event::Timeline(scene, event)) => self.emit_timeline_event(scene, event, cx),
            Event::LoadFinished(result) => {
                self.scenes.finish_load(result, cx);
                self.reconcile(cx);
            }
            Event::FilesChanged(subjects) => {
                for subject in subjects {
                    self.note_change(subject, cx);
                }
                self.reconcile(cx);
            }
            Event::ReadFinished(result) => {
                self.finish_read(*result, cx);
                self.reconcile(cx);
            }
            Event::WallTimer | Event::Deadline => self.reconcile(cx),
            Event::OnChangeFinished(result) => {
                self.on_change.finish(result);
                self.sync_with_report(cx);
            }
            Event::FrameSaved(result) => {
                self.saved_frames.finish(result);
                self.sync_with_report(cx);
            }
            Event::StorageCleared(reply, result) => self.finish_reset(reply, result, cx),
            Event::StorageErrors(errors) => {
                self.storage_errors = errors;
                self.sync_with_report(cx);
            }
            Event::StateSaved(result) => {
                self.saver.finish(result, now.steady);
                self.sync_with_report(cx);
            }
        }
        for call in std::mem::take(&mut self.early_calls) {
            self.handle_call(call, cx);
        }
        self.saver.hold_answers(cx);
        self.reads = context.reads;
        context.actions
    }

    /// Returns when an [`Event::Deadline`] is due, on the steady clock. At rest there is none.
    pub fn next_deadline(&self) -> Option<f64> {
        let lookups = self.pending_sets.choices().filter_map(|choice| Some(choice.lookup()?.gives_up_at));
        let of_calls = lookups.chain(self.waiting_calls.deadlines());
        let all = of_calls.chain(self.reads.deadlines()).chain(self.scenes.deadlines()).chain(self.saver.deadline());
        all.filter(|&at| at > self.reconciled_at).reduce(f64::min)
    }

    /// Drops the calls that still wait, so that the bus can close. Returns the state if it may not be on the disk.
    pub fn shut_down(self) -> Option<State> {
        self.saver.shut_down()
    }

    fn emit_timeline_event(&self, scene: SceneId, event: TimelineEvent, cx: &mut Context) {
        if let Some((scene, outputs)) = self.name_and_outputs(scene) {
            cx.emit(Signal::Timeline { scene, outputs, event });
        }
    }

    /// Returns `None` for a scene that is on no output.
    fn name_and_outputs(&self, scene: SceneId) -> Option<(String, Vec<String>)> {
        let showing = self.published.plan.outputs.iter().filter(|(_, plan)| plan.scene == scene);
        let outputs: Vec<_> = showing.map(|(connector, _)| connector.clone()).collect();
        Some((self.assignments.get(outputs.first()?)?.scene.name.clone(), outputs))
    }

    fn snapshot(&self) -> Snapshot<'_> {
        Snapshot {
            preferences: &self.preferences,
            outputs: &self.outputs,
            scenes: &self.scenes,
            assignments: &self.assignments,
        }
    }
}
