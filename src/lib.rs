//! The parts of the `walld` and `wallctl` programs. `docs/architecture.md` is the map.
//!
//! A module uses only those on its own line or below:
//!
//! 1. `cli`
//! 2. `daemon` and `commands`
//! 3. `audit`, `render_loop` and `setup`
//! 4. `dbus`, `desktop`, `load`, `property_files`, `still`, `systemd` and `user_program`
//! 5. `state`
//! 6. `config`
//! 7. `library`, `page`, `playlist` and `power`
//! 8. `crash_site`, `logging`, `malloc`, `paths` and `progress`

mod audit;
pub mod cli;
mod commands;
mod config;
mod crash_site;
mod daemon;
mod dbus;
mod desktop;
mod library;
mod load;
mod logging;
mod malloc;
mod page;
mod paths;
mod playlist;
mod power;
mod progress;
mod property_files;
mod render_loop;
mod setup;
mod state;
mod still;
mod systemd;
mod user_program;
