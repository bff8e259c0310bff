//! `wallctl gallery`, which writes a static web page with a thumbnail of each scene in the library.

mod card;
mod page;
mod thumbnails;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};
use card::{Card, THUMBNAIL_FOLDER};
use walld_base::process;
use walld_base::text::printable;

use crate::library::Listing;
use crate::paths;

/// Writes the page and its thumbnails to `folder`, or else to the cache. Prints and returns the path of the page.
pub fn write(scenes: &[Listing], folder: Option<PathBuf>) -> Result<PathBuf> {
    let folder = std::path::absolute(folder.unwrap_or_else(|| paths::cache_folder().join("gallery")))?;
    std::fs::create_dir_all(folder.join(THUMBNAIL_FOLDER)).with_context(|| folder.display().to_string())?;
    let cards = Card::for_scenes(scenes);
    thumbnails::render_missing(&cards, &folder);
    thumbnails::remove_stale(&cards, &folder);

    let page = folder.join("walld.html");
    std::fs::write(&page, page::html(&cards, &folder)).with_context(|| page.display().to_string())?;
    writeln!(stdout(), "{}", printable(&page.to_string_lossy()))?;
    Ok(page)
}

/// Opens the page in a browser. This does not wait, since `xdg-open` may run for as long as the browser does.
pub fn open(page: &Path) -> Result<()> {
    let child = process::command("xdg-open").arg(page).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    child.context("cannot run xdg-open; open that page yourself")?;
    Ok(())
}
