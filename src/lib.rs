//! The parts of the `walld` and `wallctl` programs. `docs/architecture.md` is the map.

pub mod cli;
mod commands;
mod config;
mod daemon;
mod dbus;
mod desktop;
mod library;
mod load;
mod logging;
mod malloc;
mod paths;
mod playlist;
mod power;
mod progress;
mod render_loop;
mod state;
