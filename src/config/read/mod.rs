//! Reads the config and the files that it includes.

mod entry;
mod playlist;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walld_base::{limits, text};
use walld_format::extension::RESOLUTION_SCALES;
use walld_format::json::is_listed;
use walld_format::{Blob, Error, ErrorKind, InFile};

use super::{Config, OutputConfig, ThemeConfig};
use crate::power::Action;
use entry::{Entry, File};
pub use playlist::PLAYLIST_PREFIX;

const TOP_KEYS: &str = "fps gpu layer library include memory_budget default output theme transition idle scene \
    rules reduced_motion assets_dir audio_capture on_change on_change_output playlist";
const MOST_WARNINGS: usize = 50;
const DAY: f64 = 86_400.0;

impl Config {
    /// Also returns every file that it read or looked for, even after an error. A missing file is an empty one.
    pub fn read(path: &Path) -> (Result<Self, Error>, Vec<PathBuf>) {
        let mut reader = Reader::default();
        let outcome = reader.read_file(path, 0);
        (outcome.map(|()| reader.config), reader.files)
    }
}

#[derive(Default)]
pub(super) struct Reader {
    pub config: Config,
    files: Vec<PathBuf>,
    /// Each file is read once, which also ends a cycle.
    seen: HashSet<PathBuf>,
}

impl Reader {
    fn read_file(&mut self, path: &Path, depth: usize) -> Result<(), Error> {
        self.files.push(path.into());
        if !path.try_exists().in_file(path.display())?
            || !self.seen.insert(path.canonicalize().in_file(path.display())?)
        {
            return Ok(());
        }
        if depth > limits::INCLUDE_DEPTH {
            let limit = format!("{} levels", limits::INCLUDE_DEPTH);
            return Err(ErrorKind::limit("its depth among the includes", limit)).in_file(path.display());
        }
        let text = Blob::open(path)?.text()?;
        let file = File::new(path, &text);
        let table = file.parse()?;
        let mut includes = Vec::new();
        for entry in file.entries(&table) {
            match entry.name().as_str() {
                "include" => includes = read_paths(&entry)?,
                _ => self.read_top_level(&entry)?,
            }
        }
        includes.iter().try_for_each(|include| self.read_file(include, depth + 1))
    }

    fn read_top_level(&mut self, entry: &Entry) -> Result<(), Error> {
        match entry.name().as_str() {
            "fps" => self.config.fps = read_fps(entry)?,
            "gpu" => self.config.gpu = Some(entry.text()?.to_owned()).filter(|name| !is_listed(name, "compositor")),
            "audio_capture" => self.config.audio_capture = entry.switch()?,
            "on_change" => self.config.on_change = read_command(entry)?,
            "on_change_output" => self.config.on_change_output = Some(entry.text()?.into()),
            "layer" => self.config.layer = entry.choice()?,
            "library" => self.config.library = read_paths(entry)?,
            "memory_budget" => self.config.memory_budget = entry.number(1.0..=1e6)? as u64 * limits::MIB,
            "assets_dir" => self.config.assets_dir = Some(entry.path(entry.text()?)),
            "default" => self.config.default = self.read_output(entry, self.config.default.clone())?,
            "output" => entry.table()?.iter().try_for_each(|section| self.read_named_output(section))?,
            "theme" => self.config.theme = self.read_theme(entry, self.config.theme)?,
            "transition" => entry.table()?.iter().try_for_each(|entry| self.read_transition(entry))?,
            "reduced_motion" => self.config.rules.reduced_motion = read_switch_or_auto(entry)?,
            "rules" => entry.table()?.iter().try_for_each(|entry| self.read_rule(entry))?,
            "idle" => entry.table()?.iter().try_for_each(|entry| self.read_idle(entry))?,
            "scene" | "playlist" if entry.text().is_ok() => {
                return Err(entry.error(format!("{} belongs under [default] or an [output]", entry.key)));
            }
            "playlist" => entry.table()?.iter().try_for_each(|section| self.read_playlist(section))?,
            "scene" => entry.table()?.iter().try_for_each(|section| self.read_scene(section))?,
            _ => self.warn(entry, TOP_KEYS),
        }
        Ok(())
    }

    fn read_named_output(&mut self, section: &Entry) -> Result<(), Error> {
        let earlier = self.config.outputs.iter().position(|(pattern, _)| pattern == section.key);
        let earlier = earlier.map(|index| self.config.outputs.remove(index).1).unwrap_or_default();
        let output = self.read_output(section, earlier)?;
        if self.config.outputs.len() >= limits::OUTPUT_SECTIONS {
            return Err(
                section.error(format!("this is over the limit of {} [output] sections", limits::OUTPUT_SECTIONS))
            );
        }
        self.config.outputs.push((section.key.into(), output));
        Ok(())
    }

    fn read_output(&mut self, section: &Entry, mut output: OutputConfig) -> Result<OutputConfig, Error> {
        let entries = section.table()?;
        if let Some(second) = entries.iter().filter(|entry| is_listed(entry.key, "scene playlist")).nth(1) {
            return Err(second.error("give a scene or a playlist, not both".into()));
        }
        for entry in entries {
            match entry.name().as_str() {
                "scene" => output.scene = Some(entry.name_or_path(entry.text()?)),
                "playlist" => output.scene = Some(format!("{PLAYLIST_PREFIX}{}", entry.name_or_path(entry.text()?))),
                "span" => output.span = Some(entry.switch()?),
                "fit" => output.fit = Some(entry.choice()?),
                "fps" => output.fps = Some(read_fps(&entry)?),
                "theme" => output.theme = self.read_theme(&entry, output.theme)?,
                _ => self.warn(&entry, "scene playlist fit span fps theme"),
            }
        }
        Ok(output)
    }

    fn read_theme(&mut self, section: &Entry, mut theme: ThemeConfig) -> Result<ThemeConfig, Error> {
        for entry in section.table()? {
            match entry.name().as_str() {
                "ink" => theme.ink = Some(entry.color()?),
                "backdrop" => theme.backdrop = Some(entry.color()?),
                "opacity" => theme.opacity = Some(entry.number(0.0..=1.0)? as f32),
                _ => self.warn(&entry, "ink backdrop opacity"),
            }
        }
        Ok(theme)
    }

    fn read_transition(&mut self, entry: &Entry) -> Result<(), Error> {
        match entry.name().as_str() {
            "kind" => self.config.transition.kind = entry.choice()?,
            "duration" => self.config.transition.seconds = entry.number(0.0..=600.0)?,
            _ => self.warn(entry, "kind duration"),
        }
        Ok(())
    }

    fn read_rule(&mut self, entry: &Entry) -> Result<(), Error> {
        let rules = &mut self.config.rules;
        match entry.name().as_str() {
            "fullscreen" => rules.fullscreen = read_action(entry)?,
            "maximized" => rules.maximized = read_action(entry)?,
            "locked" => rules.locked = read_action(entry)?,
            "battery" => rules.battery = read_action(entry)?,
            "ignore_apps" => rules.ignore_apps = entry.texts()?.into_iter().map(String::from).collect(),
            _ => self.warn(entry, "fullscreen maximized locked battery ignore_apps"),
        }
        Ok(())
    }

    fn read_idle(&mut self, entry: &Entry) -> Result<(), Error> {
        let (idle, seconds) = (&mut self.config.idle, || entry.number(0.0..=365.0 * DAY));
        match entry.name().as_str() {
            // The compositor counts it in milliseconds, in 31 bits.
            "after" => idle.after = entry.number(0.0..=24.0 * DAY)?,
            "slow_down" => idle.slow_down = seconds()?,
            "speed_up" => idle.speed_up = seconds()?,
            "release_gpu" => idle.release_gpu = seconds()?,
            _ => self.warn(entry, "after slow_down speed_up release_gpu"),
        }
        Ok(())
    }

    fn read_scene(&mut self, section: &Entry) -> Result<(), Error> {
        for entry in section.table()? {
            let scene = self.config.scenes.entry(section.key.into()).or_default();
            match entry.name().as_str() {
                "speed" => scene.speed = Some(entry.number(0.0..=limits::SPEED)?),
                "idle" => scene.idle = Some(entry.choice()?),
                "resolution_scale" => scene.resolution_scale = Some(entry.number(RESOLUTION_SCALES)? as f32),
                "properties" => {
                    scene.properties.extend(entry.table()?.iter().map(|entry| (entry.key.into(), entry.json())))
                }
                _ => self.warn(&entry, "speed idle resolution_scale properties"),
            }
        }
        Ok(())
    }

    pub(super) fn warn(&mut self, entry: &Entry, known: &str) {
        if self.config.warnings.len() < MOST_WARNINGS {
            let message = format!("unknown key \"{}\"{}", entry.key, text::suggestion(entry.key, known.split(' ')));
            self.config.warnings.push(entry.error(message).to_string());
        }
    }
}

fn read_fps(entry: &Entry) -> Result<f64, Error> {
    entry.number(1.0..=1000.0)
}

fn read_action(entry: &Entry) -> Result<Action, Error> {
    let word = entry.text().unwrap_or_default().to_ascii_lowercase();
    Ok(match (word.as_str(), entry.table().as_deref()) {
        ("run", _) => Action::Run,
        ("mute", _) => Action::Mute,
        ("pause", _) => Action::Pause,
        ("stop", _) => Action::Stop,
        (_, Ok([cap])) if cap.name() == "fps" => Action::Cap(read_fps(cap)?),
        _ => return Err(entry.expected(r#""run", "mute", "pause", "stop" or a cap such as { fps = 15 }"#)),
    })
}

fn read_switch_or_auto(entry: &Entry) -> Result<Option<bool>, Error> {
    let switch = entry.json().as_bool();
    let is_valid = switch.is_some() || entry.text().is_ok_and(|word| is_listed(word, "auto"));
    is_valid.then_some(switch).ok_or_else(|| entry.expected(r#"true, false or "auto""#))
}

fn read_paths(entry: &Entry) -> Result<Vec<PathBuf>, Error> {
    Ok(entry.texts()?.into_iter().map(|path| entry.path(path)).collect())
}

/// No shell splits it into words, or knows what `~/` means.
fn read_command(entry: &Entry) -> Result<Vec<String>, Error> {
    if entry.text().is_ok() {
        return Err(entry.expected(r#"a list of words, such as ["wal", "-i", "{frame}"]"#));
    }
    let expand = |word: &str| if word.starts_with("~/") { entry.name_or_path(word) } else { word.into() };
    Ok(entry.texts()?.into_iter().map(expand).collect())
}
