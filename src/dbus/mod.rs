//! The daemon's D-Bus interface, and the client that `wallctl` uses.
//!
//! The [`Server`] turns each method call into a [`Call`] for the daemon, which answers through its [`Reply`].
//! The daemon and `wallctl` deal only in the plain types of `request` and `info`. `dicts` has their form on the bus.

mod client;
mod dicts;
mod error;
mod helpers;
mod info;
mod interface;
mod options;
mod proxy;
mod request;
mod server;
mod variant;

pub use client::{Client, ReceivedSignal};
pub use error::{CallError, Error};
pub use helpers::{has_owner, sleep};
pub use info::{
    Activity, FolderInfo, LogEntry, LogKind, OutputStatus, PlaylistInfo, PropertyInfo, PropertyOption, SceneAnimation,
    Status,
};
pub use options::transition_option;
pub use proxy::CallOptions;
pub use request::{
    Call, CollectionEdit, FramingOptions, PropertyEdit, Reply, Request, Response, SetOptions, SetTarget, USER_REASON,
};
pub use server::{AlreadyRunning, Server, Signal};
pub use variant::{from_json, to_json};

const BUS_NAME: &str = "org.walld.Daemon1";
const OBJECT_PATH: &str = "/org/walld/Daemon1";
const NO_BUS_MESSAGE: &str = "cannot reach the D-Bus session bus. Check DBUS_SESSION_BUS_ADDRESS, \
    or start the compositor with `dbus-run-session`";
