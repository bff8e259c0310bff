//! The daemon's interface, as a client calls it. `interface` documents each method.
//!
//! Only `Set` and the methods like it let the bus start the daemon, since a status bar that polls must not start a wallpaper.

use std::collections::HashMap;

use zbus::Variant;

use super::dicts::{
    AnimationDict, ChangedProperties, EventDict, FolderDict, ListingDict, LogDict, PlaylistDict, PropertyDict,
    StatusVariant,
};
use super::error::CallError;

/// The options of a call, by their names.
pub type CallOptions = HashMap<String, Variant<'static>>;

#[zbus::proxy(
    interface = "org.walld.Daemon1",
    default_service = "org.walld.Daemon1",
    default_path = "/org/walld/Daemon1"
)]
pub trait Daemon {
    fn set(&self, scene: &str, outputs: &[String], options: &CallOptions) -> Result<(), CallError>;

    fn set_playlist(&self, playlist: &str, outputs: &[String], options: &CallOptions) -> Result<(), CallError>;

    fn set_random(&self, folder: &str, outputs: &[String], options: &CallOptions) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn back(&self, outputs: &[String]) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn adjust(&self, outputs: &[String], options: &CallOptions) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn set_fps(&self, outputs: &[String], fps: f64) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn step_property(&self, outputs: &[String], key: &str, amount: f64) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn reset_property(&self, outputs: &[String], key: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn next(&self, outputs: &[String]) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn previous(&self, outputs: &[String]) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn list(&self) -> Result<Vec<ListingDict>, CallError>;

    #[zbus(no_autostart)]
    fn set_favourite(&self, scene: &str, favourite: bool) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn list_playlists(&self) -> Result<Vec<PlaylistDict>, CallError>;

    #[zbus(no_autostart)]
    fn save_playlist(&self, name: &str, items: &[String], options: &CallOptions) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn delete_playlist(&self, name: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn list_folders(&self) -> Result<Vec<FolderDict>, CallError>;

    #[zbus(no_autostart)]
    fn add_folder(&self, path: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn remove_folder(&self, path: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn pause(&self, outputs: &[String], reason: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn resume(&self, outputs: &[String], reason: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn toggle(&self, outputs: &[String], reason: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn stop(&self, outputs: &[String], reason: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn set_speed(&self, outputs: &[String], speed: f64, relative: bool) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn set_volume(&self, volume: i32, relative: bool) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn set_muted(&self, muted: bool) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn list_properties(&self, outputs: &[String], scene: &str) -> Result<Vec<PropertyDict>, CallError>;

    #[zbus(no_autostart)]
    fn set_property(&self, outputs: &[String], key: &str, value: &Variant<'_>) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn list_animations(&self, outputs: &[String]) -> Result<Vec<AnimationDict>, CallError>;

    #[zbus(no_autostart)]
    fn animate(&self, outputs: &[String], name: &str, action: &str, value: f64) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn screenshot(&self, outputs: &[String], path: &str) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn log(&self) -> Result<Vec<LogDict>, CallError>;

    #[zbus(no_autostart)]
    fn reload(&self) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn reset(&self, outputs: &[String]) -> Result<(), CallError>;

    #[zbus(no_autostart)]
    fn quit(&self) -> Result<(), CallError>;

    #[zbus(signal)]
    fn scene_changed(&self, output: String, scene: String);

    #[zbus(signal)]
    fn timeline_event(&self, scene: String, outputs: Vec<String>, event: EventDict);

    #[zbus(signal)]
    fn logged(&self, entry: LogDict);

    #[zbus(signal)]
    fn problem(&self, message: String);
}

/// Reads the daemon's `Status`. zbus's own property getters cannot be told not to start the daemon, and its cache
/// would hold stale times, since those change without a signal.
#[zbus::proxy(
    interface = "org.freedesktop.DBus.Properties",
    default_service = "org.walld.Daemon1",
    default_path = "/org/walld/Daemon1"
)]
pub trait StatusProperty {
    #[zbus(no_autostart)]
    fn get(&self, interface: &str, name: &str) -> Result<StatusVariant, CallError>;

    #[zbus(signal)]
    fn properties_changed(&self, interface: String, changed: ChangedProperties, invalidated: Vec<String>);
}
