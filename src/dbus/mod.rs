//! The D-Bus interface, and its client.

mod client;
mod interface;
mod protocol;
mod server;
mod variant;

pub use client::{Client, NotRunning, PROPERTIES, owner_changes};
pub use protocol::*;
pub use server::{AlreadyRunning, Server};
pub use variant::arguments;
