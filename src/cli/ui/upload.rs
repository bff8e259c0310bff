//! Receives the files that are dropped on the page. Each lies in a temporary folder until it is whole and has been
//! accepted, so one that is cut off or refused leaves nothing behind.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use axum::body::{Body, HttpBody};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use futures_lite::StreamExt;
use serde::Deserialize;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use walld_base::limits::MIB;
use walld_base::noise::stable_hash;
use walld_base::text;

use super::app::App;
use super::failure::Failure;
use crate::cli::add;
use crate::{library, paths};

/// `page/api.js` has the same limit, since a browser shows no answer that comes while it is still sending.
const MAX_BYTES: u64 = 4096 * MIB;

#[derive(Deserialize)]
pub struct Wallpaper {
    name: String,
}

#[derive(Deserialize)]
pub struct PropertyFile {
    name: String,
    output: String,
    key: String,
}

/// Answers with the name that the wallpaper has got.
pub async fn add_to_library(
    State(app): State<Arc<App>>,
    Query(Wallpaper { name }): Query<Wallpaper>,
    body: Body,
) -> Result<String, Failure> {
    let (folder, file) = receive(&name, body, &paths::cache_folder()).await?;
    // In a task of its own, the copy is finished even if the page goes away.
    let add = async move {
        let _turn = app.adding.lock().await;
        let result = tokio::task::spawn_blocking(move || add::add(&file)).await?;
        Ok(result.map_err(|error| without_folder(error, folder.path()))?.unwrap_or(name))
    };
    tokio::spawn(add).await?
}

/// A browser does not tell a file's path, so a property gets a copy. That replaces the property's earlier one.
pub async fn set_as_property(
    State(app): State<Arc<App>>,
    Query(PropertyFile { name, output, key }): Query<PropertyFile>,
    body: Body,
) -> Result<(), Failure> {
    let shown = app.client.status().await?.outputs.into_iter().find(|other| other.name == output);
    let spec = shown.and_then(|shown| shown.spec).context("no scene is on show there")?;
    let copies = paths::picked_folder().join(format!("{:016x}", stable_hash(&format!("{spec}\0{key}"))));
    let (folder, file) = receive(&name, body, &copies).await?;
    let set = async move {
        let result = app.client.daemon.set_property(&[output], &key, &text::of_path(file).into()).await;
        result.map_err(|error| without_folder(error.into(), folder.path()))?;
        let kept = folder.keep();
        for earlier in library::children(&copies).filter(|copy| *copy != kept) {
            std::fs::remove_dir_all(earlier).ok();
        }
        Ok(())
    };
    tokio::spawn(set).await?
}

/// Returns a new folder in `parent`, and the file in it.
async fn receive(name: &str, body: Body, parent: &Path) -> Result<(TempDir, PathBuf), Failure> {
    if Path::new(name).file_name() != Some(name.as_ref()) {
        return Err(Failure(StatusCode::BAD_REQUEST, "that is not the name of a file".into()));
    }
    // The HTTP library holds a body to its `Content-Length`.
    let length =
        body.size_hint().exact().ok_or(Failure(StatusCode::LENGTH_REQUIRED, "an upload must give its size".into()))?;
    if length > MAX_BYTES {
        let message = format!("it is over the limit of {} GiB; `wallctl add` has none", MAX_BYTES / MIB / 1024);
        return Err(Failure(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    std::fs::create_dir_all(parent)?;
    let folder = TempDir::with_prefix_in("upload-", parent)?;
    let path = folder.path().join(name);
    let mut file = tokio::fs::File::from_std(std::fs::File::create_new(&path)?);
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        file.write_all(&chunk?).await?;
    }
    file.flush().await?;
    Ok((folder, path))
}

/// The user knows the file only by its name.
fn without_folder(error: anyhow::Error, folder: &Path) -> Failure {
    let Failure(status, message) = error.into();
    Failure(status, message.replace(&format!("{}/", text::of_path(folder)), ""))
}
