//! `walld check`, which finds what the daemon would complain of: in scenes, or in the config and all that it names.

mod print;
mod scenes;

use std::collections::BTreeSet;
use std::io::{Write, stdout};
use std::path::Path;

use anyhow::{Result, bail};
use print::print_with_excerpt;
use scenes::check_scenes;
use walld_base::text::{counted, printable};
use walld_display::Event;
use walld_format::Blob;

use super::context::CommandContext;
use crate::audit::{self, Audit};
use crate::config::{Config, ConfigFiles, Monitor, PLAYLIST_PREFIX, Problem, ReferenceKind, Severity};
use crate::state::Collection;
use crate::{library, paths};

/// Checks `scenes`, or if there are none the config. Fails for an error in the config, or a scene that cannot play.
pub fn check(scenes: &[String], json: bool, config_path: &Path) -> Result<()> {
    if !scenes.is_empty() {
        return check_scenes(&CommandContext::read(config_path), scenes, CommandContext::find, json);
    }
    let files = ConfigFiles::read(config_path);
    let config = Collection::read(&paths::state_file()).added_to(Config::build(&files.sources));
    let context = CommandContext::new(&config);
    let findings = Audit::new(&files.references, &config, context.library()).run(&mut |_| {});
    let mut problems = files.problems.clone();
    problems.extend(findings.into_iter().map(|finding| finding.problem));
    problems.extend(audit::check_outputs(&files.references, &monitors_for(&files)));
    problems.sort_by_key(|Problem { diagnostic, .. }| (diagnostic.file.clone(), diagnostic.position));
    if json {
        problems.iter().for_each(|problem| tracing::warn!("{}", problem.diagnostic));
    } else {
        print_problems(config_path, &problems)?;
    }
    let result = check_scenes(&context, &scenes_named_by(&files, &config), CommandContext::find_configured, json);
    match problems.iter().find(|problem| problem.severity == Severity::Error) {
        Some(error) => bail!("{}", error.diagnostic),
        None => result,
    }
}

fn print_problems(config_path: &Path, problems: &[Problem]) -> Result<()> {
    let summary = if problems.is_empty() { "ok".into() } else { counted(problems.len(), "problem") };
    writeln!(stdout(), "{}: {summary}", printable(&config_path.to_string_lossy()))?;
    for Problem { severity, diagnostic } in problems {
        let label = if *severity == Severity::Error { "error" } else { "warning" };
        print_with_excerpt(label, &diagnostic.to_string(), |_| Blob::open(diagnostic.file.as_ref()).ok()?.text().ok())?;
    }
    Ok(())
}

/// Asks the compositor, if there is one and the config names any output.
fn monitors_for(files: &ConfigFiles) -> Vec<Monitor> {
    let names_outputs = files.references.iter().any(|reference| reference.kind == ReferenceKind::Output);
    let backend = names_outputs.then(walld_display::connect).and_then(Result::ok);
    let to_monitor = |event| {
        if let Event::Output(output) = event { Some(Monitor::new(&output.name, &output.description)) } else { None }
    };
    backend.into_iter().flat_map(|mut backend| backend.take_events()).filter_map(to_monitor).collect()
}

/// Returns the scenes of the outputs and of the playlists, but not the contents of a playlist's folders.
fn scenes_named_by(files: &ConfigFiles, config: &Config) -> Vec<String> {
    let played = files.references.iter().filter(|reference| match &reference.kind {
        ReferenceKind::Wallpaper => !reference.name.starts_with(PLAYLIST_PREFIX),
        ReferenceKind::PlaylistItem => library::scenes_in(&reference.name).is_none(),
        ReferenceKind::TimetableEntry(outer) => {
            config.playlist_in_timetable(&reference.name, outer).is_none()
                && library::scenes_in(&reference.name).is_none()
        }
        _ => false,
    });
    BTreeSet::from_iter(played.map(|reference| reference.name.clone())).into_iter().collect()
}
