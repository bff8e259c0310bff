//! The D-Bus interface, and `wallctl`, its client.

mod client;
mod interface;
mod print;
mod protocol;
mod server;
mod variant;
mod wallctl;

pub use client::{PROPERTIES, owner_changes};
pub use protocol::*;
pub use server::{AlreadyRunning, Server};
pub use variant::arguments;
pub use wallctl::main as wallctl_main;
