//! The calls that the bus thread passes to the daemon, and the daemon's answers.

use std::path::PathBuf;

use serde_json::Value;
use walld_base::options::{Fit, TransitionKind};
use walld_runtime::player::AnimationCommand;

use super::error::Error;
use super::info::{LogEntry, PropertyInfo, SceneAnimation, Status};
use crate::library::Listing;
use crate::playlist::Direction;
use crate::power::PauseMode;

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
    /// Steps the playlists of the outputs.
    Step(Direction),
    List,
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
    SetProperty {
        key: String,
        value: Value,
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
}

#[derive(Debug, Default)]
pub struct SetOptions {
    pub fit: Option<Fit>,
    pub span: Option<bool>,
    pub transition: Option<TransitionKind>,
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

    pub fn fail(self, error: Error) {
        self.0.try_send(Err(error)).ok();
    }
}
