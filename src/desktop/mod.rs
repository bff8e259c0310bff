//! What other programs know about the desktop. Nothing here polls, and a missing source only stays silent.

mod hyprland;
mod mpris;
mod services;

pub use hyprland::Hyprland;
pub use mpris::Players;
pub use services::watch_services;
use walld_display::Cover;

use crate::power::Fact;

#[derive(Debug)]
pub enum News {
    Fact(Fact, bool),
    /// All that there are.
    Covers(Vec<Cover>),
}
