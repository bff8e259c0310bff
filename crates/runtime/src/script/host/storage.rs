//! `localStorage`: what the scripts of one scene keep across restarts.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use walld_base::{json_store, limits};
use walld_format::json::Value as Json;

use super::{Outcome, Value};

const VERSION: u32 = 1;
/// A script may store something in every tick.
const SAVE_DELAY: Duration = Duration::from_secs(3);

/// The default is kept nowhere.
#[derive(Default)]
pub struct Storage(Arc<Store>);

#[derive(Default)]
struct Store {
    path: Option<PathBuf>,
    /// `None` until a script uses it.
    held: Mutex<Option<Held>>,
    /// The stage need not wait for the disk, but two saves must not pass each other.
    saving: Mutex<()>,
}

struct Held {
    file: StorageFile,
    bytes: usize,
    is_unsaved: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct StorageFile {
    version: u32,
    #[serde(default)]
    screen: BTreeMap<String, Json>,
    #[serde(default)]
    global: BTreeMap<String, Json>,
}

impl Storage {
    /// The instance that replaces a scene after an edit shares the store of the old one.
    pub fn at(path: PathBuf) -> Self {
        static OPEN: Mutex<BTreeMap<PathBuf, Weak<Store>>> = Mutex::new(BTreeMap::new());
        let mut open = locked(&OPEN);
        open.retain(|_, store| store.strong_count() > 0);
        let store = open.get(&path).and_then(Weak::upgrade);
        let store = store.unwrap_or_else(|| Store { path: Some(path.clone()), ..Store::default() }.into());
        open.insert(path, Arc::downgrade(&store));
        Self(store)
    }

    pub fn call(&self, method: &str, [first, second, third]: &[Value; 3]) -> Outcome<Value> {
        let mut held = locked(&self.0.held);
        let Held { file, bytes, is_unsaved } = held.get_or_insert_with(|| self.0.load());
        let location = match method {
            "clear" => first,
            "set" => third,
            _ => second,
        };
        let entries = if location.as_text() == Some("global") { &mut file.global } else { &mut file.screen };
        let key = || first.as_text().ok_or("a key of localStorage must be text");
        let (removed, answer) = match (method, second) {
            ("get", _) => return Ok(entries.get(key()?).map_or(Value::Nil, Value::from_json)),
            ("clear", _) => (std::mem::take(entries).iter().map(size_of_entry).sum(), Value::Nil),
            ("delete", _) | (_, Value::Nil) => {
                let removed = entries.remove_entry(key()?).map(|(key, value)| size_of_entry((&key, &value)));
                (removed.unwrap_or(0), Value::Bool(removed.is_some()))
            }
            (_, value) => {
                let (key, value) = (key()?.to_owned(), value.to_stored_json());
                if entries.get(&key) == Some(&value) {
                    return Ok(Value::Nil);
                }
                let (old, new) = (entries.get_key_value(&key).map_or(0, size_of_entry), size_of_entry((&key, &value)));
                if *bytes - old + new > limits::STORAGE_BYTES {
                    return Err(format!(
                        "localStorage would be over the limit of {} KiB",
                        limits::STORAGE_BYTES / 1024
                    ));
                }
                entries.insert(key, value);
                *bytes += new;
                self.save_soon(is_unsaved);
                (old, Value::Nil)
            }
        };
        if removed > 0 {
            *bytes -= removed;
            self.save_soon(is_unsaved);
        }
        Ok(answer)
    }

    fn save_soon(&self, is_unsaved: &mut bool) {
        if !std::mem::replace(is_unsaved, true) && self.0.path.is_some() {
            let store = Arc::downgrade(&self.0);
            let save = move || {
                std::thread::sleep(SAVE_DELAY);
                store.upgrade().inspect(|store| store.save());
            };
            std::thread::Builder::new().name("storage".into()).spawn(save).ok();
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.0.save();
    }
}

impl Store {
    fn load(&self) -> Held {
        let file =
            self.path.as_ref().and_then(|path| json_store::load(path, VERSION, |file: &StorageFile| file.version));
        let file = file.unwrap_or(StorageFile { version: VERSION, ..StorageFile::default() });
        Held { bytes: file.screen.iter().chain(&file.global).map(size_of_entry).sum(), file, is_unsaved: false }
    }

    fn save(&self) {
        let _turn = locked(&self.saving);
        let unsaved = locked(&self.held)
            .as_mut()
            .and_then(|held| std::mem::take(&mut held.is_unsaved).then(|| held.file.clone()));
        if let Some((path, file)) = self.path.as_ref().zip(unsaved)
            && let Err(error) = json_store::save(path, &file)
        {
            tracing::warn!("{}: {error}; what the scene stores will be forgotten", path.display());
        }
    }
}

fn size_of_entry((key, value): (&String, &Json)) -> usize {
    key.len() + value.to_string().len()
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
