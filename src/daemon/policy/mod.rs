//! The daemon's decisions: from the config, the user's choices and the desktop to a plan for the render loop.
//!
//! [`Policy::update`] takes one event and returns the actions that follow from it. It reads no clock and starts no
//! thread. Whatever it must know in the middle of a decision, it asks of a [`System`].

mod assignments;
mod context;
mod crash_marker;
mod messages;
mod on_change;
mod outputs;
mod pauses;
mod pending_sets;
mod plan;
mod playlists;
mod preferences;
mod properties;
mod reconcile;
mod requests;
mod scenes;
mod snapshot;
mod status;

use std::collections::BTreeSet;

use assignments::Assignments;
use context::Context;
pub use context::{Now, System, WatchTarget};
pub use crash_marker::CrashMarker;
pub use messages::{Action, Event, LoadRequest, LoadResult, OnChangeCommand, RenderRequest};
use on_change::OnChange;
use outputs::Outputs;
use pending_sets::PendingSets;
use playlists::Playlists;
use preferences::Preferences;
use reconcile::Published;
use scenes::SceneStore;
use snapshot::Snapshot;
use walld_display::Output;
use walld_runtime::player::TimelineEvent;

use crate::dbus::{Reply, Signal};
use crate::render_loop::{self, SceneId};
use crate::state::State;

/// This file handles events, `requests` handles calls, and `reconcile` derives all that follows from either. Every
/// other file holds one of the fields, or a function of a [`Snapshot`].
pub struct Policy {
    preferences: Preferences,
    outputs: Outputs,
    scenes: SceneStore,
    assignments: Assignments,
    playlists: Playlists,
    pending_sets: PendingSets,
    /// The `Reload` calls that wait for the scenes to load again.
    pending_reloads: Vec<Reply>,
    on_change: OnChange,
    published: Published,
}

impl Policy {
    /// The first event must be [`Event::FilesChanged`], which reads the config and the library.
    pub fn new(saved_state: State, crashed_scenes: BTreeSet<String>, outputs: Vec<Output>) -> Self {
        let mut preferences = Preferences::new(saved_state.clone());
        preferences.quarantine(crashed_scenes);
        Self {
            preferences,
            outputs: Outputs::new(outputs),
            scenes: SceneStore::default(),
            assignments: Assignments::default(),
            playlists: Playlists::default(),
            pending_sets: PendingSets::default(),
            pending_reloads: Vec::new(),
            on_change: OnChange::default(),
            published: Published::new(saved_state),
        }
    }

    /// Returns the actions that follow from an event. They must be carried out in order.
    pub fn update(&mut self, event: Event, now: Now, system: &mut dyn System) -> Vec<Action> {
        let mut context = Context::new(now, system);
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
            Event::RenderLoop(render_loop::Event::ReportChanged) => self.sync_with_report(cx),
            Event::RenderLoop(render_loop::Event::Timeline(scene, event)) => self.emit_timeline_event(scene, event, cx),
            Event::LoadFinished(result) => {
                self.scenes.finish_load(result, cx);
                self.reconcile(cx);
            }
            Event::FilesChanged => {
                self.read_files(cx);
                self.reconcile(cx);
            }
            Event::WallTimer => self.reconcile(cx),
            Event::OnChangeFinished(result) => {
                self.on_change.finish(result);
                self.sync_with_report(cx);
            }
            Event::StateSaved(result) => {
                self.preferences.save_error = result.err();
                self.publish_status(&cx.system.render_report(), cx);
            }
        }
        context.into_actions()
    }

    /// Drops the calls that still wait, so that the bus can close. Returns the state if its last save failed.
    pub fn shut_down(&mut self) -> Option<&State> {
        self.pending_sets = PendingSets::default();
        self.preferences.save_error.as_ref().map(|_| &self.preferences.state)
    }

    /// Reads the config and the library, and notes which scenes were edited.
    fn read_files(&mut self, cx: &mut Context) {
        let (config, config_files) = cx.system.read_config();
        self.preferences.config_error = config.as_ref().err().cloned();
        // A config that cannot be read changes nothing, so it drops no choice.
        if let Ok(config) = config {
            cx.push(Action::ChooseGpu(config.gpu.clone()));
            self.on_change.compare_configs(&self.preferences.config, &config);
            self.preferences.replace_config(config);
        }
        // The watches come before the scans, so that nothing which is written from here on is missed.
        cx.system.watch(WatchTarget::Config(&config_files));
        cx.system.watch(WatchTarget::Library(&self.preferences.config));
        self.watch_scenes(cx);
        self.preferences.scan_library(cx);
        self.scenes.detect_edits(cx.system);
        self.playlists.forget_contents();
    }

    fn watch_scenes(&self, cx: &mut Context) {
        let scenes = self.scenes.paths().collect();
        cx.system.watch(WatchTarget::Scenes { scenes, playlist_folders: self.playlists.empty_folders() });
    }

    fn emit_timeline_event(&self, scene: SceneId, event: TimelineEvent, cx: &mut Context) {
        let showing = self.published.plan.outputs.iter().filter(|(_, plan)| plan.scene == scene);
        let outputs: Vec<_> = showing.map(|(connector, _)| connector.clone()).collect();
        if let Some(assignment) = outputs.first().and_then(|connector| self.assignments.get(connector)) {
            cx.emit(Signal::Timeline { scene: assignment.scene.name.clone(), outputs, event });
        }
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
