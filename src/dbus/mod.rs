//! The D-Bus interface, and its client.

mod client;
mod interface;
mod request;
mod server;
mod variant;

pub use client::{Client, NotRunning, PROPERTIES, owner_changes};
pub use request::*;
pub use server::{AlreadyRunning, Server};
pub use variant::arguments;
