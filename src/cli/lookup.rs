//! Finds the names for the completions and the gallery, which also work without a daemon.

use crate::config::{Config, ConfigFiles};
use crate::dbus::{CallError, Client, OutputStatus, PropertyInfo, SceneAnimation};
use crate::library::{Library, Listing, SearchRoots};
use crate::paths;
use crate::state::Collection;

/// Returns the daemon's library, or without a daemon the library that it would have.
pub async fn scenes() -> Vec<Listing> {
    let from_daemon = ask(Client::scenes).await;
    from_daemon
        .unwrap_or_else(|| Library::scan(&user_config().scene_folders(), &SearchRoots::of_user().search()).list())
}

pub fn playlist_names() -> impl Iterator<Item = String> {
    user_config().playlists.into_keys()
}

/// Returns the daemon's outputs, or none without a daemon.
pub async fn outputs() -> Vec<OutputStatus> {
    ask(Client::status).await.unwrap_or_default().outputs
}

/// Returns the properties of the scenes on show, or none without a daemon.
pub async fn properties() -> Vec<PropertyInfo> {
    ask(async |client| client.properties(&[], "").await).await.unwrap_or_default()
}

pub async fn animations() -> Vec<SceneAnimation> {
    ask(async |client| client.animations(&[]).await).await.unwrap_or_default()
}

async fn ask<T>(call: impl AsyncFnOnce(&Client) -> Result<T, CallError>) -> Option<T> {
    let client = Client::connect().await.ok()?;
    client.while_responsive(call(&client)).await.ok()
}

/// Returns the config as the daemon has it, with the playlists and the folders of the state.
pub fn user_config() -> Config {
    Collection::read(&paths::state_file()).added_to(Config::build(&ConfigFiles::read(&paths::config_file()).sources))
}
