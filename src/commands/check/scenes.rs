//! Tells whether scenes can play, which of their features walld does not draw, and where their authors have slipped.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use glam::UVec2;
use serde::Serialize;
use walld_base::options::Fit;
use walld_base::text::{counted, print_json, printable};
use walld_format::Blob;
use walld_format::package::{Folder, Mount, Package};
use walld_render::{Gpu, Viewport};

use super::print::{print_excerpt, print_with_excerpt};
use crate::commands::context::CommandContext;
use crate::library::{Location, SceneRef};
use crate::progress::Progress;
use crate::{load, page};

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
    hints: Vec<String>,
    approximated: Vec<String>,
    #[serde(skip)]
    location: Option<Location>,
}

pub type Find = fn(&CommandContext, &str) -> Result<SceneRef>;

/// Fails if any scene cannot play.
pub fn check_scenes(context: &CommandContext, scenes: &[String], find: Find, json: bool) -> Result<()> {
    let mut checker = Checker { context, find, _gpu: None };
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
    find: Find,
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
        let devices = &self.context.devices;
        let found = (self.find)(self.context, &report.scene)?;
        let location = report.location.insert(found.location.clone());
        let options = self.context.import_options(&found, Default::default());
        let (mut instance, mut resources) =
            load::instance_with_resources(location, &options, Default::default(), devices)?;
        self._gpu = devices.current();
        report.animated = instance.is_animated() || instance.state().uses_spectrum();
        if resources.page.is_some() {
            report.animated = page::play(&mut resources, page::INTRO_SECONDS)?;
        }
        if let Some(page) = &resources.page {
            report.hints.extend(page::describe_blocked(&Vec::from_iter(page.blocked_hosts()), &found.name));
            report.hints.extend(page.missing_files().map(|path| page::describe_missing(&path)));
        }
        for tick in 1..=TICKS {
            instance.tick(TICK_SECONDS, f64::from(tick) * TICK_SECONDS);
        }
        instance.update_draw_list_exactly();
        let viewport = Viewport::new(instance.draw_list().size, FRAME_SIZE, Fit::Cover);
        let drawn = resources.draw_still(devices, instance.draw_list(), &viewport);
        report.gaps.extend(instance.scene().gaps.iter().cloned());
        report.gaps.extend(instance.problems());
        report.gaps.extend(resources.problems());
        report.approximated.clone_from(&instance.scene().approximated);
        report.hints.extend(instance.scene().hints.iter().map(ToString::to_string));
        drawn.map(drop)
    }
}

fn print_report(report: &SceneReport) -> io::Result<()> {
    let summary = match (&report.error, report.hints.len()) {
        (Some(error), _) => format!("cannot play: {}", printable(error.lines().next().unwrap_or_default())),
        (None, count) => {
            let motion = if report.animated { "animated" } else { "still" };
            if count == 0 {
                format!("ok, {motion}")
            } else {
                format!("plays, {motion}, with {}", counted(count, "hint"))
            }
        }
    };
    writeln!(stdout(), "{}: {summary}", printable(&report.scene))?;
    let source_of = |file: &str| scene_file_text(report.location.as_ref()?, file);
    for (index, line) in report.error.iter().flat_map(|error| error.lines()).enumerate() {
        if index == 0 { print_excerpt(line, source_of)? } else { print_with_excerpt("hint", line, source_of)? }
    }
    for gap in &report.gaps {
        print_with_excerpt("gap", gap, source_of)?;
    }
    for difference in &report.approximated {
        print_with_excerpt("approximated", difference, source_of)?;
    }
    for hint in &report.hints {
        print_with_excerpt("hint", hint, source_of)?;
    }
    Ok(())
}

/// A message can name any file, so only the scene's own are read: by the longest end of the name that is one of them.
fn scene_file_text(location: &Location, file: &str) -> Option<String> {
    if let Some(path) = location.path().filter(|path| *path == Path::new(file)) {
        return Blob::open(path).ok()?.text().ok();
    }
    let find = |package: &Package| {
        let mut ends = [file].into_iter().chain(file.match_indices('/').map(|(index, _)| &file[index + 1..]));
        ends.find_map(|end| package.find(end).ok()?)?.text().ok()
    };
    match location.open() {
        Ok(wallpaper) => find(&wallpaper.package),
        Err(_) => find(&Mount::Folder(Folder::open(location.path()?).ok()?).into()),
    }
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
