//! `wallctl gallery`: a static page of the library.

mod page;

use std::collections::{BTreeSet, HashMap};
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use walld_base::noise::stable_hash;
use walld_base::text::{parse_color, printable};
use walld_base::{parallel, process};

use crate::library::{Fingerprint, Listing, Location};
use crate::progress::Progress;
use crate::{library, paths};

const PICTURES: &str = "walld-pictures";
const PICTURE_SIZE: &str = "480x270";
/// By then most scenes have faded in, and have some particles.
const SCENE_SECONDS: &str = "2";
const LONGEST_DRAWING: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct GalleryArgs {
    /// Write it here, and not in ~/.cache/walld/gallery
    #[arg(long, value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// Only print the path of the page
    #[arg(long)]
    no_open: bool,
}

struct Card<'a> {
    scene: &'a Listing,
    /// What to give `wallctl set`.
    spec: &'a str,
    /// From the page's folder. Its name changes with the scene's files.
    picture: String,
}

pub fn make(scenes: &[Listing], args: &GalleryArgs) -> Result<()> {
    let folder = std::path::absolute(args.folder.clone().unwrap_or_else(|| paths::cache_folder().join("gallery")))?;
    std::fs::create_dir_all(folder.join(PICTURES)).with_context(|| folder.display().to_string())?;
    let cards = cards_of(scenes);
    let missing: Vec<_> = cards.iter().filter(|card| !folder.join(&card.picture).exists()).collect();
    let progress = Progress::new("Drawing", missing.len());
    parallel::map(&missing, |card| {
        progress.begin(&card.scene.name);
        draw(card, &folder.join(&card.picture));
    });
    drop(progress);

    let current: BTreeSet<_> = cards.iter().map(|card| folder.join(&card.picture)).collect();
    for stale in library::children(&folder.join(PICTURES)).filter(|picture| !current.contains(picture)) {
        std::fs::remove_file(stale).ok();
    }
    let page = folder.join("walld.html");
    std::fs::write(&page, page::html(&cards, &folder)).with_context(|| page.display().to_string())?;
    writeln!(stdout(), "{}", printable(&page.to_string_lossy()))?;
    if !args.no_open {
        // It may last as long as the browser does.
        let opened = process::command("xdg-open").arg(&page).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        opened.context("cannot run xdg-open; open that page yourself")?;
    }
    Ok(())
}

fn cards_of(scenes: &[Listing]) -> Vec<Card<'_>> {
    let mut counts = HashMap::<_, usize>::new();
    scenes.iter().for_each(|scene| *counts.entry(&scene.name).or_default() += 1);
    let cards = scenes.iter().map(|scene| {
        let is_clear = counts[&scene.name] == 1 && parse_color(&scene.name).is_none();
        let stamp = scene.path.as_ref().map(|path| Fingerprint::of(&Location::Path(path.into())));
        let hash = stable_hash(&format!("{} {} {stamp:?}", env!("CARGO_PKG_VERSION"), scene.name));
        let spec = scene.path.as_ref().filter(|_| !is_clear).unwrap_or(&scene.name);
        Card { scene, spec, picture: format!("{PICTURES}/{hash:016x}.jpg") }
    });
    cards.collect()
}

/// From its preview, or else from the scene itself. Each has a process of its own, so a crash costs one picture.
fn draw(Card { scene, .. }: &Card, picture: &Path) {
    let itself = scene.supported.then(|| (scene.path.as_ref().unwrap_or(&scene.name), SCENE_SECONDS));
    // An interrupted run must not leave half a picture under the real name.
    let unfinished = picture.with_extension("part.jpg");
    for (source, seconds) in scene.preview.iter().map(|preview| (preview, "0")).chain(itself) {
        let mut render = process::command(process::walld_program("walld"));
        render.args(["render", "--size", PICTURE_SIZE, "--time", seconds, "-o"]).arg(&unfinished).args(["--", source]);
        let child = render.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let ended = child.and_then(|mut child| process::wait_within(&mut child, LONGEST_DRAWING));
        if ended.is_ok_and(|status| status.success()) && std::fs::rename(&unfinished, picture).is_ok() {
            return;
        }
    }
}
