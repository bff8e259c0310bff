//! Keeps the gallery's folder of pictures current. They are copies, since a sandboxed browser may not read the cache.

use std::collections::BTreeSet;
use std::path::Path;

use walld_base::parallel;

use super::card::{Card, THUMBNAIL_FOLDER};
use crate::cli::thumbnails::{self, Part};
use crate::library;
use crate::progress::Progress;

pub fn update(cards: &[Card], folder: &Path) {
    draw_missing(cards);
    for card in cards {
        std::fs::copy(card.thumbnail.file(Part::Still), folder.join(card.picture())).ok();
    }
    let current: BTreeSet<_> = cards.iter().map(|card| folder.join(card.picture())).collect();
    for stale in library::children(&folder.join(THUMBNAIL_FOLDER)).filter(|file| !current.contains(file)) {
        std::fs::remove_file(stale).ok();
    }
    thumbnails::remove_stale(&cards.iter().map(|card| card.thumbnail.key.clone()).collect());
}

fn draw_missing(cards: &[Card]) {
    let missing: Vec<_> = cards.iter().filter(|card| !card.thumbnail.has(Part::Still)).collect();
    let progress = Progress::new("Drawing", missing.len());
    parallel::map(&missing, |Card { scene, thumbnail, .. }| {
        progress.begin(&scene.name);
        if let Some(preview) = thumbnails::preview_of(scene) {
            thumbnail.draw_from_preview(preview);
        }
        if !thumbnail.has(Part::Still) && scene.supported {
            thumbnail.inspect();
        }
    });
}
