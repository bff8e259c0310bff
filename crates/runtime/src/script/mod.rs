//! A scene's scripts.

mod engine;
mod events;
mod host;
mod js;
mod lua;
mod runner;
#[cfg(test)]
mod tests;
mod time_limit;

pub use events::cursor::PointerEvent;
pub use runner::{ScriptEnvironment, Scripts};
