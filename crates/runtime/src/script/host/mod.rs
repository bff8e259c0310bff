//! The API that scripts see, independent of any language: objects with fields and methods, looked up by name.
//!
//! The host never holds a script's function. It knows a timer or a tween only by its [`TaskId`], and the binding of
//! each language keeps the function that belongs to that id.

mod fields;
mod log;
mod matrix;
mod methods;
mod object;
mod properties;
mod slots;
mod storage;
mod strays;
mod stubs;
mod tasks;
mod transform;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;
pub use matrix::MatrixMembers;
pub use methods::Arguments;
pub use object::Object;
pub use storage::{Storage, clear_screen_storage, save_all_storage, watch_storage_errors};
pub use tasks::{DueTask, TaskId, Tasks, TweenSpec};
pub use value::{AXES, MAT3_LEN, MAT4_LEN, MAX_DATA_DEPTH, MAX_DATA_SIZE, Value, data_limit_message};
use walld_base::diagnostic::Diagnostic;
use walld_scene::{RuntimeImporter, SceneState};

/// An index into the scene's script bindings.
pub type ScriptId = usize;

/// The error is a message for the script's author.
pub type HostResult<T> = Result<T, String>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Language {
    Lua,
    SceneScript,
}

#[derive(Default)]
pub struct Host {
    /// The real state is swapped in while scripts run. At other times this is an empty placeholder.
    pub state: SceneState,
    pub importer: RuntimeImporter,
    /// The script whose code is running.
    pub current_script: ScriptId,
    /// The value of `engine.frametime`.
    pub frametime: f64,
    /// The size of the screen, in pixels.
    pub screen_size: Vec2,
    pub pointer: PointerState,
    /// Whether any script has read a field of `input`.
    pub has_read_input: bool,
    /// Whether any script has read the size or the shape of the screen.
    pub has_read_screen_size: bool,
    /// The scripts that have read the date or the time of day.
    pub clock_readers: BTreeSet<ScriptId>,
    pub time_reads: TimeReads,
    /// What the scripts have printed since this was last emptied.
    pub printed: Vec<String>,
    pub tasks: Tasks,
    /// The scripts that have registered audio buffers.
    pub audio_scripts: BTreeSet<ScriptId>,
    /// The id of the Workshop item that a script came from, if it names one.
    pub workshop_ids: BTreeMap<ScriptId, String>,
    /// The scripts of new layers. They start when the current call returns.
    pub pending_start: Vec<ScriptId>,
    /// The layers to destroy once this tick's updates have run.
    pub pending_destroy: BTreeSet<usize>,
    storage: Storage,
    log_limiter: log::RateLimiter,
}

/// What scripts have learnt of the time since the runner last reset this.
#[derive(Debug, Clone, Copy, Default)]
pub struct TimeReads {
    /// The second that the wall clock showed when it was first read.
    pub wall_second: Option<i64>,
    pub has_read_scene_time: bool,
}

/// The pointer as scripts see it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PointerState {
    /// The position in scene units, with y up.
    pub scene_position: Vec2,
    /// The position in pixels from the top left.
    pub screen_position: Vec2,
    pub is_down: bool,
}

impl Host {
    pub fn new(importer: RuntimeImporter, storage: Storage) -> Self {
        Self { importer, storage, ..Self::default() }
    }

    /// Returns a value that changes whenever a script changes the scene or starts a task.
    pub fn revision(&self) -> (u64, TaskId) {
        (self.state.revision(), self.tasks.last_id())
    }

    pub fn language_of(&self, script: ScriptId) -> Language {
        if self.state.scene.scripts[script].scene_script.is_some() { Language::SceneScript } else { Language::Lua }
    }

    /// Returns the milliseconds since 1970 to the running script.
    pub fn read_wall_clock(&mut self) -> i64 {
        let now = self.state.wall_clock.now();
        self.clock_readers.insert(self.current_script);
        self.time_reads.wall_second.get_or_insert(now.as_second());
        now.as_millisecond()
    }

    pub fn add_hint(&mut self, hint: Diagnostic) {
        self.importer.add_hint(&mut self.state, hint);
    }

    fn read_screen_size(&mut self) -> Vec2 {
        self.has_read_screen_size = true;
        self.screen_size
    }

    /// Returns the name by which messages refer to the running script.
    pub fn current_script_name(&self) -> &str {
        &self.state.scene.scripts[self.current_script].name
    }

    /// Returns the running script's `thisLayer` and `thisObject`.
    pub fn this_layer_and_object(&self) -> (Value, Value) {
        let scene = &self.state.scene;
        let node = scene.slot_infos[scene.scripts[self.current_script].slot].node;
        let this_layer = scene.nodes[node].layer.map(|layer| Object::Node(scene.layers[layer].node));
        (this_layer.into(), Value::Object(Object::Node(node)))
    }

    /// Returns the running script's unit of angle, in radians. SceneScript uses degrees.
    fn angle_unit(&self) -> f64 {
        match self.language_of(self.current_script) {
            Language::Lua => 1.0,
            Language::SceneScript => 1_f64.to_radians(),
        }
    }

    /// Resolves a path that the running script gives.
    /// A script from the Workshop finds its own files first, in a folder named after its item.
    fn asset_path(&self, path: &str) -> String {
        if let Some(id) = self.workshop_ids.get(&self.current_script)
            && let Some((folder, name)) = path.split_once('/')
        {
            let workshop_path = format!("{folder}/workshop/{id}/{name}");
            if matches!(self.importer.package().find(&workshop_path), Ok(Some(_))) {
                return workshop_path;
            }
        }
        path.into()
    }
}
