//! Carries out what the page asks for, which is for the most part one call to the daemon.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::Value;
use walld_base::text;
use zbus::Variant;

use super::app::App;
use super::failure::Failure;
use crate::cli::{lookup, start};
use crate::dbus::{self, CallOptions, Client, USER_REASON};
use crate::library::{self, LibraryTier, Listing};
use crate::{paths, setup};

/// Steam keeps all that it manages under a folder of this name.
const STEAM_FOLDER: &str = "steamapps";

type Options = BTreeMap<String, Value>;

/// `page/types.d.ts` has the same list. No outputs means all.
#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase")]
pub enum Call {
    Start,
    Set { scene: String, outputs: Vec<String>, options: Options },
    SetPlaylist { name: String, outputs: Vec<String>, options: Options },
    Back { outputs: Vec<String> },
    Next { outputs: Vec<String> },
    Previous { outputs: Vec<String> },
    Pause { outputs: Vec<String> },
    Resume { outputs: Vec<String>, reason: String },
    Adjust { outputs: Vec<String>, options: Options },
    SetSpeed { outputs: Vec<String>, value: f64 },
    SetFps { outputs: Vec<String>, value: f64 },
    SetVolume { value: i32 },
    SetMuted { value: bool },
    SetProperty { outputs: Vec<String>, key: String, value: Value },
    ResetProperty { outputs: Vec<String>, key: String },
    SetFavourite { scene: String, value: bool },
    SavePlaylist { name: String, items: Vec<String>, options: Options },
    DeletePlaylist { name: String },
    AddFolder { path: String },
    RemoveFolder { path: String },
    Trash { scene: String },
    SetInView { scenes: Vec<String> },
}

/// The answer is a warning for the user, and most often empty.
pub async fn call(State(app): State<Arc<App>>, Json(call): Json<Call>) -> Result<String, Failure> {
    let client = &app.client;
    let is_set = matches!(call, Call::Set { .. } | Call::SetPlaylist { .. });
    client.while_responsive(carry_out(&app, call)).await?;
    if is_set && let Some(problem) = setup::describe_missing(client.connection(), || lookup::user_config().layer).await
    {
        return Ok(format!("the choice is saved, but {problem}"));
    }
    Ok(String::new())
}

async fn carry_out(app: &App, call: Call) -> Result<()> {
    let daemon = &app.client.daemon;
    match call {
        Call::Start => start::daemon(&app.client).await?,
        Call::Set { scene, outputs, options } => daemon.set(&scene, &outputs, &to_options(options)?).await?,
        Call::SetPlaylist { name, outputs, options } => {
            daemon.set_playlist(&name, &outputs, &to_options(options)?).await?
        }
        Call::Back { outputs } => daemon.back(&outputs).await?,
        Call::Next { outputs } => daemon.next(&outputs).await?,
        Call::Previous { outputs } => daemon.previous(&outputs).await?,
        Call::Pause { outputs } => daemon.pause(&outputs, USER_REASON).await?,
        Call::Resume { outputs, reason } => daemon.resume(&outputs, &reason).await?,
        Call::Adjust { outputs, options } => daemon.adjust(&outputs, &to_options(options)?).await?,
        Call::SetSpeed { outputs, value } => daemon.set_speed(&outputs, value, false).await?,
        Call::SetFps { outputs, value } => daemon.set_fps(&outputs, value).await?,
        Call::SetVolume { value } => daemon.set_volume(value, false).await?,
        Call::SetMuted { value } => daemon.set_muted(value).await?,
        Call::SetProperty { outputs, key, value } => daemon.set_property(&outputs, &key, &to_variant(&value)?).await?,
        Call::ResetProperty { outputs, key } => daemon.reset_property(&outputs, &key).await?,
        Call::SetFavourite { scene, value } => daemon.set_favourite(&scene, value).await?,
        Call::SavePlaylist { name, items, options } => {
            daemon.save_playlist(&name, &items, &to_options(options)?).await?
        }
        Call::DeletePlaylist { name } => daemon.delete_playlist(&name).await?,
        Call::AddFolder { path } => daemon.add_folder(&text::of_path(folder_to_watch(&path)?)).await?,
        Call::RemoveFolder { path } => daemon.remove_folder(&path).await?,
        Call::Trash { scene } => move_to_trash(&app.client, &scene).await?,
        Call::SetInView { scenes } => app.previews.set_in_view(scenes),
    }
    Ok(())
}

/// Only the user's own files are, and Steam's not even where the user has named their folder.
pub fn is_removable(listing: &Listing) -> bool {
    listing.source == LibraryTier::User && listing.path.as_ref().is_some_and(|path| !is_of_steam(path.as_ref()))
}

fn is_of_steam(path: &Path) -> bool {
    path.iter().any(|part| part.eq_ignore_ascii_case(STEAM_FOLDER))
}

/// Of a link, only the link is moved.
async fn move_to_trash(client: &Client, spec: &str) -> Result<()> {
    let listing = client.scenes().await?.into_iter().find(|listing| listing.spec == spec);
    let listing = listing.context("that is no longer in the library")?;
    let refusal = "only your own files can be removed, and not those of Steam, the desktop or walld";
    let path = text::to_path(listing.path.as_ref().filter(|_| is_removable(&listing)).context(refusal)?);
    let remove = move || {
        ensure!(!is_of_steam(&path.with_file_name("").canonicalize()?), refusal);
        trash::delete(&path).context("cannot move it to the trash")
    };
    tokio::task::spawn_blocking(remove).await?
}

fn folder_to_watch(typed: &str) -> Result<PathBuf> {
    let path = paths::expand(typed.trim(), &dirs::home_dir().unwrap_or_default());
    ensure!(path.is_dir(), "there is no folder {}", path.display());
    ensure!(
        !library::is_scene_folder(&path),
        "{} is itself a wallpaper; name the folder that holds it",
        path.display()
    );
    Ok(path)
}

fn to_options(options: Options) -> Result<CallOptions> {
    options.into_iter().map(|(name, value)| Ok((name, to_variant(&value)?))).collect()
}

fn to_variant(value: &Value) -> Result<Variant<'static>> {
    Ok(dbus::from_json(value).context("a value must be a boolean, a number or a text")?.into())
}
