//! Answers the policy's queries from the real disk, desktop and render thread.

use std::path::PathBuf;

use calloop::channel::Sender;
use jiff::tz::TimeZone;
use walld_scene::properties::Properties;

use super::watch_list::WatchList;
use super::watcher::{Topic, Watcher};
use crate::config::Config;
use crate::daemon::policy::{System, WatchTarget};
use crate::desktop::{DesktopEvent, HyprlandWatcher};
use crate::library::{self, Fingerprint, Library, Location, Steam};
use crate::render_loop::{RenderThread, Report};

pub struct LiveSystem {
    pub render_thread: RenderThread,
    pub watcher: Watcher,
    config_path: PathBuf,
    desktop_events: Sender<DesktopEvent>,
    wants_windows: bool,
    hyprland: Option<HyprlandWatcher>,
}

impl LiveSystem {
    pub fn new(
        config_path: PathBuf,
        render_thread: RenderThread,
        watcher: Watcher,
        desktop_events: Sender<DesktopEvent>,
    ) -> Self {
        let mut system =
            Self { render_thread, watcher, config_path, desktop_events, wants_windows: false, hyprland: None };
        // The config is watched before it is first read, so that no edit is missed.
        system.watch(WatchTarget::Config(&[system.config_path.clone()]));
        system
    }
}

impl System for LiveSystem {
    fn read_config(&self) -> (Result<Config, String>, Vec<PathBuf>) {
        let (config, files) = Config::read(&self.config_path);
        (config.map_err(|error| error.to_string()), files)
    }

    fn scan_library(&self, previous: &Library, config: &Config) -> Library {
        previous.rescan(&config.scene_folders(), Steam::find())
    }

    fn fingerprint(&self, location: &Location) -> Fingerprint {
        Fingerprint::of(location)
    }

    fn scenes_in(&self, folder: &str) -> Option<Vec<String>> {
        library::scenes_in(folder)
    }

    fn read_properties(&self, location: &Location) -> Result<Properties, String> {
        let wallpaper = location.open().map_err(|error| error.to_string())?;
        Ok(Properties::from_wallpaper(&wallpaper))
    }

    fn watch(&mut self, target: WatchTarget) {
        let mut list = WatchList::default();
        let topic = match target {
            WatchTarget::Config(files) => {
                for file in files {
                    list.add(file);
                }
                Topic::Config
            }
            WatchTarget::Library(config) => {
                for folder in config.scene_folders().iter().chain(&Steam::find().scene_folders) {
                    list.add_library(folder);
                }
                Topic::Library
            }
            WatchTarget::Scenes { scenes, playlist_folders } => {
                for folder in playlist_folders {
                    list.add(folder);
                }
                for scene in scenes {
                    list.add_scene(scene);
                }
                Topic::Scenes
            }
        };
        self.watcher.watch(topic, list);
    }

    fn watch_windows(&mut self, is_wanted: bool) -> bool {
        if is_wanted != self.wants_windows {
            self.wants_windows = is_wanted;
            self.hyprland = if is_wanted { HyprlandWatcher::watch(self.desktop_events.clone()) } else { None };
        }
        self.hyprland.is_some()
    }

    fn render_report(&self) -> Report {
        self.render_thread.report()
    }

    fn time_zone(&self) -> TimeZone {
        TimeZone::system()
    }
}
