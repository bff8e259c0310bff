//! Runs `on_change` for each new wallpaper of one output.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use calloop::channel::Sender;
use image::RgbaImage;
use walld_base::process;

use super::Daemon;
use crate::config::Monitor;
use crate::library::Fingerprint;
use crate::render_loop::Command;
use crate::{library, paths};

/// A command that hangs must not keep every later one from running.
const LONGEST_RUN: Duration = Duration::from_secs(120);
const FRAME: &str = "{frame}";

pub struct Theming {
    /// The scene was chosen again, so the command runs even if it is the same.
    pub is_asked_for: bool,
    pub error: Option<String>,
    is_running: bool,
    /// Of a wallpaper that is one file. In a folder, the command's own files could count as an edit.
    stamp: Option<Fingerprint>,
    outcomes: Sender<Result<()>>,
}

impl Theming {
    pub fn new(outcomes: Sender<Result<()>>) -> Self {
        Self { is_asked_for: false, error: None, is_running: false, stamp: None, outcomes }
    }

    pub fn finish(&mut self, outcome: Result<()>) {
        (self.is_running, self.error) = (false, outcome.err().map(|error| format!("on_change: {error:#}")));
    }
}

impl Daemon {
    pub(super) fn themed_monitor(&self) -> Option<Monitor> {
        let pattern = self.config.on_change_output.as_deref().unwrap_or("*");
        let matching = self.monitors().into_iter().filter_map(|monitor| Some((monitor.rank(pattern)?, monitor)));
        matching.min_by_key(|(rank, monitor)| (*rank, monitor.connector.clone())).map(|(_, monitor)| monitor)
    }

    pub(super) fn follow_on_change(&mut self) {
        if self.config.on_change.is_empty() {
            (self.state.themed, self.theming.error) = (None, None);
            return;
        }
        let Some(monitor) = self.themed_monitor().filter(|_| !self.theming.is_running) else { return };
        // The last fallback is the theme's own backdrop, which the command may change.
        let Some(showing) = self.showing.get(&monitor.connector).filter(|showing| !showing.is_fallback) else { return };
        let (source, arrived) = (&showing.source, self.arrived_on(&monitor.connector));
        let Some(loaded) = self.scenes.loaded(&source.location).filter(|loaded| Some(loaded.show) == arrived) else {
            return;
        };
        let stamp = loaded.stamp.filter(|_| source.location.path().is_some_and(Path::is_file));
        let is_edited =
            std::mem::replace(&mut self.theming.stamp, stamp).zip(stamp).is_some_and(|(old, new)| old != new);
        let known = self.state.themed.replace((monitor.clone(), source.spec.clone()));
        // Another monitor than before is a hotplug.
        let is_new = known.is_none_or(|(known, spec)| known == monitor && (spec != source.spec || is_edited));
        if std::mem::take(&mut self.theming.is_asked_for) || is_new {
            self.start_on_change(source.name.clone(), monitor.connector);
        }
    }

    fn start_on_change(&mut self, scene: String, output: String) {
        let (words, outcomes, connector) =
            (self.config.on_change.clone(), self.theming.outcomes.clone(), output.clone());
        let needs_frame = words.iter().any(|word| word.contains(FRAME));
        let run_aside = move |picture: Option<Result<RgbaImage>>| {
            std::thread::spawn(move || outcomes.send(run(&words, picture, &scene, &output)));
        };
        self.theming.is_running = true;
        if needs_frame {
            self.stage.send(Command::Screenshot(connector, Box::new(|picture| run_aside(Some(picture)))));
        } else {
            run_aside(None);
        }
    }
}

fn run(words: &[String], picture: Option<Result<RgbaImage>>, scene: &str, output: &str) -> Result<()> {
    let frame = picture.map(|picture| save_frame(picture?)).transpose()?.unwrap_or_default();
    let values = [(FRAME, &*frame), ("{scene}", scene), ("{output}", output)];
    let mut command = process::command(&words[0]);
    command.args(words[1..].iter().map(|word| fill_in(word, &values)));
    let ended = command.spawn().and_then(|mut child| process::wait_within(&mut child, LONGEST_RUN));
    let status = ended.with_context(|| words[0].clone())?;
    ensure!(status.success(), "{} failed ({status})", words[0]);
    Ok(())
}

/// Each has a new name, since theming tools remember their results by it. It stays until the next one comes.
fn save_frame(picture: RgbaImage) -> Result<String> {
    let folder = paths::cache_folder().join("frames");
    std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    let older: Vec<_> = library::children(&folder).collect();
    let path = folder.join(format!("{}.png", jiff::Timestamp::now().as_microsecond()));
    walld_format::image::save(picture, &path)?;
    older.iter().for_each(|old| drop(std::fs::remove_file(old)));
    Ok(path.to_string_lossy().into())
}

/// In one pass, so that a value is never taken for a placeholder.
fn fill_in(word: &str, values: &[(&str, &str)]) -> String {
    let fill = |part: &str| {
        let filled = values.iter().find_map(|(name, value)| Some(format!("{}{value}", part.strip_suffix(name)?)));
        filled.unwrap_or(part.into())
    };
    word.split_inclusive('}').map(fill).collect()
}
