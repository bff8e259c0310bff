//! What is said on the bus, apart from how it is encoded.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use walld_base::options::{Fit, TransitionKind};
use walld_runtime::player::{AnimationCall, AnimationInfo, TimelineEvent};

use crate::library::Listing;
use crate::playlist::Direction;
use crate::power::PauseMode;
use crate::state::Origin;

pub const BUS_NAME: &str = "org.walld.Daemon1";
pub const OBJECT_PATH: &str = "/org/walld/Daemon1";
/// The reason of a pause that names none.
pub const USER_REASON: &str = "user";

#[derive(Debug, zbus::DBusError)]
#[zbus(prefix = "org.walld.Daemon1.Error")]
pub enum Error {
    UnknownScene(String),
    AmbiguousScene(String),
    /// Or it is empty.
    UnknownPlaylist(String),
    UnknownOutput(String),
    UnknownAnimation(String),
    UnknownProperty(String),
    InvalidArgument(String),
    LoadFailed(String),
    /// A later `Set` came before this one's scene had loaded.
    Superseded(String),
    Failed(String),
}

/// One method call, on its way to the daemon.
pub struct Call {
    /// Names, descriptions or globs. None means every output.
    pub outputs: Vec<String>,
    pub request: Request,
    pub reply: Reply,
}

pub enum Request {
    Set {
        wish: SetTarget,
        options: SetOptions,
    },
    Step(Direction),
    List,
    Status,
    Pause {
        reason: String,
        hold: Option<PauseMode>,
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
    /// Of the scenes on show, unless one is named.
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
        call: AnimationCall,
    },
    Screenshot {
        path: PathBuf,
    },
    Reload,
    Reset,
    Quit,
}

pub enum SetTarget {
    Scene(String),
    Playlist(String),
}

#[derive(Debug, Default)]
pub struct SetOptions {
    pub fit: Option<Fit>,
    pub span: Option<bool>,
    pub transition: Option<TransitionKind>,
    /// Where a relative path starts.
    pub folder: Option<PathBuf>,
}

/// The value that a call returns.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Response {
    /// The call succeeded, and returns nothing.
    Done,
    Status(Status),
    Scenes(Vec<Listing>),
    Properties(Vec<PropertyInfo>),
    Animations(Vec<SceneAnimation>),
}

impl From<()> for Response {
    fn from((): ()) -> Self {
        Self::Done
    }
}

impl From<Status> for Response {
    fn from(status: Status) -> Self {
        Self::Status(status)
    }
}

impl From<Vec<Listing>> for Response {
    fn from(scenes: Vec<Listing>) -> Self {
        Self::Scenes(scenes)
    }
}

impl From<Vec<PropertyInfo>> for Response {
    fn from(properties: Vec<PropertyInfo>) -> Self {
        Self::Properties(properties)
    }
}

impl From<Vec<SceneAnimation>> for Response {
    fn from(animations: Vec<SceneAnimation>) -> Self {
        Self::Animations(animations)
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

    pub fn send(self, answer: Result<impl Serialize, Error>) {
        let convert = |value| serde_json::to_value(value).and_then(serde_json::from_value);
        let response = answer.and_then(|value| convert(value).map_err(|error| Error::Failed(error.to_string())));
        self.0.try_send(response).ok();
    }

    pub fn fail(self, error: Error) {
        self.send(Err::<(), _>(error));
    }
}

#[derive(Debug, Clone)]
pub enum Signal {
    Status(Status),
    SceneChanged { output: String, scene: String },
    LibraryChanged,
    Timeline { scene: String, outputs: Vec<String>, event: TimelineEvent },
    Problem(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub gpu: Option<String>,
    pub volume: u32,
    pub muted: bool,
    pub outputs: Vec<OutputStatus>,
    /// What is wrong with the config, the saved state, a playlist, `on_change` or the audio server.
    pub errors: Vec<String>,
}

/// For when walld is not running.
impl Default for Status {
    fn default() -> Self {
        Self { gpu: None, volume: 0, muted: true, outputs: Vec::new(), errors: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OutputStatus {
    pub name: String,
    pub description: String,
    /// `None` until the first scene has loaded.
    pub scene: Option<String>,
    pub path: Option<String>,
    pub source: Origin,
    pub playlist: Option<String>,
    pub fit: Fit,
    pub span: bool,
    pub state: Activity,
    pub reasons: Vec<String>,
    pub time: f64,
    pub speed: f64,
    pub frames: u64,
    pub gaps: Vec<String>,
    pub errors: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    Playing,
    Still,
    Paused,
    Hidden,
    Parked,
    Stopped,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SceneAnimation {
    pub scene: String,
    #[serde(flatten)]
    pub animation: AnimationInfo,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PropertyInfo {
    pub scene: String,
    pub key: String,
    pub label: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// `None` for a caption.
    pub value: Option<Value>,
    pub default: Option<Value>,
    /// False when its condition hides it.
    pub shown: bool,
    /// What it takes, in words.
    pub accepts: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    pub options: Vec<PropertyOption>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PropertyOption {
    pub label: String,
    pub value: Value,
}
