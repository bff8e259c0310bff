//! Serves the page, which is built into the program, and the pictures that walld has drawn. No request names a path.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use super::app::App;
use super::failure::Failure;
use crate::cli::thumbnails::{self, Part, Thumbnail};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/cli/ui/page");

pub async fn index() -> impl IntoResponse {
    Html(include_str!("index.html"))
}

pub async fn icon() -> impl IntoResponse {
    ([(CONTENT_TYPE, "image/svg+xml")], include_str!("../../../packaging/org.walld.Wallpapers.svg"))
}

pub async fn page(Path((_, path)): Path<(String, String)>) -> Result<impl IntoResponse, Failure> {
    let file = PAGE.get_file(&path).ok_or_else(Failure::not_found)?;
    let media_type = if path.ends_with(".css") { "text/css; charset=utf-8" } else { "text/javascript; charset=utf-8" };
    Ok(([(CONTENT_TYPE, media_type)], file.contents()))
}

pub async fn thumbnail(Path((_, key, part)): Path<(String, String, String)>) -> Result<impl IntoResponse, Failure> {
    let part = match part.as_str() {
        _ if !key.bytes().all(|digit| digit.is_ascii_hexdigit()) => return Err(Failure::not_found()),
        "still" => Part::Still,
        "motion" => Part::Motion,
        _ => return Err(Failure::not_found()),
    };
    let jpeg = tokio::fs::read(thumbnails::file_of(&key, part)).await.map_err(|_| Failure::not_found())?;
    Ok(([(CONTENT_TYPE, "image/jpeg"), (CACHE_CONTROL, "private, max-age=86400, immutable")], jpeg))
}

#[derive(Deserialize)]
pub struct Shown {
    spec: String,
}

/// Serves all of a scene, for the page to frame. Only one that is on show can be had, and it need not be in the library.
pub async fn shown(
    State(app): State<Arc<App>>,
    Query(Shown { spec }): Query<Shown>,
) -> Result<impl IntoResponse, Failure> {
    let _turn = app.drawing.lock().await;
    let mut outputs = app.client.status().await?.outputs.into_iter();
    let output = outputs.find(|output| output.spec.as_ref() == Some(&spec)).ok_or_else(Failure::not_found)?;
    let draw = move || {
        let thumbnail = Thumbnail::of(&spec, output.path.as_deref());
        if !thumbnail.has(Part::Uncropped) {
            thumbnail.draw_uncropped();
        }
        std::fs::read(thumbnail.file(Part::Uncropped))
    };
    let jpeg = tokio::task::spawn_blocking(draw).await?.map_err(|_| Failure::not_found())?;
    Ok(([(CONTENT_TYPE, "image/jpeg")], jpeg))
}
