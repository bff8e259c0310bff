//! The thread that holds the daemon's connection to the bus.

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use calloop::channel::Sender;
use futures_lite::FutureExt;
use serde_json::json;
use zbus::object_server::SignalEmitter;
use zbus::{Connection, Variant, fdo};

use super::interface::Interface;
use super::variant::{to_dict, to_text};
use super::{BUS_NAME, Call, OBJECT_PATH, Signal};

/// A scene that fires events faster than the bus takes them loses the rest.
const QUEUED_SIGNALS: usize = 1024;

#[derive(Debug, thiserror::Error)]
#[error("walld is already running on this session bus. Control it with wallctl, or end it with `wallctl quit`")]
pub struct AlreadyRunning;

pub struct Server {
    signals: async_channel::Sender<Signal>,
    /// Closes when the thread ends.
    progress: mpsc::Receiver<Result<()>>,
}

impl Server {
    /// Returns once walld owns its name. `daemon` is closed if the bus goes away.
    pub fn start(daemon: Sender<Call>) -> Result<Self> {
        let (signals, outbox) = async_channel::bounded(QUEUED_SIGNALS);
        let (report, progress) = mpsc::channel();
        let serve = async move {
            match connect(daemon).await {
                Ok(connection) => {
                    report.send(Ok(())).ok();
                    forward(&outbox, &connection).or(connection.closed()).await;
                    connection.object_server().remove::<Interface, _>(OBJECT_PATH).await.ok();
                    // Waits for the replies that are on their way, such as the one to `Quit`.
                    connection.graceful_shutdown().await;
                }
                Err(error) => drop(report.send(Err(error))),
            }
        };
        std::thread::Builder::new().name("bus".into()).spawn(move || zbus::block_on(serve))?;
        progress.recv().context("the bus thread crashed")??;
        Ok(Self { signals, progress })
    }

    pub fn emit(&self, signal: Signal) {
        self.signals.try_send(signal).ok();
    }

    pub fn stop(self) {
        drop(self.signals);
        self.progress.recv_timeout(Duration::from_secs(1)).ok();
    }
}

async fn connect(daemon: Sender<Call>) -> Result<Connection> {
    let builder = zbus::connection::Builder::session().serve_at(OBJECT_PATH, Interface { daemon });
    match builder.name(BUS_NAME).allow_name_replacements(false).replace_existing_names(false).build().await {
        Err(zbus::Error::NameTaken) => Err(AlreadyRunning.into()),
        connection => connection.context(super::client::NO_BUS),
    }
}

async fn forward(outbox: &async_channel::Receiver<Signal>, connection: &Connection) {
    while let Ok(signal) = outbox.recv().await {
        if let Err(error) = emit(connection, signal).await {
            tracing::warn!("cannot send a signal: {error}");
        }
    }
}

async fn emit(connection: &Connection, signal: Signal) -> zbus::Result<()> {
    let emitter = &SignalEmitter::new(connection, OBJECT_PATH)?;
    match signal {
        Signal::Status(status) => {
            let changed = HashMap::from([("Status", Variant::from(to_dict(&json!(status))))]);
            fdo::Properties::properties_changed(emitter, BUS_NAME.try_into()?, changed, Default::default()).await
        }
        Signal::SceneChanged { output, scene } => Interface::scene_changed(emitter, output, to_text(&scene)).await,
        Signal::LibraryChanged => Interface::library_changed(emitter).await,
        Signal::Timeline { scene, outputs, event } => {
            Interface::timeline_event(emitter, to_text(&scene), outputs, to_dict(&json!(event))).await
        }
        Signal::Problem(message) => Interface::problem(emitter, to_text(&message)).await,
    }
}
