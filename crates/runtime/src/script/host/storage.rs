//! `localStorage`, which keeps the values of one scene's scripts across restarts.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use walld_base::{json_store, limits};
use walld_format::json::Value as Json;

use super::HostResult;
use super::methods::Arguments;
use super::value::Value;

const FILE_VERSION: u32 = 1;
/// Saving is delayed because a script may store something in every tick.
const SAVE_DELAY: Duration = Duration::from_secs(3);

/// The default storage has no file, and is never saved.
#[derive(Default)]
pub struct Storage(Arc<SharedStore>);

#[derive(Default)]
struct SharedStore {
    path: Option<PathBuf>,
    /// The file is not read until a script uses the storage.
    contents: Mutex<Option<Contents>>,
    /// Keeps two saves in order. It is separate from `contents` so that scripts never wait for the disk.
    save_lock: Mutex<()>,
}

struct Contents {
    file: StorageFile,
    /// The sum of [`entry_bytes`] over both locations.
    total_bytes: usize,
    is_dirty: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct StorageFile {
    version: u32,
    #[serde(default)]
    screen: Entries,
    #[serde(default)]
    global: Entries,
}

type Entries = BTreeMap<String, Json>;

impl Storage {
    /// Opens the storage in a file. Two instances of a scene, such as those before and after an edit, share it.
    pub fn open(path: PathBuf) -> Self {
        static OPEN_STORES: Mutex<BTreeMap<PathBuf, Weak<SharedStore>>> = Mutex::new(BTreeMap::new());
        let mut open_stores = OPEN_STORES.lock();
        open_stores.retain(|_, store| store.strong_count() > 0);
        if let Some(store) = open_stores.get(&path).and_then(Weak::upgrade) {
            return Self(store);
        }
        let store = Arc::new(SharedStore { path: Some(path.clone()), ..SharedStore::default() });
        open_stores.insert(path, Arc::downgrade(&store));
        Self(store)
    }

    /// The last argument of each method is the location.
    pub fn call_method(&self, method: &str, [first, second, third]: &Arguments) -> HostResult<Value> {
        let mut contents = self.0.contents.lock();
        let contents = contents.get_or_insert_with(|| self.0.load());
        let was_dirty = contents.is_dirty;

        let key = || first.as_text().ok_or("a key of localStorage must be text");
        let result = match method {
            "get" => contents.file.entries(second).get(key()?).map_or(Value::Nil, Value::from_json),
            "delete" => Value::Bool(contents.delete(second, key()?)),
            "set" if *second == Value::Nil => Value::Bool(contents.delete(third, key()?)),
            "set" => {
                contents.set(third, key()?, second.to_stored_json())?;
                Value::Nil
            }
            "clear" => {
                contents.clear(first);
                Value::Nil
            }
            _ => Value::Nil,
        };
        if contents.is_dirty && !was_dirty {
            self.save_later();
        }
        Ok(result)
    }

    fn save_later(&self) {
        if self.0.path.is_none() {
            return;
        }
        let store = Arc::downgrade(&self.0);
        let save = move || {
            std::thread::sleep(SAVE_DELAY);
            if let Some(store) = store.upgrade() {
                store.save();
            }
        };
        // Without the thread, the storage is still saved when it is dropped.
        std::thread::Builder::new().name("storage".into()).spawn(save).ok();
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.0.save();
    }
}

impl SharedStore {
    fn load(&self) -> Contents {
        let version_of = |file: &StorageFile| file.version;
        let saved = self.path.as_ref().and_then(|path| json_store::load(path, FILE_VERSION, version_of));
        let file = saved.unwrap_or(StorageFile { version: FILE_VERSION, ..StorageFile::default() });
        let total_bytes = entries_bytes(&file.screen) + entries_bytes(&file.global);
        Contents { file, total_bytes, is_dirty: false }
    }

    fn save(&self) {
        let _guard = self.save_lock.lock();
        if let Some(file) = self.take_unsaved()
            && let Some(path) = &self.path
            && let Err(error) = json_store::save(path, &file)
        {
            tracing::warn!("{}: {error}; what the scene stores will be forgotten", path.display());
        }
    }

    /// Returns a copy of the file if it has changed, and marks it as saved.
    fn take_unsaved(&self) -> Option<StorageFile> {
        let mut contents = self.contents.lock();
        let contents = contents.as_mut()?;
        std::mem::take(&mut contents.is_dirty).then(|| contents.file.clone())
    }
}

impl Contents {
    fn set(&mut self, location: &Value, key: &str, value: Json) -> HostResult<()> {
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
    fn delete(&mut self, location: &Value, key: &str) -> bool {
        let Some(value) = self.file.entries(location).remove(key) else { return false };
        self.total_bytes -= entry_bytes(key, &value);
        self.is_dirty = true;
        true
    }

    fn clear(&mut self, location: &Value) {
        let removed = std::mem::take(self.file.entries(location));
        self.total_bytes -= entries_bytes(&removed);
        self.is_dirty |= !removed.is_empty();
    }
}

impl StorageFile {
    /// Any location but `LOCATION_GLOBAL` means the screen.
    fn entries(&mut self, location: &Value) -> &mut Entries {
        if location.as_text() == Some("global") { &mut self.global } else { &mut self.screen }
    }
}

fn entry_bytes(key: &str, value: &Json) -> usize {
    key.len() + value.to_string().len()
}

fn entries_bytes(entries: &Entries) -> usize {
    entries.iter().map(|(key, value)| entry_bytes(key, value)).sum()
}
