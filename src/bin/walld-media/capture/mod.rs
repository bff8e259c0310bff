//! The capture task: records what the default output plays, and sends its spectrum.

mod analysis;
mod monitor;
mod reporter;

pub use monitor::serve;
