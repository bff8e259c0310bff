//! The parts of the `walld` and `wallctl` programs. `docs/architecture.md` is the map.

pub mod anim;
pub mod cli;
pub mod color;
pub mod config;
pub mod control;
pub mod daemon;
pub mod format;
pub mod library;
pub mod limits;
pub mod load;
pub mod logging;
pub mod media;
pub mod memory;
pub mod noise;
pub mod offline;
pub mod parallel;
pub mod paths;
pub mod play;
pub mod playlist;
pub mod power;
pub mod process;
pub mod progress;
pub mod properties;
pub mod rect;
pub mod render;
pub mod saved;
pub mod scene;
pub mod script;
pub mod senses;
pub mod shader;
pub mod shell;
pub mod stage;
pub mod text;

#[cfg(test)]
#[path = "../tests/support/fixtures.rs"]
mod fixtures;
