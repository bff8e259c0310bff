//! Builds the config from the values of its files, which `shape` has checked.

use clap::ValueEnum;
use walld_base::limits;
use walld_base::options::{ADJUSTMENT_KEYS, Adjustments, Key, TRANSITION_KEYS};
use walld_format::json::{JsonExt, Value, is_listed};

use super::source::{Source, texts};
use super::values::{parse_coordinates, parse_interval, parse_rgba, parse_time};
use super::{Config, OutputConfig, PLAYLIST_PREFIX, SceneConfig, ThemeConfig};
use crate::playlist::Playlist;
use crate::power::{Cap, IdleTimes, RuleAction, Rules};

impl Config {
    pub fn build(sources: &[Source]) -> Self {
        let mut config = Self::default();
        for source in sources {
            config.read_top_level(source);
            config.read_sections(source);
        }
        config
    }

    fn read_top_level(&mut self, source: &Source) {
        let top = &source.values;
        let paths = |value| texts(value).map(|path| source.resolve_path(path)).collect();
        let words = |value| texts(value).map(|word| source.resolve_word(word)).collect();
        set(&mut self.fps, top.number("fps"));
        set(&mut self.gpu, top.text("gpu").map(|name| (!is_listed(name, "compositor")).then(|| name.into())));
        set(&mut self.layer, variant(top, "layer"));
        set(&mut self.rules.reduced_motion, top.field("reduced_motion").map(Value::as_bool));
        set(&mut self.audio_capture, top.flag("audio_capture"));
        set(&mut self.library, top.field("library").map(paths));
        set(&mut self.on_change, top.field("on_change").map(words));
        set_some(&mut self.on_change_output, top.text("on_change_output").map(Into::into));
        set_some(&mut self.save_frame, top.text("save_frame").map(|path| source.resolve_path(path)));
        set_some(&mut self.location, top.field("location").and_then(parse_coordinates));
        set(&mut self.memory_budget, top.number("memory_budget").map(|mib| mib as u64 * limits::MIB));
        set_some(&mut self.assets_dir, top.text("assets_dir").map(|path| source.resolve_path(path)));
    }

    fn read_sections(&mut self, source: &Source) {
        for (key, section) in source.values.members() {
            match key.to_ascii_lowercase().as_str() {
                "default" => read_output(&mut self.default, section, source),
                "theme" => read_theme(&mut self.theme, section),
                "transition" => self.transition = self.transition.with(read_keys(&TRANSITION_KEYS, section)),
                "rules" => read_rules(&mut self.rules, section),
                "web" => set_some(&mut self.browser, section.text("browser").map(|word| source.resolve_word(word))),
                "idle" => read_idle(&mut self.idle, section),
                "output" => section.members().for_each(|(pattern, keys)| self.read_named_output(pattern, keys, source)),
                "scene" => {
                    for (name, keys) in section.members() {
                        read_scene(self.scenes.entry(source.resolve_if_path(name)).or_default(), keys);
                    }
                }
                "playlist" => {
                    for (name, keys) in section.members() {
                        read_playlist(self.playlists.entry(name.into()).or_default(), keys, source);
                    }
                }
                _ => {}
            }
        }
    }

    /// A section that repeats an earlier pattern adds to that section, and moves it to the end.
    fn read_named_output(&mut self, pattern: &str, section: &Value, source: &Source) {
        let earlier = self.outputs.iter().position(|(other, _)| other == pattern);
        let mut output = earlier.map(|index| self.outputs.remove(index).1).unwrap_or_default();
        read_output(&mut output, section, source);
        self.outputs.push((pattern.into(), output));
    }
}

fn read_output(output: &mut OutputConfig, section: &Value, source: &Source) {
    let playlist = section.text("playlist").map(|name| format!("{PLAYLIST_PREFIX}{}", source.resolve_if_path(name)));
    set_some(&mut output.scene, section.text("scene").map(|name| source.resolve_if_path(name)).or(playlist));
    set_some(&mut output.dark, section.text("dark").map(|name| resolve_entry(name, source)));
    set_some(&mut output.fit, variant(section, "fit"));
    read_adjustments(&mut output.adjustments, section);
    set_some(&mut output.span, section.flag("span"));
    set_some(&mut output.fps, section.number("fps"));
    read_theme(&mut output.theme, section.field("theme").unwrap_or(&Value::Null));
}

fn read_adjustments(adjustments: &mut Adjustments, section: &Value) {
    adjustments.extend(read_keys(&ADJUSTMENT_KEYS, section).map(|adjustment| (adjustment.name(), adjustment)));
}

fn read_keys<T>(keys: &[Key<T>], section: &Value) -> impl Iterator<Item = T> {
    keys.iter().filter_map(|key| key.read(section.field(key.name)?))
}

fn read_theme(theme: &mut ThemeConfig, section: &Value) {
    set_some(&mut theme.ink, section.field("ink").and_then(parse_rgba));
    set_some(&mut theme.backdrop, section.field("backdrop").and_then(parse_rgba));
    set_some(&mut theme.opacity, section.number("opacity").map(|opacity| opacity as f32));
}

fn read_rules(rules: &mut Rules, section: &Value) {
    let action = |key| match section.text(key).unwrap_or_default().to_ascii_lowercase().as_str() {
        "run" => Some(RuleAction::Run),
        "mute" => Some(RuleAction::Mute),
        "pause" => Some(RuleAction::Pause),
        "stop" => Some(RuleAction::Stop),
        _ => {
            let cap = section.field(key)?;
            let resolution_scale = cap.number("resolution_scale").map(|scale| scale as f32);
            Some(Cap { fps: cap.number("fps"), resolution_scale })
                .filter(|cap| *cap != Cap::default())
                .map(RuleAction::Cap)
        }
    };
    set(&mut rules.fullscreen, action("fullscreen"));
    set(&mut rules.maximized, action("maximized"));
    set(&mut rules.locked, action("locked"));
    set(&mut rules.battery, action("battery"));
    set(&mut rules.power_saver, action("power_saver"));
    set(&mut rules.hides_covered, section.text("covered").map(|word| word.eq_ignore_ascii_case("hide")));
    set(&mut rules.ignore_apps, section.field("ignore_apps").map(|apps| texts(apps).map(Into::into).collect()));
}

fn read_idle(idle: &mut IdleTimes, section: &Value) {
    set(&mut idle.after, section.number("after"));
    set(&mut idle.slow_down, section.number("slow_down"));
    set(&mut idle.speed_up, section.number("speed_up"));
    set(&mut idle.release_gpu, section.number("release_gpu"));
}

fn read_scene(scene: &mut SceneConfig, section: &Value) {
    set_some(&mut scene.fit, variant(section, "fit"));
    read_adjustments(&mut scene.adjustments, section);
    set_some(&mut scene.speed, section.number("speed"));
    set_some(&mut scene.network, section.flag("network"));
    set_some(&mut scene.idle, variant(section, "idle"));
    set_some(&mut scene.resolution_scale, section.number("resolution_scale").map(|scale| scale as f32));
    for (key, value) in section.field("properties").into_iter().flat_map(JsonExt::members) {
        scene.properties.insert(key.into(), with_floats(value));
    }
}

fn read_playlist(playlist: &mut Playlist, section: &Value, source: &Source) {
    let items = |list| texts(list).map(|item| source.resolve_if_path(item)).collect();
    set(&mut playlist.items, section.field("items").map(items));
    // As a table, `at` gives a scene for each time of day. As a list, it gives the times at which to step.
    match section.field("at") {
        Some(rows @ Value::Object(_)) => {
            let read =
                |(time, scene): (&str, &Value)| Some((parse_time(time)?, resolve_entry(scene.as_str()?, source)));
            *playlist = Playlist { timetable: rows.members().filter_map(read).collect(), ..Playlist::default() };
        }
        Some(times) => playlist.steps_at = texts(times).filter_map(parse_time).collect(),
        None => {}
    }
    set_some(&mut playlist.every, section.field("every").and_then(parse_interval));
    set(&mut playlist.shuffle, section.flag("shuffle"));
    set(&mut playlist.recursive, section.flag("recursive"));
    set(&mut playlist.per_output, section.flag("per_output"));
    if !playlist.items.is_empty() {
        playlist.timetable.clear();
    }
}

/// A path after the prefix of a playlist is a path all the same.
pub(super) fn resolve_entry(entry: &str, source: &Source) -> String {
    match entry.strip_prefix(PLAYLIST_PREFIX) {
        Some(name) => format!("{PLAYLIST_PREFIX}{}", source.resolve_if_path(name)),
        None => source.resolve_if_path(entry),
    }
}

/// Makes every number a float, so that `2` equals `2.0`.
fn with_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(with_floats).collect(),
        other => other.clone(),
    }
}

fn variant<T: ValueEnum>(section: &Value, key: &str) -> Option<T> {
    T::from_str(section.text(key)?.trim(), true).ok()
}

/// A key that a file leaves out keeps the value that it has so far.
fn set<T>(key: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *key = value;
    }
}

fn set_some<T>(key: &mut Option<T>, value: Option<T>) {
    set(key, value.map(Some));
}
