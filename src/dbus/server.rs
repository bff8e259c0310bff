//! The thread that holds the daemon's connection to the bus, and emits its signals.

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use calloop::channel::Sender;
use futures_lite::FutureExt;
use walld_runtime::player::TimelineEvent;
use zbus::object_server::SignalEmitter;
use zbus::{Connection, as_variant, fdo};

use super::dicts::StatusDict;
use super::info::{LogEntry, Status};
use super::interface::Interface;
use super::request::Call;
use super::variant::replace_nul;
use super::{BUS_NAME, NO_BUS_MESSAGE, OBJECT_PATH};

/// A scene that fires events faster than the bus takes them loses those beyond this many.
const MAX_QUEUED_SIGNALS: usize = 1024;
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// A signal for the server to emit.
#[derive(Debug, Clone)]
pub enum Signal {
    Status(Status),
    SceneChanged { output: String, scene: String },
    LibraryChanged,
    CollectionChanged,
    UserPropertiesChanged,
    Timeline { scene: String, outputs: Vec<String>, event: TimelineEvent },
    Problem(String),
    Logged(LogEntry),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "walld is already running on this session bus. Control it with wallctl, or end it with `wallctl quit`. A second \
     compositor needs a bus of its own, which `dbus-run-session` gives it"
)]
pub struct AlreadyRunning;

pub struct Server {
    signals: async_channel::Sender<Signal>,
    /// Delivers the result of connecting, and closes when the thread ends.
    thread_status: mpsc::Receiver<Result<()>>,
}

impl Server {
    /// Starts the thread, and returns once walld owns its name. `daemon` is closed if the bus goes away.
    pub fn start(daemon: Sender<Call>) -> Result<Self> {
        let (signals, queued_signals) = async_channel::bounded(MAX_QUEUED_SIGNALS);
        let (status_sender, thread_status) = mpsc::channel();
        let serve = async move {
            match connect(daemon).await {
                Ok(connection) => {
                    status_sender.send(Ok(())).ok();
                    emit_all(&queued_signals, &connection).or(connection.closed()).await;
                    connection.object_server().remove::<Interface, _>(OBJECT_PATH).await.ok();
                    // This waits for the replies that are on their way, such as the one to `Quit`.
                    connection.graceful_shutdown().await;
                }
                Err(error) => {
                    status_sender.send(Err(error)).ok();
                }
            }
        };
        std::thread::Builder::new().name("bus".into()).spawn(move || zbus::block_on(serve))?;
        thread_status.recv().context("the bus thread crashed")??;
        Ok(Self { signals, thread_status })
    }

    /// Queues a signal, and never blocks.
    pub fn emit(&self, signal: Signal) {
        self.signals.try_send(signal).ok();
    }

    /// Gives the thread a moment to send what is queued.
    pub fn stop(self) {
        drop(self.signals);
        self.thread_status.recv_timeout(SHUTDOWN_TIMEOUT).ok();
    }
}

async fn connect(daemon: Sender<Call>) -> Result<Connection> {
    let builder = zbus::connection::Builder::session().serve_at(OBJECT_PATH, Interface { daemon });
    match builder.name(BUS_NAME).allow_name_replacements(false).replace_existing_names(false).build().await {
        Err(zbus::Error::NameTaken) => Err(AlreadyRunning.into()),
        connection => connection.context(NO_BUS_MESSAGE),
    }
}

async fn emit_all(signals: &async_channel::Receiver<Signal>, connection: &Connection) {
    while let Ok(signal) = signals.recv().await {
        if let Err(error) = emit(connection, signal).await {
            tracing::warn!("cannot send a signal: {error}");
        }
    }
}

async fn emit(connection: &Connection, signal: Signal) -> zbus::Result<()> {
    let emitter = &SignalEmitter::new(connection, OBJECT_PATH)?;
    match signal {
        Signal::Status(status) => {
            let status = as_variant::to_owned_variant(&StatusDict::from(status))?;
            let changed = HashMap::from([("Status", status.into())]);
            fdo::Properties::properties_changed(emitter, BUS_NAME.try_into()?, changed, Default::default()).await
        }
        Signal::SceneChanged { output, scene } => Interface::scene_changed(emitter, output, replace_nul(&scene)).await,
        Signal::Logged(entry) => Interface::logged(emitter, entry.into()).await,
        Signal::LibraryChanged => Interface::library_changed(emitter).await,
        Signal::CollectionChanged => Interface::collection_changed(emitter).await,
        Signal::UserPropertiesChanged => Interface::user_properties_changed(emitter).await,
        Signal::Timeline { scene, outputs, event } => {
            Interface::timeline_event(emitter, replace_nul(&scene), outputs, event.into()).await
        }
        Signal::Problem(message) => Interface::problem(emitter, replace_nul(&message)).await,
    }
}
