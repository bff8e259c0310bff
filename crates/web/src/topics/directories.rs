//! Lists the files in the folders that a page's properties name, and watches those that the user has picked.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use serde_json::{Map, Value, json};
use walld_av::page::protocol::PropertyValues;
use walld_base::text;
use walld_format::json::{JsonExt, is_listed};

use crate::server::Files;

pub struct Directories {
    /// The key of each property that names a folder, and whether that is for videos.
    properties: Vec<(String, bool)>,
    inotify: OwnedFd,
    watches: Vec<i32>,
}

impl Directories {
    /// `declared` are the properties of `project.json`.
    pub fn new(declared: &Value) -> io::Result<Self> {
        let says = |property: &Value, key, word| property.text(key).is_some_and(|value| is_listed(value, word));
        let folders = declared.members().filter(|(_, property)| says(property, "type", "directory"));
        Ok(Self {
            properties: folders.map(|(key, property)| (key.into(), says(property, "fileType", "video"))).collect(),
            inotify: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?,
            watches: Vec::new(),
        })
    }

    /// Returns a descriptor that is readable once [`Self::read`] may give another answer.
    pub fn descriptor(&self) -> io::Result<OwnedFd> {
        self.inotify.try_clone()
    }

    /// Returns, for each property, the time at which each of its files last changed.
    pub fn read(&mut self, files: &Files, PropertyValues { values, picked }: &PropertyValues) -> Map<String, Value> {
        let changes = WatchFlags::CLOSE_WRITE | WatchFlags::MOVE | WatchFlags::DELETE | WatchFlags::ONLYDIR;
        let folders = self.properties.iter().filter_map(|(key, _)| picked.get(key));
        let watches = Vec::from_iter(
            folders.flat_map(|folder| inotify::add_watch(&self.inotify, text::to_path(folder), changes)),
        );
        for &old in self.watches.iter().filter(|old| !watches.contains(old)) {
            inotify::remove_watch(&self.inotify, old).ok();
        }
        self.watches = watches;
        while rustix::io::read(&self.inotify, &mut [0; 4096]).is_ok() {}

        let list = |(key, wants_videos): &(String, bool)| {
            let paths = files.list(key, values.get(key).and_then(Value::as_str).unwrap_or_default(), *wants_videos);
            let version = |path: &str| text::to_path(path).metadata().ok().filter(|_| picked.contains_key(key));
            let versions = paths.into_iter().map(|path| {
                let changed_at =
                    version(&path).map_or(0.0, |file| file.ctime() as f64 + file.ctime_nsec() as f64 / 1e9);
                (path, json!(changed_at))
            });
            (key.clone(), versions.collect())
        };
        self.properties.iter().map(list).collect()
    }
}
