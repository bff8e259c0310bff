//! The values in one scene's storage, and their form in its file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walld_base::{json_store, limits};
use walld_format::json::Value as Json;

use crate::script::host::{HostResult, Value};

const FILE_VERSION: u32 = 1;

pub struct Contents {
    pub file: StorageFile,
    /// The sum of [`entry_bytes`] over both locations.
    total_bytes: usize,
    pub is_dirty: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StorageFile {
    version: u32,
    #[serde(default)]
    screen: Entries,
    #[serde(default)]
    global: Entries,
}

type Entries = BTreeMap<String, Json>;

impl Contents {
    pub fn load(path: Option<&Path>) -> Self {
        let version_of = |file: &StorageFile| file.version;
        let saved = path.and_then(|path| json_store::load(path, FILE_VERSION, version_of));
        let file = saved.unwrap_or(StorageFile { version: FILE_VERSION, ..StorageFile::default() });
        let total_bytes = entries_bytes(&file.screen) + entries_bytes(&file.global);
        Self { file, total_bytes, is_dirty: false }
    }

    pub fn set(&mut self, location: &Value, key: &str, value: Json) -> HostResult<()> {
        let entries = self.file.entries(location);
        let old_value = entries.get(key);
        if old_value == Some(&value) {
            return Ok(());
        }
        let old_bytes = old_value.map_or(0, |old_value| entry_bytes(key, old_value));
        let total_bytes = self.total_bytes - old_bytes + entry_bytes(key, &value);
        if total_bytes > limits::STORAGE_BYTES {
            return Err(format!("localStorage would be over the limit of {} KiB", limits::STORAGE_BYTES / 1024));
        }
        entries.insert(key.into(), value);
        self.total_bytes = total_bytes;
        self.is_dirty = true;
        Ok(())
    }

    /// Returns whether the key existed.
    pub fn delete(&mut self, location: &Value, key: &str) -> bool {
        let Some(value) = self.file.entries(location).remove(key) else { return false };
        self.total_bytes -= entry_bytes(key, &value);
        self.is_dirty = true;
        true
    }

    pub fn clear(&mut self, location: &Value) {
        let removed = std::mem::take(self.file.entries(location));
        self.total_bytes -= entries_bytes(&removed);
        self.is_dirty |= !removed.is_empty();
    }
}

impl StorageFile {
    /// Any location but `LOCATION_GLOBAL` means the screen.
    pub fn entries(&mut self, location: &Value) -> &mut Entries {
        if location.as_text() == Some("global") { &mut self.global } else { &mut self.screen }
    }
}

fn entry_bytes(key: &str, value: &Json) -> usize {
    key.len() + value.to_string().len()
}

fn entries_bytes(entries: &Entries) -> usize {
    entries.iter().map(|(key, value)| entry_bytes(key, value)).sum()
}
