//! Keeps the gallery's folder of thumbnails current.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use walld_base::{parallel, process};

use super::card::{Card, THUMBNAIL_FOLDER};
use crate::library::{self, Listing};
use crate::progress::Progress;

const SIZE: &str = "480x270";
const RENDER_TIMEOUT: Duration = Duration::from_secs(60);

pub fn render_missing(cards: &[Card], folder: &Path) {
    let missing: Vec<_> = cards.iter().filter(|card| !folder.join(&card.thumbnail).exists()).collect();
    let progress = Progress::new("Drawing", missing.len());
    parallel::map(&missing, |card| {
        progress.begin(&card.scene.name);
        render_thumbnail(card.scene, &folder.join(&card.thumbnail));
    });
}

pub fn remove_stale(cards: &[Card], folder: &Path) {
    let current: BTreeSet<_> = cards.iter().map(|card| folder.join(&card.thumbnail)).collect();
    for stale in library::children(&folder.join(THUMBNAIL_FOLDER)).filter(|file| !current.contains(file)) {
        std::fs::remove_file(stale).ok();
    }
}

/// Uses the scene's preview image, or failing that the scene itself.
fn render_thumbnail(scene: &Listing, thumbnail: &Path) {
    let used_preview = scene.preview.as_ref().is_some_and(|preview| render(preview, thumbnail));
    if !used_preview && scene.supported {
        render(scene.path.as_ref().unwrap_or(&scene.name), thumbnail);
    }
}

/// Runs `walld render`, and returns whether it succeeded. In a process of its own, a crash costs one thumbnail.
fn render(source: &str, thumbnail: &Path) -> bool {
    // An interrupted run must not leave half an image under the real name.
    let partial = thumbnail.with_extension("part.jpg");
    let mut command = process::command(process::walld_program("walld"));
    command.args(["render", "--size", SIZE, "-o"]).arg(&partial).args(["--", source]);
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let status = child.and_then(|mut child| process::wait_with_timeout(&mut child, RENDER_TIMEOUT));
    status.is_ok_and(|status| status.success()) && std::fs::rename(&partial, thumbnail).is_ok()
}
