//! What goes into the policy, and what comes out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use glam::{UVec2, Vec2};
use jiff::Timestamp;
use walld_render::SceneResources;
use walld_runtime::player::{AnimationCommand, SceneInstance};
use walld_runtime::script::ScriptEnvironment;
use walld_scene::ImportOptions;

use super::crash_marker::Suspects;
use crate::daemon::files::{Read, ReadResult, Subject, Watch};
use crate::dbus::{Call, Error, Reply, Response, Signal};
use crate::desktop::DesktopEvent;
use crate::library::{Fingerprint, Location};
use crate::render_loop::{self, LoadedScene, OutputPlan, Plan, SceneId};
use crate::state::State;

pub enum Event {
    /// Carries the reply to the `Reset`, and whether there was anything to clear.
    StorageCleared(Reply, Result<bool, String>),
    Call(Call),
    RenderLoop(render_loop::Event),
    Desktop(DesktopEvent),
    /// Watched files have changed, and have been left alone for a moment.
    FilesChanged(BTreeSet<Subject>),
    ReadFinished(Box<ReadResult>),
    /// The policy's next deadline has come.
    Deadline,
    /// The time of [`Action::SetWallTimer`] has come, or the wall clock was set.
    WallTimer,
    LoadFinished(LoadResult),
    OnChangeFinished(anyhow::Result<()>),
    FrameSaved(anyhow::Result<()>),
    /// The error is a message for the user.
    StateSaved(Result<(), String>),
    /// The complete list of the scenes' storage that cannot be saved.
    StorageErrors(Vec<String>),
}

pub enum Action {
    Reply(Reply, Result<Response, Error>),
    Emit(Signal),
    /// `new_scenes` are the scenes that no earlier plan has named.
    SendPlan {
        plan: Plan,
        new_scenes: Vec<LoadedScene>,
    },
    /// Passes on a call that only the render thread can answer.
    Forward(Reply, RenderRequest),
    /// Sets the part of a GPU's name that the config asks for.
    ChooseGpu(Option<String>),
    /// Must be answered with [`Event::LoadFinished`].
    Load(LoadRequest),
    /// Must be answered with [`Event::ReadFinished`].
    Read(Read),
    /// Drops what is left of a scene. That can run scripts, and wait for a disk or a driver.
    Discard(Box<dyn Send>),
    /// Must be answered with [`Event::OnChangeFinished`].
    RunOnChange(Box<OnChangeCommand>),
    /// Must be answered with [`Event::FrameSaved`].
    SaveFrame(PathBuf, Box<FrameRequest>),
    /// Must be answered with [`Event::StateSaved`].
    SaveState(Box<State>),
    /// Clears what scripts have stored for the screen. Must be answered with [`Event::StorageCleared`].
    ClearStorage(Reply),
    SetSuspects(Suspects),
    /// Replaces the time of the next [`Event::WallTimer`].
    SetWallTimer(Option<Timestamp>),
    Quit,
}

/// A call about the scenes that are playing.
pub enum RenderRequest {
    /// `scenes` gives the name of each scene.
    ListAnimations {
        scenes: BTreeMap<SceneId, String>,
    },
    Animate {
        scenes: Vec<SceneId>,
        name: String,
        call: AnimationCommand,
    },
    Screenshot {
        output: String,
        path: PathBuf,
    },
}

pub struct LoadRequest {
    pub id: SceneId,
    pub location: Location,
    pub options: ImportOptions,
    pub environment: ScriptEnvironment,
    /// Where the first release kept the scene's storage, if that was another place.
    pub first_release_storage: Option<PathBuf>,
    /// Whether an earlier load is on show, which stays if the scripts of this one fail at once.
    pub is_reload: bool,
}

pub struct LoadResult {
    pub id: SceneId,
    pub result: anyhow::Result<Box<(SceneInstance, SceneResources)>>,
    pub screen_size: UVec2,
    /// The scene's files before the load, and the watch that has been on them since.
    pub fingerprint: Fingerprint,
    pub watch: Watch,
}

/// One run of the config's `on_change`.
pub struct OnChangeCommand {
    /// The program and its arguments, with their placeholders not yet filled in.
    pub words: Vec<String>,
    /// The name of the scene.
    pub scene: String,
    pub title: String,
    /// This is empty for a colour or a bundled scene.
    pub path: String,
    /// The connector of the output.
    pub output: String,
    pub frame: FrameRequest,
}

/// All that it takes to draw the wallpaper of an output as it looks once it has settled.
pub struct FrameRequest {
    /// The scene to load afresh. This is `None` for a picture or a colour, which is on screen as it will stay.
    pub scene: Option<(Location, ImportOptions)>,
    pub scene_size: Option<Vec2>,
    pub output_size: UVec2,
    pub plan: OutputPlan,
}
