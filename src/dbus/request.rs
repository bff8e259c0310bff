//! The calls that the bus thread passes to the daemon, and the daemon's answers.

use std::path::PathBuf;

use serde_json::Value;
use walld_base::options::{Adjustment, Fit, TransitionSetting};
use walld_runtime::player::AnimationCommand;

use super::error::Error;
use super::info::{FolderInfo, LogEntry, PlaylistInfo, PropertyInfo, SceneAnimation, Status};
use crate::library::Listing;
use crate::playlist::{Direction, PlaylistOptions};
use crate::power::PauseMode;
use crate::state::SavedPlaylist;

/// The reason of a pause that names none.
pub const USER_REASON: &str = "user";

/// One method call, on its way to the daemon.
pub struct Call {
    /// Connectors, descriptions or globs. An empty list means every output.
    pub outputs: Vec<String>,
    pub request: Request,
    pub reply: Reply,
}

pub enum Request {
    Set {
        target: SetTarget,
        options: SetOptions,
    },
    /// Sets the wallpaper that each output showed before.
    Back,
    /// Changes the framing and colour of what is on show. A reset comes before the changes.
    Adjust {
        framing: FramingOptions,
        resets: bool,
    },
    Fps(f64),
    /// Steps the playlists of the outputs.
    Step(Direction),
    List,
    Playlists,
    Folders,
    EditCollection(CollectionEdit),
    Status,
    Log,
    /// Pauses or stops the outputs, or with no mode lifts the pause that has this reason.
    Pause {
        reason: String,
        mode: Option<PauseMode>,
    },
    Toggle {
        reason: String,
    },
    Speed {
        value: f64,
        relative: bool,
    },
    Volume {
        value: i32,
        relative: bool,
    },
    Mute(bool),
    /// Lists the properties of the named scene, or else of the scenes that the outputs show.
    Properties {
        scene: Option<String>,
    },
    EditProperty {
        key: String,
        edit: PropertyEdit,
    },
    /// Forgets the chosen value of one property, or with no key those of all.
    ResetProperties {
        key: Option<String>,
    },
    Animations,
    Animate {
        name: String,
        call: AnimationCommand,
    },
    Screenshot {
        path: PathBuf,
    },
    Reload,
    Reset,
    Quit,
}

/// What a `Set` asks for, as the caller spelt it.
pub enum SetTarget {
    Scene(String),
    Playlist(String),
    /// One scene of a folder or a playlist, or with an empty name of the library.
    Random(String),
}

pub enum CollectionEdit {
    SetFavourite { scene: String, is_favourite: bool },
    SavePlaylist(String, SavedPlaylist),
    DeletePlaylist(String),
    AddFolder(PathBuf),
    RemoveFolder(PathBuf),
}

pub enum PropertyEdit {
    Set(Value),
    Step(f64),
}

#[derive(Debug, Clone, Default)]
pub struct FramingOptions {
    pub fit: Option<Fit>,
    pub adjustments: Vec<Adjustment>,
}

impl FramingOptions {
    pub fn is_empty(&self) -> bool {
        self.fit.is_none() && self.adjustments.is_empty()
    }

    /// Returns whether this has every key that `other` has.
    pub fn covers(&self, other: &Self) -> bool {
        let has = |wanted: &Adjustment| self.adjustments.iter().any(|own| own.name() == wanted.name());
        (self.fit.is_some() || other.fit.is_none()) && other.adjustments.iter().all(has)
    }
}

#[derive(Debug, Default)]
pub struct SetOptions {
    pub framing: FramingOptions,
    pub span: Option<bool>,
    pub transition: Vec<TransitionSetting>,
    pub playlist: PlaylistOptions,
    /// Whether the call returns to an earlier wallpaper, and so does not add the current one to those.
    pub goes_back: bool,
    /// The folder that a relative path starts in.
    pub folder: Option<PathBuf>,
}

/// The value that a call returns.
#[derive(Debug)]
pub enum Response {
    /// The call succeeded, and returns nothing.
    Done,
    Status(Status),
    Scenes(Vec<Listing>),
    Playlists(Vec<PlaylistInfo>),
    Folders(Vec<FolderInfo>),
    Properties(Vec<PropertyInfo>),
    Animations(Vec<SceneAnimation>),
    Log(Vec<LogEntry>),
}

impl From<()> for Response {
    fn from((): ()) -> Self {
        Self::Done
    }
}

/// Answers a call, from any thread and at any time. Of several answers by its clones, the first counts.
#[derive(Debug, Clone)]
pub struct Reply(async_channel::Sender<Result<Response, Error>>);

impl Reply {
    /// Returns a reply, and the receiver on which its answer arrives. The receiver closes if no answer is sent.
    pub fn channel() -> (Self, async_channel::Receiver<Result<Response, Error>>) {
        let (sender, receiver) = async_channel::bounded(1);
        (Self(sender), receiver)
    }

    pub fn send(self, answer: Result<impl Into<Response>, Error>) {
        self.0.try_send(answer.map(Into::into)).ok();
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.0.same_channel(&other.0)
    }

    pub fn fail(self, error: Error) {
        self.0.try_send(Err(error)).ok();
    }
}
