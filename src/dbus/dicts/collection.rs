//! A playlist and a folder of the library on the bus.

use zbus::{DeserializeDict, SerializeDict, Type};

use super::{Text, convert_all};
use crate::dbus::info::{FolderInfo, PlaylistInfo};

#[derive(SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct PlaylistDict {
    name: Text,
    items: Vec<Text>,
    every: f64,
    shuffle: bool,
    scheduled: bool,
    editable: bool,
}

impl From<PlaylistInfo> for PlaylistDict {
    fn from(PlaylistInfo { name, items, every, shuffle, scheduled, editable }: PlaylistInfo) -> Self {
        Self { name: name.into(), items: convert_all(items), every, shuffle, scheduled, editable }
    }
}

impl From<PlaylistDict> for PlaylistInfo {
    fn from(PlaylistDict { name, items, every, shuffle, scheduled, editable }: PlaylistDict) -> Self {
        Self { name: name.into(), items: convert_all(items), every, shuffle, scheduled, editable }
    }
}

#[derive(SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct FolderDict {
    path: Text,
    editable: bool,
}

impl From<FolderInfo> for FolderDict {
    fn from(FolderInfo { path, editable }: FolderInfo) -> Self {
        Self { path: path.into(), editable }
    }
}

impl From<FolderDict> for FolderInfo {
    fn from(FolderDict { path, editable }: FolderDict) -> Self {
        Self { path: path.into(), editable }
    }
}
