//! The capture task: records what the default output plays, and sends its spectrum.

mod analysis;
mod monitor;

pub use monitor::serve;
