//! The two video tasks: probing a file, and serving its frames.

mod open;
mod probe;
mod sample;
mod server;

pub use probe::probe;
pub use server::serve;
