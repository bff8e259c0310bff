//! Reads each key of the config, section by section.

use walld_base::limits;
use walld_format::Error;
use walld_format::extension::RESOLUTION_SCALES;
use walld_format::json::is_listed;

use super::Reader;
use super::entry::Entry;
use crate::config::{OutputConfig, PLAYLIST_PREFIX, ThemeConfig};
use crate::power::RuleAction;

const TOP_LEVEL_KEYS: &str = "fps gpu layer library include memory_budget default output theme transition idle scene \
    rules reduced_motion assets_dir audio_capture on_change on_change_output playlist";
const SECONDS_PER_DAY: f64 = 86_400.0;

impl Reader {
    pub(super) fn read_top_level(&mut self, entry: &Entry) -> Result<(), Error> {
        match entry.lowercase_key().as_str() {
            "fps" => self.config.fps = read_fps(entry)?,
            "gpu" => self.config.gpu = read_gpu(entry)?,
            "audio_capture" => self.config.audio_capture = entry.bool()?,
            "on_change" => self.config.on_change = read_command(entry)?,
            "on_change_output" => self.config.on_change_output = Some(entry.string()?.into()),
            "layer" => self.config.layer = entry.variant()?,
            "library" => self.config.library = entry.paths()?,
            "memory_budget" => self.config.memory_budget = entry.number(1.0..=1e6)? as u64 * limits::MIB,
            "assets_dir" => self.config.assets_dir = Some(entry.resolve_path(entry.string()?)),
            "default" => self.config.default = self.read_output(entry, self.config.default.clone())?,
            "output" => self.read_each(entry, Self::read_named_output)?,
            "theme" => self.config.theme = self.read_theme(entry, self.config.theme)?,
            "transition" => self.read_each(entry, Self::read_transition)?,
            "reduced_motion" => self.config.rules.reduced_motion = read_bool_or_auto(entry)?,
            "rules" => self.read_each(entry, Self::read_rule)?,
            "idle" => self.read_each(entry, Self::read_idle)?,
            "scene" | "playlist" if entry.string().is_ok() => {
                return Err(entry.error(format!("{} belongs under [default] or an [output]", entry.key)));
            }
            "playlist" => self.read_each(entry, Self::read_playlist)?,
            "scene" => self.read_each(entry, Self::read_scene)?,
            _ => self.warn_unknown_key(entry, TOP_LEVEL_KEYS),
        }
        Ok(())
    }

    /// Calls `read` for each entry of a table.
    fn read_each(&mut self, table: &Entry, read: fn(&mut Self, &Entry) -> Result<(), Error>) -> Result<(), Error> {
        for entry in table.table()? {
            read(self, &entry)?;
        }
        Ok(())
    }

    /// A section that repeats an earlier pattern adds to that section, and moves it to the end.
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
            match entry.lowercase_key().as_str() {
                "scene" => output.scene = Some(entry.resolve_if_path(entry.string()?)),
                "playlist" => {
                    output.scene = Some(format!("{PLAYLIST_PREFIX}{}", entry.resolve_if_path(entry.string()?)))
                }
                "span" => output.span = Some(entry.bool()?),
                "fit" => output.fit = Some(entry.variant()?),
                "fps" => output.fps = Some(read_fps(&entry)?),
                "theme" => output.theme = self.read_theme(&entry, output.theme)?,
                _ => self.warn_unknown_key(&entry, "scene playlist fit span fps theme"),
            }
        }
        Ok(output)
    }

    fn read_theme(&mut self, section: &Entry, mut theme: ThemeConfig) -> Result<ThemeConfig, Error> {
        for entry in section.table()? {
            match entry.lowercase_key().as_str() {
                "ink" => theme.ink = Some(entry.color()?),
                "backdrop" => theme.backdrop = Some(entry.color()?),
                "opacity" => theme.opacity = Some(entry.number(0.0..=1.0)? as f32),
                _ => self.warn_unknown_key(&entry, "ink backdrop opacity"),
            }
        }
        Ok(theme)
    }

    fn read_transition(&mut self, entry: &Entry) -> Result<(), Error> {
        match entry.lowercase_key().as_str() {
            "kind" => self.config.transition.kind = entry.variant()?,
            "duration" => self.config.transition.seconds = entry.number(0.0..=600.0)?,
            _ => self.warn_unknown_key(entry, "kind duration"),
        }
        Ok(())
    }

    fn read_rule(&mut self, entry: &Entry) -> Result<(), Error> {
        let rules = &mut self.config.rules;
        match entry.lowercase_key().as_str() {
            "fullscreen" => rules.fullscreen = read_action(entry)?,
            "maximized" => rules.maximized = read_action(entry)?,
            "locked" => rules.locked = read_action(entry)?,
            "battery" => rules.battery = read_action(entry)?,
            "ignore_apps" => rules.ignore_apps = entry.strings()?.into_iter().map(String::from).collect(),
            _ => self.warn_unknown_key(entry, "fullscreen maximized locked battery ignore_apps"),
        }
        Ok(())
    }

    fn read_idle(&mut self, entry: &Entry) -> Result<(), Error> {
        let idle = &mut self.config.idle;
        let seconds = || entry.number(0.0..=365.0 * SECONDS_PER_DAY);
        match entry.lowercase_key().as_str() {
            // The compositor counts this time in milliseconds, in 31 bits.
            "after" => idle.after = entry.number(0.0..=24.0 * SECONDS_PER_DAY)?,
            "slow_down" => idle.slow_down = seconds()?,
            "speed_up" => idle.speed_up = seconds()?,
            "release_gpu" => idle.release_gpu = seconds()?,
            _ => self.warn_unknown_key(entry, "after slow_down speed_up release_gpu"),
        }
        Ok(())
    }

    fn read_scene(&mut self, section: &Entry) -> Result<(), Error> {
        for entry in section.table()? {
            let scene = self.config.scenes.entry(section.key.into()).or_default();
            match entry.lowercase_key().as_str() {
                "speed" => scene.speed = Some(entry.number(0.0..=limits::SPEED)?),
                "idle" => scene.idle = Some(entry.variant()?),
                "resolution_scale" => scene.resolution_scale = Some(entry.number(RESOLUTION_SCALES)? as f32),
                "properties" => {
                    for property in entry.table()? {
                        scene.properties.insert(property.key.into(), property.json());
                    }
                }
                _ => self.warn_unknown_key(&entry, "speed idle resolution_scale properties"),
            }
        }
        Ok(())
    }
}

fn read_fps(entry: &Entry) -> Result<f64, Error> {
    entry.number(1.0..=1000.0)
}

/// Returns `None` for the word "compositor".
fn read_gpu(entry: &Entry) -> Result<Option<String>, Error> {
    let name = entry.string()?;
    Ok(if is_listed(name, "compositor") { None } else { Some(name.into()) })
}

fn read_action(entry: &Entry) -> Result<RuleAction, Error> {
    let word = entry.string().unwrap_or_default().to_ascii_lowercase();
    Ok(match (word.as_str(), entry.table().as_deref()) {
        ("run", _) => RuleAction::Run,
        ("mute", _) => RuleAction::Mute,
        ("pause", _) => RuleAction::Pause,
        ("stop", _) => RuleAction::Stop,
        (_, Ok([cap])) if cap.lowercase_key() == "fps" => RuleAction::Cap(read_fps(cap)?),
        _ => return Err(entry.expected(r#""run", "mute", "pause", "stop" or a cap such as { fps = 15 }"#)),
    })
}

/// Returns `None` for the word "auto".
fn read_bool_or_auto(entry: &Entry) -> Result<Option<bool>, Error> {
    if entry.string().is_ok_and(|word| is_listed(word, "auto")) {
        return Ok(None);
    }
    entry.bool().map(Some).map_err(|_| entry.expected(r#"true, false or "auto""#))
}

/// No shell runs the command, so it must be a list of words, and `~/` is expanded here.
fn read_command(entry: &Entry) -> Result<Vec<String>, Error> {
    if entry.string().is_ok() {
        return Err(entry.expected(r#"a list of words, such as ["wal", "-i", "{frame}"]"#));
    }
    let expand = |word: &str| if word.starts_with("~/") { entry.resolve_if_path(word) } else { word.into() };
    Ok(entry.strings()?.into_iter().map(expand).collect())
}
