//! `wallctl gallery`, which writes a static web page with a thumbnail of each scene in the library.

mod card;
mod page;
mod pictures;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result};
use card::{Card, THUMBNAIL_FOLDER};
use walld_base::text::printable;

use crate::library::Listing;
use crate::paths;

/// Writes the page and its thumbnails to `folder`, or else to the cache. Prints and returns the path of the page.
pub fn write(scenes: &[Listing], folder: Option<PathBuf>) -> Result<PathBuf> {
    let folder = std::path::absolute(folder.unwrap_or_else(|| paths::cache_folder().join("gallery")))?;
    std::fs::create_dir_all(folder.join(THUMBNAIL_FOLDER)).with_context(|| folder.display().to_string())?;
    let cards = Card::for_scenes(scenes);
    pictures::update(&cards, &folder);

    let page = folder.join("walld.html");
    std::fs::write(&page, page::html(&cards, &folder)).with_context(|| page.display().to_string())?;
    writeln!(stdout(), "{}", printable(&page.to_string_lossy()))?;
    Ok(page)
}
