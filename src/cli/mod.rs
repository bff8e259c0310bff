//! The command lines of `walld` and `wallctl`.

mod complete;
mod gallery;
pub mod wallctl;
pub mod walld;

pub use complete::scene_names;

use crate::config::Config;
use crate::dbus::Client;
use crate::library::{Library, Listing, Steam};
use crate::paths;

/// The daemon's library, or with no daemon the one that it would have.
async fn scenes() -> Vec<Listing> {
    let listed = async { Client::connect().await?.list("List", &()).await };
    listed.await.unwrap_or_else(|_| Library::scan(&usual_config().scene_folders(), Steam::find()).list())
}

fn usual_config() -> Config {
    Config::read(&paths::config_file()).0.unwrap_or_default()
}
