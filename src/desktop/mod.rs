//! What other programs know about the desktop. Nothing here polls, and a missing source only stays silent.

mod hyprland;
mod services;

use crate::power::{Cover, Fact};
pub use hyprland::Hyprland;
pub use services::watch_services;

#[derive(Debug)]
pub enum News {
    Fact(Fact, bool),
    /// All that there are.
    Covers(Vec<Cover>),
}
