//! Finds scenes, playlists and outputs for the completions and the gallery, which also work without a daemon.

use anyhow::Result;

use crate::config::Config;
use crate::dbus::{Client, OutputStatus};
use crate::library::{Library, Listing, Steam};
use crate::paths;

/// Returns the daemon's library, or without a daemon the library that it would have.
pub async fn scenes() -> Vec<Listing> {
    let from_daemon: Result<_> = async {
        let client = Client::connect().await?;
        Ok(client.while_responsive(client.scenes()).await?)
    }
    .await;
    from_daemon.unwrap_or_else(|_| Library::scan(&user_config().scene_folders(), &Steam::find()).list())
}

pub fn playlist_names() -> impl Iterator<Item = String> {
    user_config().playlists.into_keys()
}

/// Returns the daemon's outputs, or none without a daemon.
pub async fn outputs() -> Vec<OutputStatus> {
    let status: Result<_> = async { Ok(Client::connect().await?.status().await?) }.await;
    status.unwrap_or_default().outputs
}

/// Reads the config at its default path. A broken one counts as empty.
fn user_config() -> Config {
    Config::read(&paths::config_file()).unwrap_or_default()
}
