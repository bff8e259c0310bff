//! The settings of `config.toml`, and the rules by which its sections apply to a monitor or a scene.
//!
//! walld never writes this file. What `wallctl` changes is in `state`.

mod build;
mod files;
mod monitor;
mod playlists;
mod references;
mod shape;
mod source;
#[cfg(test)]
pub mod tests;
mod toml_file;
mod values;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

pub use files::{ConfigFiles, MAX_PROBLEMS, Problem, Severity};
use glam::Vec4;
pub use monitor::{Monitor, describe_near_miss};
pub use references::{Reference, ReferenceKind};
#[cfg(test)]
pub use shape::shape;
pub use source::Source;
pub use values::{AN_INTERVAL, parse_interval};
use walld_base::limits;
use walld_base::options::{Adjustments, Fit, IdleBehavior, StackingLayer, Transition, WebOptions};
use walld_base::theme::Theme;
use walld_scene::ImportOptions;
use walld_scene::properties::Settings;

use crate::library::{SceneRef, Steam};
use crate::paths;
use crate::playlist::{Coordinates, Playlist};
use crate::power::{IdleTimes, Rules};

pub const FRAME_RATES: std::ops::RangeInclusive<f64> = 1.0..=1000.0;
/// A playlist takes the place of a scene, in the config and in the saved state, as this prefix and its key.
pub const PLAYLIST_PREFIX: &str = "playlist:";

#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    pub fps: f64,
    /// Part of an adapter's name. With `None`, walld uses the compositor's GPU.
    pub gpu: Option<String>,
    pub layer: StackingLayer,
    pub audio_capture: bool,
    pub library: Vec<PathBuf>,
    /// The limit for each scene, in bytes.
    pub memory_budget: u64,
    pub assets_dir: Option<PathBuf>,
    /// A program and its arguments.
    pub on_change: Vec<String>,
    pub on_change_output: Option<String>,
    /// The name or the path of the browser that plays web pages.
    pub browser: Option<String>,
    /// The file that holds a picture of the wallpaper. `{output}` in it stands for a connector.
    pub save_frame: Option<PathBuf>,
    pub location: Option<Coordinates>,
    pub default: OutputConfig,
    /// The `[output]` sections with their patterns, in the order of the files.
    pub outputs: Vec<(String, OutputConfig)>,
    pub theme: ThemeConfig,
    pub transition: Transition,
    pub rules: Rules,
    pub idle: IdleTimes,
    pub scenes: BTreeMap<String, SceneConfig>,
    pub playlists: BTreeMap<String, Playlist>,
}

/// The `[default]` section, or an `[output]` section.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OutputConfig {
    /// Names a scene, or after [`PLAYLIST_PREFIX`] a playlist.
    pub scene: Option<String>,
    /// Takes the place of `scene` while the desktop prefers dark colours.
    pub dark: Option<String>,
    pub fit: Option<Fit>,
    pub adjustments: Adjustments,
    pub span: Option<bool>,
    pub fps: Option<f64>,
    pub theme: ThemeConfig,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ThemeConfig {
    pub ink: Option<Vec4>,
    pub backdrop: Option<Vec4>,
    pub opacity: Option<f32>,
}

/// A `[scene]` section.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SceneConfig {
    pub fit: Option<Fit>,
    pub adjustments: Adjustments,
    pub speed: Option<f64>,
    pub idle: Option<IdleBehavior>,
    pub resolution_scale: Option<f32>,
    /// Whether a web page may use the network.
    pub network: Option<bool>,
    pub properties: Settings,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            fps: 30.0,
            gpu: None,
            audio_capture: false,
            layer: StackingLayer::default(),
            library: Vec::new(),
            memory_budget: limits::MEMORY_BUDGET,
            assets_dir: None,
            on_change: Vec::new(),
            on_change_output: None,
            browser: None,
            save_frame: None,
            location: None,
            default: OutputConfig::default(),
            outputs: Vec::new(),
            theme: ThemeConfig::default(),
            transition: Transition::default(),
            rules: Rules::default(),
            idle: IdleTimes::default(),
            scenes: BTreeMap::new(),
            playlists: BTreeMap::new(),
        }
    }
}

impl Config {
    /// Returns one key's value for a monitor, from the best matching section that sets it, or else from `[default]`.
    pub fn for_monitor<T>(&self, monitor: &Monitor, key: impl Fn(&OutputConfig) -> Option<T>) -> Option<T> {
        self.deciding_section(monitor, &key).map(|(_, value)| value).or_else(|| key(&self.default))
    }

    /// Returns the pattern of the best matching `[output]` section that sets a key, with its value.
    pub fn deciding_section<T>(
        &self,
        monitor: &Monitor,
        key: impl Fn(&OutputConfig) -> Option<T>,
    ) -> Option<(&str, T)> {
        // Of two equal matches the later wins, as an included file does.
        let sections = self.outputs.iter().rev();
        let values =
            sections.filter_map(|(pattern, section)| Some((monitor.match_rank(pattern)?, pattern, key(section)?)));
        values.min_by_key(|(rank, ..)| *rank).map(|(_, pattern, value)| (pattern.as_str(), value))
    }

    /// Each key is looked up by itself, so an output may change one and keep the others.
    pub fn theme_for(&self, monitor: Option<&Monitor>) -> Theme {
        let default = Theme::default();
        Theme {
            ink: self.theme_key(monitor, |theme| theme.ink).unwrap_or(default.ink),
            backdrop: self.theme_key(monitor, |theme| theme.backdrop).unwrap_or(default.backdrop),
            opacity: self.theme_key(monitor, |theme| theme.opacity).unwrap_or(default.opacity),
        }
    }

    fn theme_key<T>(&self, monitor: Option<&Monitor>, key: fn(&ThemeConfig) -> Option<T>) -> Option<T> {
        let own = monitor.and_then(|monitor| self.for_monitor(monitor, |section| key(&section.theme)));
        own.or(key(&self.default.theme)).or(key(&self.theme))
    }

    /// Merges the `[scene]` sections that name a scene. The more exactly one does, the later it applies.
    pub fn scene(&self, scene: &SceneRef) -> SceneConfig {
        let ranked = self.scenes.iter().filter_map(|(name, section)| Some((scene.match_rank(name)?, section)));
        let mut sections: Vec<_> = ranked.collect();
        sections.sort_by_key(|&(rank, _)| Reverse(rank));
        let mut merged = SceneConfig::default();
        for (rank, section) in sections {
            // A package chooses its own title and id, and could take those of one that is trusted.
            merged.network = section.network.filter(|_| rank <= SceneRef::LAST_RANK_BY_NAME).or(merged.network);
            merged.fit = section.fit.or(merged.fit);
            merged.adjustments.extend(section.adjustments.clone());
            merged.speed = section.speed.or(merged.speed);
            merged.idle = section.idle.or(merged.idle);
            merged.resolution_scale = section.resolution_scale.or(merged.resolution_scale);
            merged.properties.extend(section.properties.clone());
        }
        merged
    }

    /// Returns this config with the framing and colour of a scene's section in the place of those of every output.
    pub fn for_scene(&self, scene: &SceneRef) -> Cow<'_, Self> {
        let SceneConfig { fit, adjustments, .. } = self.scene(scene);
        if fit.is_none() && adjustments.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut config = self.clone();
        for section in config.outputs.iter_mut().map(|(_, section)| section).chain([&mut config.default]) {
            section.fit = fit.or(section.fit);
            section.adjustments.extend(adjustments.clone());
        }
        Cow::Owned(config)
    }

    pub fn import_options(&self, scene: &SceneRef, settings: Settings, steam: &Steam) -> ImportOptions {
        let assets = self.assets_dir.clone().or_else(|| steam.assets.clone());
        ImportOptions {
            settings,
            memory_budget: self.memory_budget,
            assets,
            shader_cache: Some(paths::cache_folder().join("shaders")),
            prefers_dark: false,
            web: WebOptions { browser: self.browser.clone(), has_network: self.scene(scene).network == Some(true) },
        }
    }

    /// Returns the folders that hold scenes, the drop folder first.
    pub fn scene_folders(&self) -> Vec<PathBuf> {
        [paths::drop_folder()].into_iter().chain(self.library.iter().cloned()).collect()
    }
}
