use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::Path;

use anyhow::{Result, ensure};
use glam::UVec2;
use serde::Serialize;
use walld_base::options::Fit;
use walld_base::text::{print_json, printable, printable_block};
use walld_render::Viewport;

use super::Workbench;
use crate::config::{Config, PLAYLIST_PREFIX};
use crate::playlist::Playlist;
use crate::progress::Progress;
use crate::{library, load, paths};

const TICKS: u32 = 30;
const TICK_SECONDS: f64 = 1.0 / 30.0;
const TRIAL_SIZE: UVec2 = UVec2::new(160, 90);

#[derive(clap::Args)]
pub struct CheckArgs {
    /// With none, the config and the scenes that it names are checked
    #[arg(add = crate::cli::scene_names())]
    scenes: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Verdict {
    scene: String,
    ok: bool,
    error: Option<String>,
    gaps: Vec<String>,
    animated: bool,
}

pub fn check(args: &CheckArgs, config_path: &Path) -> Result<()> {
    let (bench, scenes, folder) = if args.scenes.is_empty() {
        let config = Config::read(config_path).0?;
        config.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        if !args.json {
            writeln!(stdout(), "{}: ok", printable(&config_path.to_string_lossy()))?;
        }
        (Workbench::new(&config), scenes_named_by(&config)?, paths::config_folder())
    } else {
        (Workbench::open(config_path), args.scenes.clone(), std::env::current_dir()?)
    };

    let (mut verdicts, mut _kept_gpu) = (Vec::new(), None);
    // Otherwise each verdict is printed as it comes.
    let progress =
        (args.json && scenes.len() > 1 && stderr().is_terminal()).then(|| Progress::new("Checking", scenes.len()));
    for scene in scenes {
        progress.iter().for_each(|progress| progress.begin(&scene));
        let mut verdict = Verdict { scene, ..Verdict::default() };
        let outcome = bench.find_from(&verdict.scene, &folder).and_then(|location| {
            let (mut instance, mut artwork) =
                load::drawable(&location, &bench.options, Default::default(), &bench.gpus)?;
            // Making a device takes longer than checking most scenes.
            _kept_gpu = bench.gpus.current();
            verdict.animated = instance.is_animated() || instance.state().listens();
            (1..=TICKS).for_each(|tick| instance.tick(TICK_SECONDS, f64::from(tick) * TICK_SECONDS));
            instance.update_draw_list_exactly();
            let view = Viewport::new(instance.draw_list().size, TRIAL_SIZE, Fit::Cover);
            let drawn = artwork.draw_still(&bench.gpus, instance.draw_list(), &view);
            verdict.gaps =
                instance.scene().gaps.iter().cloned().chain(instance.problems()).chain(artwork.problems()).collect();
            drawn
        });
        (verdict.ok, verdict.error) = (outcome.is_ok(), outcome.err().map(|error: anyhow::Error| format!("{error:#}")));
        if !args.json {
            print_verdict(&verdict)?;
        }
        verdicts.push(verdict);
    }
    drop(progress);
    if args.json {
        print_json(&verdicts)?;
    } else if verdicts.len() > 1 {
        print_ranking(&verdicts)?;
    }
    let failed = verdicts.iter().filter(|verdict| !verdict.ok).count();
    match verdicts.iter().find_map(|verdict| verdict.error.as_ref()) {
        Some(error) if verdicts.len() == 1 => anyhow::bail!("{error}"),
        _ => ensure!(failed == 0, "{failed} of {} scenes cannot play", verdicts.len()),
    }
    Ok(())
}

/// With those of its playlists, but without the contents of their folders.
fn scenes_named_by(config: &Config) -> Result<Vec<String>> {
    let sections = [&config.default].into_iter().chain(config.outputs.iter().map(|(_, section)| section));
    let (mut scenes, mut playlists) = (Vec::new(), Vec::from_iter(config.playlists.values().cloned()));
    for scene in sections.filter_map(|section| section.scene.as_ref()) {
        match scene.strip_prefix(PLAYLIST_PREFIX) {
            Some(name) => playlists.push(config.playlist(name).map_err(anyhow::Error::msg)?),
            None => scenes.push(scene.clone()),
        }
    }
    let items = playlists.iter().flat_map(Playlist::entries).filter(|item| library::scenes_in(item).is_none());
    Ok(BTreeSet::from_iter(scenes.into_iter().chain(items.cloned())).into_iter().collect())
}

fn print_verdict(verdict: &Verdict) -> std::io::Result<()> {
    let summary = match &verdict.error {
        Some(error) => format!("cannot play: {}", printable_block(error)),
        None => format!("ok, {}", if verdict.animated { "animated" } else { "still" }),
    };
    writeln!(stdout(), "{}: {summary}", printable(&verdict.scene))?;
    verdict.gaps.iter().try_for_each(|gap| writeln!(stdout(), "  gap: {}", printable_block(gap)))
}

/// The gaps, by how many scenes have each.
fn print_ranking(verdicts: &[Verdict]) -> std::io::Result<()> {
    let mut counts = BTreeMap::<_, usize>::new();
    for gap in verdicts.iter().flat_map(|verdict| BTreeSet::from_iter(&verdict.gaps)) {
        *counts.entry(gap).or_default() += 1;
    }
    let mut ranking = Vec::from_iter(counts);
    ranking.sort_by_key(|&(_, count)| Reverse(count));
    let whole = verdicts.iter().filter(|verdict| verdict.ok && verdict.gaps.is_empty()).count();
    writeln!(stdout(), "\n{whole} of {} scenes play with no gap", verdicts.len())?;
    ranking.iter().try_for_each(|(gap, count)| writeln!(stdout(), "{count:5}  {}", printable(gap)))
}
