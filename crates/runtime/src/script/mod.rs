//! Runs a scene's scripts, which are written in Lua or in SceneScript (Wallpaper Engine's JavaScript).
//!
//! The modules depend downwards in this order:
//!
//! - `runner` decides when each callback is called, and what happens to a script that fails.
//! - `lua` and `js` each bind one language to the host, in a sandbox. Both implement the trait in `engine`.
//! - `events` turns pointer and media changes into the arguments of callbacks.
//! - `host` is the API that scripts see, independent of any language.
//! - `time_limit` measures one call into a script.

mod engine;
mod environment;
mod events;
mod host;
mod js;
mod lua;
mod runner;
#[cfg(test)]
mod tests;
mod time_limit;

pub use environment::{ScreenUse, ScriptEnvironment};
pub use events::cursor::PointerEvent;
pub use host::{clear_screen_storage, save_all_storage, watch_storage_errors};
pub(crate) use runner::{ScriptRunner, WakeRequirements};
