//! The client's connection to the daemon, which turns answers and signals into plain types.

use std::time::Duration;

use anyhow::Context;
use futures_lite::{FutureExt, Stream, StreamExt};
use serde::Serialize;
use walld_runtime::player::TimelineEvent;
use zbus::fdo::DBusProxy;
use zbus::message::Type;
use zbus::{Connection, MatchRule, Message, MessageStream};

use super::dicts::convert_all;
use super::error::CallError;
use super::helpers::{has_owner, sleep};
use super::info::{FolderInfo, LogEntry, PlaylistInfo, PropertyInfo, SceneAnimation, Status};
use super::proxy::{self, DaemonProxy, StatusPropertyProxy};
use super::{BUS_NAME, NO_BUS_MESSAGE, OBJECT_PATH};
use crate::library::Listing;

/// The daemon answers a request for its status in milliseconds, whatever else it is doing.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
const PROBE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Client {
    /// Makes the calls that return nothing. The others have a method on the client.
    pub daemon: DaemonProxy<'static>,
    status_property: StatusPropertyProxy<'static>,
}

/// A signal as a client receives it. `wallctl watch` prints this type, so its names and their order are fixed.
#[derive(Serialize)]
#[serde(tag = "signal")]
pub enum ReceivedSignal {
    /// The daemon has taken its name on the bus.
    Started,
    /// The daemon has left the bus.
    Stopped,
    StatusChanged {
        status: Status,
    },
    SceneChanged {
        output: String,
        scene: String,
    },
    TimelineEvent {
        scene: String,
        outputs: Vec<String>,
        object: Option<i64>,
        name: String,
        frame: f64,
        animation: String,
    },
    Problem {
        message: String,
    },
    Logged(LogEntry),
    LibraryChanged,
    CollectionChanged,
    UserPropertiesChanged,
    /// A signal that a later version of the daemon added.
    #[serde(untagged)]
    Other {
        signal: String,
    },
}

impl Client {
    /// Connects to the session bus. This succeeds whether or not the daemon is running.
    pub async fn connect() -> anyhow::Result<Self> {
        let connection = or_timeout(Connection::session()).await.context(NO_BUS_MESSAGE)?.context(NO_BUS_MESSAGE)?;
        Ok(Self {
            daemon: DaemonProxy::new(&connection).await?,
            status_property: StatusPropertyProxy::new(&connection).await?,
        })
    }

    pub fn connection(&self) -> &Connection {
        self.daemon.inner().connection()
    }

    pub async fn is_daemon_running(&self) -> bool {
        has_owner(self.connection(), BUS_NAME).await
    }

    pub async fn status(&self) -> Result<Status, CallError> {
        let answer = or_timeout(self.status_property.get(BUS_NAME, "Status")).await;
        Ok(answer.ok_or(CallError::Unresponsive(ANSWER_TIMEOUT.as_secs()))??.0.into())
    }

    /// Runs `calls` for as long as the daemon still answers requests for its status. So a load may take any time, but a
    /// daemon that hangs is given up on.
    pub async fn while_responsive<T, E: From<CallError>>(
        &self,
        calls: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let probe = async {
            loop {
                sleep(PROBE_INTERVAL).await;
                if let Err(error @ CallError::Unresponsive(_)) = self.status().await {
                    return Err(error.into());
                }
            }
        };
        calls.or(probe).await
    }

    pub async fn scenes(&self) -> Result<Vec<Listing>, CallError> {
        self.daemon.list().await.map(convert_all)
    }

    pub async fn playlists(&self) -> Result<Vec<PlaylistInfo>, CallError> {
        self.daemon.list_playlists().await.map(convert_all)
    }

    pub async fn folders(&self) -> Result<Vec<FolderInfo>, CallError> {
        self.daemon.list_folders().await.map(convert_all)
    }

    /// Lists the properties of `scene`, or if that is empty of the scenes that the outputs show.
    pub async fn properties(&self, outputs: &[String], scene: &str) -> Result<Vec<PropertyInfo>, CallError> {
        self.daemon.list_properties(outputs, scene).await.map(convert_all)
    }

    pub async fn animations(&self, outputs: &[String]) -> Result<Vec<SceneAnimation>, CallError> {
        self.daemon.list_animations(outputs).await.map(convert_all)
    }

    pub async fn log(&self) -> Result<Vec<LogEntry>, CallError> {
        self.daemon.log().await.map(convert_all)
    }

    /// Returns whether the bus can start the daemon, as it can wherever the service is installed too.
    pub async fn is_service_installed(&self) -> bool {
        let names = async { DBusProxy::new(self.connection()).await.ok()?.list_activatable_names().await.ok() };
        or_timeout(names).await.flatten().is_some_and(|names| names.iter().any(|name| name.as_str() == BUS_NAME))
    }

    /// Subscribes to every signal of the daemon. The stream outlasts the daemon's restarts, and ends with the bus.
    pub async fn signals(&self) -> zbus::Result<impl Stream<Item = ReceivedSignal> + use<>> {
        let proxy = self.daemon.inner();
        // A proxy's stream covers one interface. One rule for both keeps the signals in the order they were sent.
        let rule = MatchRule::builder().msg_type(Type::Signal).sender(BUS_NAME).path(OBJECT_PATH).build()?;
        let messages = MessageStream::for_match_rule(rule, proxy.connection(), None).await?;
        let signals = messages.map_while(Result::ok).filter_map(decode);
        let owners = proxy.receive_owner_changed().await?;
        Ok(signals.or(owners.map(|owner| owner.map_or(ReceivedSignal::Stopped, |_| ReceivedSignal::Started))))
    }
}

async fn or_timeout<T>(answer: impl Future<Output = T>) -> Option<T> {
    let timeout = async {
        sleep(ANSWER_TIMEOUT).await;
        None
    };
    async { Some(answer.await) }.or(timeout).await
}

/// Returns `None` for a signal whose arguments have other types than the interface gives.
fn decode(message: Message) -> Option<ReceivedSignal> {
    let name = message.header().member()?.to_string();
    Some(match name.as_str() {
        "PropertiesChanged" => {
            let status = proxy::PropertiesChanged::from_message(message)?.args().ok()?.changed.status?;
            ReceivedSignal::StatusChanged { status: status.into() }
        }
        "SceneChanged" => {
            let signal = proxy::SceneChanged::from_message(message)?;
            let args = signal.args().ok()?;
            ReceivedSignal::SceneChanged { output: args.output, scene: args.scene }
        }
        "TimelineEvent" => {
            let signal = proxy::TimelineEvent::from_message(message)?;
            let args = signal.args().ok()?;
            let event = TimelineEvent::from(args.event);
            ReceivedSignal::TimelineEvent {
                scene: args.scene,
                outputs: args.outputs,
                object: event.object,
                name: event.name,
                frame: event.frame.into(),
                animation: event.animation,
            }
        }
        "Logged" => ReceivedSignal::Logged(proxy::Logged::from_message(message)?.args().ok()?.entry.into()),
        "Problem" => ReceivedSignal::Problem { message: proxy::Problem::from_message(message)?.args().ok()?.message },
        "LibraryChanged" => ReceivedSignal::LibraryChanged,
        "CollectionChanged" => ReceivedSignal::CollectionChanged,
        "UserPropertiesChanged" => ReceivedSignal::UserPropertiesChanged,
        _ => ReceivedSignal::Other { signal: name },
    })
}
