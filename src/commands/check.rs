//! `walld check`, which tells whether scenes can play, and which of their features walld does not draw.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use glam::UVec2;
use serde::Serialize;
use walld_base::options::Fit;
use walld_base::text::{print_json, printable, printable_block};
use walld_render::{Gpu, Viewport};

use super::context::CommandContext;
use crate::config::{Config, PLAYLIST_PREFIX};
use crate::playlist::Playlist;
use crate::progress::Progress;
use crate::{library, load, paths};

/// Each scene plays for this many ticks, and is then drawn once.
const TICKS: u32 = 30;
const TICK_SECONDS: f64 = 1.0 / 30.0;
const FRAME_SIZE: UVec2 = UVec2::new(160, 90);

/// The result for one scene. `--json` prints this type.
#[derive(Default, Serialize)]
struct SceneReport {
    scene: String,
    ok: bool,
    error: Option<String>,
    gaps: Vec<String>,
    animated: bool,
}

/// Checks `scenes`, or if there are none the config and the scenes that it names. Fails if any cannot play.
pub fn check(scenes: &[String], json: bool, config_path: &Path) -> Result<()> {
    if !scenes.is_empty() {
        return check_scenes(&CommandContext::read(config_path), scenes, &std::env::current_dir()?, json);
    }
    let config = Config::read(config_path)?;
    for warning in &config.warnings {
        tracing::warn!("{warning}");
    }
    if !json {
        writeln!(stdout(), "{}: ok", printable(&config_path.to_string_lossy()))?;
    }
    check_scenes(&CommandContext::new(&config), &scenes_named_by(&config)?, &paths::config_folder(), json)
}

/// Returns the scenes of the outputs and of the playlists, but not the contents of a playlist's folders.
fn scenes_named_by(config: &Config) -> Result<Vec<String>> {
    let mut scenes = BTreeSet::new();
    let mut playlists: Vec<_> = config.playlists.values().cloned().collect();
    let sections = [&config.default].into_iter().chain(config.outputs.iter().map(|(_, section)| section));
    for scene in sections.filter_map(|section| section.scene.as_ref()) {
        if let Some(name) = scene.strip_prefix(PLAYLIST_PREFIX) {
            playlists.push(config.playlist(name).map_err(anyhow::Error::msg)?);
        } else {
            scenes.insert(scene.clone());
        }
    }
    let entries = playlists.iter().flat_map(Playlist::entries);
    scenes.extend(entries.filter(|entry| library::scenes_in(entry).is_none()).cloned());
    Ok(scenes.into_iter().collect())
}

/// `folder` is where a relative path starts.
fn check_scenes(context: &CommandContext, scenes: &[String], folder: &Path, json: bool) -> Result<()> {
    let mut checker = Checker { context, folder, _gpu: None };
    let mut reports = Vec::new();
    // Without `--json`, the reports themselves show the progress.
    let shows_progress = json && scenes.len() > 1 && stderr().is_terminal();
    let progress = shows_progress.then(|| Progress::new("Checking", scenes.len()));
    for scene in scenes {
        if let Some(progress) = &progress {
            progress.begin(scene);
        }
        let report = checker.check(scene);
        if !json {
            print_report(&report)?;
        }
        reports.push(report);
    }
    drop(progress);

    if json {
        print_json(&reports)?;
    } else if reports.len() > 1 {
        print_gap_ranking(&reports)?;
    }
    if let [SceneReport { error: Some(error), .. }] = &reports[..] {
        bail!("{error}");
    }
    let failed = reports.iter().filter(|report| !report.ok).count();
    ensure!(failed == 0, "{failed} of {} scenes cannot play", reports.len());
    Ok(())
}

struct Checker<'a> {
    context: &'a CommandContext,
    folder: &'a Path,
    /// Keeps the device alive between scenes, since making one takes longer than checking most scenes.
    _gpu: Option<Arc<Gpu>>,
}

impl Checker<'_> {
    fn check(&mut self, scene: &str) -> SceneReport {
        let mut report = SceneReport { scene: scene.into(), ..SceneReport::default() };
        match self.play(&mut report) {
            Ok(()) => report.ok = true,
            Err(error) => report.error = Some(format!("{error:#}")),
        }
        report
    }

    /// Loads, plays and draws a scene. What it finds stays in the report even if the drawing fails.
    fn play(&mut self, report: &mut SceneReport) -> Result<()> {
        let CommandContext { import_options, devices, .. } = self.context;
        let location = self.context.find_from(&report.scene, self.folder)?;
        let (mut instance, mut resources) =
            load::instance_with_resources(&location, import_options, Default::default(), devices)?;
        self._gpu = devices.current();
        report.animated = instance.is_animated() || instance.state().uses_spectrum();
        for tick in 1..=TICKS {
            instance.tick(TICK_SECONDS, f64::from(tick) * TICK_SECONDS);
        }
        instance.update_draw_list_exactly();
        let viewport = Viewport::new(instance.draw_list().size, FRAME_SIZE, Fit::Cover);
        let drawn = resources.draw_still(devices, instance.draw_list(), &viewport);
        report.gaps.extend(instance.scene().gaps.iter().cloned());
        report.gaps.extend(instance.problems());
        report.gaps.extend(resources.problems());
        drawn.map(drop)
    }
}

fn print_report(report: &SceneReport) -> io::Result<()> {
    let summary = match &report.error {
        Some(error) => format!("cannot play: {}", printable_block(error)),
        None => format!("ok, {}", if report.animated { "animated" } else { "still" }),
    };
    writeln!(stdout(), "{}: {summary}", printable(&report.scene))?;
    for gap in &report.gaps {
        writeln!(stdout(), "  gap: {}", printable_block(gap))?;
    }
    Ok(())
}

/// Prints each gap with the number of scenes that have it, the most common first.
fn print_gap_ranking(reports: &[SceneReport]) -> io::Result<()> {
    let mut counts = BTreeMap::<_, usize>::new();
    for gap in reports.iter().flat_map(|report| BTreeSet::from_iter(&report.gaps)) {
        *counts.entry(gap).or_default() += 1;
    }
    let mut ranking = Vec::from_iter(counts);
    ranking.sort_by_key(|&(_, count)| Reverse(count));
    let without_gaps = reports.iter().filter(|report| report.ok && report.gaps.is_empty()).count();
    writeln!(stdout(), "\n{without_gaps} of {} scenes play with no gap", reports.len())?;
    for (gap, count) in ranking {
        writeln!(stdout(), "{count:5}  {}", printable(gap))?;
    }
    Ok(())
}
